"""What every group of queries is built on.

Building a statement costs more than running it, so those on a message's way are built once, as constants.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Insert, Table, func, select
from sqlalchemy.dialects import postgresql, sqlite

from upstander.storage.crypto import Cipher

type Upsert = sqlite.Insert | postgresql.Insert


class Queries:
    def __init__(self, connection: Connection, cipher: Cipher) -> None:
        self._connection = connection
        self._cipher = cipher

    def _rows(self, statement: Executable, **parameters: object) -> Sequence[Any]:
        return self._connection.execute(statement, parameters or None).all()

    def _scalars(self, statement: Executable, **parameters: object) -> list[Any]:
        return list(self._connection.scalars(statement, parameters or None))

    def _change(self, statement: Executable, **parameters: object) -> int:
        """Runs a statement, and returns the number of rows changed."""
        return self._connection.execute(statement, parameters or None).rowcount

    def _add(self, table: Table, **values: object) -> int:
        """Inserts a row, and returns its id."""
        key = self._connection.execute(_insert(table), values).inserted_primary_key
        assert key is not None
        return int(key[0])

    def _count(self, table: Table, *conditions: ColumnElement[bool]) -> int:
        return self._connection.scalar(select(func.count()).select_from(table).where(*conditions)) or 0

    def _upsert(self, table: Table) -> Upsert:
        """Builds an insert that can be given an ON CONFLICT clause."""
        return upsert_into(table, self._connection.dialect.name)

    def _prepared(self, table: Table, finish: Callable[[Upsert], Executable]) -> Executable:
        """Builds an upsert once, and reuses it."""
        return _prepared(table, self._connection.dialect.name, finish)


def upsert_into(table: Table, dialect: str) -> Upsert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


@cache
def _prepared(table: Table, dialect: str, finish: Callable[[Upsert], Executable]) -> Executable:
    return finish(upsert_into(table, dialect))


@cache
def _insert(table: Table) -> Insert:
    return table.insert()
