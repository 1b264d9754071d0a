"""The secret key, which is held outside the database."""

import os
import secrets
import tempfile
from contextlib import suppress

from upstander.config.settings import Settings
from upstander.errors import UpstanderError
from upstander.storage.cipher import Cipher

SHORTEST_KEY = 16


class SecretKeyError(UpstanderError):
    pass


def load_cipher(settings: Settings, expected_check: str | None) -> Cipher:
    """The cipher for a database that holds `expected_check`. Only a new database gets a new key."""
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
    """Linking a finished file neither replaces another process's key nor leaves half of one."""
    settings.key_file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile("w", dir=settings.key_file.parent) as draft:
        draft.write(secrets.token_urlsafe(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, settings.key_file)
