"""Encryption of stored content, keyed hashes, and the secret key, which is held outside the database."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from upstander.config.settings import Settings
from upstander.errors import UpstanderError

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

    def encrypt(self, value: object) -> bytes:
        """Encrypts a record, or anything else that MessagePack can hold."""
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, msgspec.msgpack.encode(value), None)

    def decrypt[T](self, sealed: bytes, kind: type[T]) -> T:
        try:
            plain = self._aes.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None)
        except InvalidTag, ValueError:
            raise DamagedRecordError("A stored record is damaged. Check the disk that holds it.") from None
        value: T = _decoder(kind).decode(plain)  # type: ignore[arg-type]
        return value

    def digest(self, community_id: int, content: str | bytes) -> str:
        """Hashes content differently for each community, so that nothing can be matched across them."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        salt = community_id.to_bytes(8)
        return hashlib.blake2b(data, digest_size=12, key=self._hashing_key, salt=salt).hexdigest()


def _derive(root: bytes, purpose: bytes) -> bytes:
    return hashlib.blake2b(key=root, person=purpose, digest_size=32).digest()


@cache
def _decoder(kind: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)


SHORTEST_KEY = 16


class SecretKeyError(UpstanderError):
    pass


def load_cipher(settings: Settings, expected_check: str | None) -> Cipher:
    """Loads the cipher for a database that holds `expected_check`. Only a new database gets a new key."""
    where = "UPSTANDER_SECRET_KEY" if settings.secret_key else str(settings.key_file)
    if not settings.secret_key and not settings.key_file.exists():
        if expected_check:
            raise SecretKeyError(
                f"The database is encrypted, and its key is missing. Put the key file back at {where}, or "
                "set UPSTANDER_SECRET_KEY. To start afresh without it, move the database away."
            )
        try:
            _create_key(settings)
        except OSError as error:
            raise SecretKeyError(f"Cannot write a key to {where}: {error.strerror}.") from None
    secret = settings.secret_key.get_secret_value() if settings.secret_key else _read_key(settings)
    cipher = Cipher(secret)
    if expected_check and cipher.check != expected_check:
        raise SecretKeyError(
            f"The key in {where} is not the one that this database was encrypted with. Restore the right "
            "key; nothing has been changed."
        )
    if len(secret) < SHORTEST_KEY:
        raise SecretKeyError(
            f"The key in {where} is too short: use {SHORTEST_KEY} or more random characters."
        )
    return cipher


def _read_key(settings: Settings) -> str:
    try:
        return settings.key_file.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise SecretKeyError(f"Cannot read the key in {settings.key_file}: {error.strerror}.") from None


def _create_key(settings: Settings) -> None:
    """Writes a new key, by a link that neither replaces another process's nor leaves half of one."""
    settings.key_file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile("w", dir=settings.key_file.parent) as draft:
        draft.write(secrets.token_urlsafe(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, settings.key_file)
