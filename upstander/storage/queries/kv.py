"""Small values that outlive a process: adapters' positions, one-time codes, leases and rate limits."""

import secrets

from sqlalchemy import ColumnElement, Connection, Executable, bindparam, inspect, select

from upstander.config.units import MINUTE
from upstander.storage.queries.base import Queries, Upsert
from upstander.storage.tables import notes, tickets

KEY_CHECK = "key check"


class KeyValues(Queries):
    def get(self, key: str) -> str | None:
        return _get(self._connection, key)

    def set(self, key: str, value: str) -> None:
        insert = self._upsert(notes).values(key=key, value=value)
        self._change(insert.on_conflict_do_update(index_elements=["key"], set_={"value": value}))

    def set_default(self, key: str, value: str) -> str | None:
        """Stores a value unless there is one, and returns the one that is kept."""
        self._change(self._upsert(notes).on_conflict_do_nothing(), key=key, value=value)
        return self.get(key)


def stored_key_check(connection: Connection) -> str | None:
    """Reads the value that tells the right key from a wrong one. None for a new database."""
    return _get(connection, KEY_CHECK) if inspect(connection).has_table(notes.name) else None


def _get(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(select(notes.c.value).where(notes.c.key == key))
    return value


LIFETIME = 10 * MINUTE
# No letters that are easily taken for others.
ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


class Tickets(Queries):
    def issue_code(self, holder: str, content: object, now: float) -> str:
        code = "".join(secrets.choice(ALPHABET) for _ in range(8))
        sealed = self._cipher.encrypt(content)
        self._change(tickets.insert(), code=code, holder=holder, expires_at=now + LIFETIME, sealed=sealed)
        return code

    def peek[T](self, code: str, holder: str, kind: type[T], now: float) -> T | None:
        found = self._scalars(select(tickets.c.sealed).where(_valid(code, holder, now)))
        return self._cipher.decrypt(found[0], kind) if found else None

    def acquire_lease(self, name: str, holder: str, now: float, until: float) -> bool:
        """Takes or keeps something that has one holder at a time. False while it is another's."""
        upsert = self._prepared(tickets, _if_free)
        return bool(self._rows(upsert, code=name, holder=holder, expires_at=until, sealed=b"", now=now))

    def redeem[T](self, code: str, holder: str, kind: type[T], now: float) -> T | None:
        found = self._scalars(tickets.delete().where(_valid(code, holder, now)).returning(tickets.c.sealed))
        return self._cipher.decrypt(found[0], kind) if found else None

    def once_per(self, code: str, now: float, lifetime: float) -> bool:
        """Uses a code up, for what may happen only once in a while. False if it is used up already."""
        self._change(tickets.delete().where(tickets.c.code == code, tickets.c.expires_at <= now))
        insert = self._upsert(tickets).on_conflict_do_nothing().returning(tickets.c.code)
        return bool(self._rows(insert, code=code, holder="", expires_at=now + lifetime, sealed=b""))

    def at_most(self, times: int, code: str, now: float, lifetime: float) -> bool:
        """Counts something that may happen only so many times in a while. False if it may not now."""
        return any(self.once_per(f"{code}:{slot}", now, lifetime) for slot in range(times))


def _if_free(insert: Upsert) -> Executable:
    new = insert.excluded
    free = (tickets.c.holder == new.holder) | (tickets.c.expires_at <= bindparam("now"))
    ours = {"holder": new.holder, "expires_at": new.expires_at}
    upsert = insert.on_conflict_do_update(index_elements=["code"], set_=ours, where=free)
    return upsert.returning(tickets.c.code)


def _valid(code: str, holder: str, now: float) -> ColumnElement[bool]:
    """Matches a live code of this holder. PostgreSQL refuses some characters, and no code has them."""
    typed = code.upper() if code.isalnum() else ""
    return (tickets.c.code == typed) & (tickets.c.holder == holder) & (tickets.c.expires_at > now)
