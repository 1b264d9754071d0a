"""Small facts that outlive a process, such as how far an adapter has read."""

from sqlalchemy import Connection, inspect, select

from upstander.storage.queries import Queries
from upstander.storage.tables import notes

KEY_CHECK = "key check"


class Notes(Queries):
    def recall(self, key: str) -> str | None:
        return _recall(self._connection, key)

    def remember(self, key: str, value: str) -> None:
        insert = self._upsert(notes).values(key=key, value=value)
        self._change(insert.on_conflict_do_update(index_elements=["key"], set_={"value": value}))

    def remember_first(self, key: str, value: str) -> str | None:
        """Keep a note unless there is one, and return the one that is kept."""
        self._change(self._upsert(notes).on_conflict_do_nothing(), key=key, value=value)
        return self.recall(key)


def stored_key_check(connection: Connection) -> str | None:
    """None for a new database."""
    return _recall(connection, KEY_CHECK) if inspect(connection).has_table(notes.name) else None


def _recall(connection: Connection, key: str) -> str | None:
    value: str | None = connection.scalar(select(notes.c.value).where(notes.c.key == key))
    return value
