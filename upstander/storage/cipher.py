"""Encryption of stored content, and hashes that only the key's holder can compare."""

import hashlib
import os
from functools import cache
from typing import Any, TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from upstander.errors import UpstanderError

T = TypeVar("T")
NONCE_BYTES = 12


class DamagedRecordError(UpstanderError):
    pass


class Cipher:
    def __init__(self, secret: str) -> None:
        root = hashlib.blake2b(secret.encode()).digest()
        self._hashing_key = _derive(root, b"hashing")
        self._aes = AESGCM(_derive(root, b"encryption"))
        self.check = _derive(root, b"check").hex()
        """Kept in the database, to tell the right key from a wrong one."""

    def seal(self, value: object) -> bytes:
        """Encrypt a record, or anything else that MessagePack can hold."""
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, msgspec.msgpack.encode(value), None)

    def unseal(self, sealed: bytes, kind: type[T]) -> T:
        try:
            plain = self._aes.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None)
        except InvalidTag, ValueError:
            raise DamagedRecordError("A stored record is damaged. Check the disk that holds it.") from None
        value: T = _decoder(kind).decode(plain)  # type: ignore[arg-type]
        return value

    def digest(self, community_id: int, content: str | bytes) -> str:
        """A hash that differs between communities, so that nothing can be matched across them."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        salt = community_id.to_bytes(8)
        return hashlib.blake2b(data, digest_size=12, key=self._hashing_key, salt=salt).hexdigest()


def _derive(root: bytes, purpose: bytes) -> bytes:
    return hashlib.blake2b(key=root, person=purpose, digest_size=32).digest()


@cache
def _decoder(kind: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)
