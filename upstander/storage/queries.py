"""What every group of queries is built on."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Table, func, select
from sqlalchemy.dialects import postgresql, sqlite

from upstander.storage.cipher import Cipher


class Queries:
    def __init__(self, connection: Connection, cipher: Cipher) -> None:
        self._connection = connection
        self._cipher = cipher

    def _rows(self, statement: Executable, **parameters: object) -> Sequence[Any]:
        return self._connection.execute(statement, parameters or None).all()

    def _scalars(self, statement: Executable) -> list[Any]:
        return list(self._connection.scalars(statement))

    def _change(self, statement: Executable, **parameters: object) -> int:
        """The number of rows changed."""
        return self._connection.execute(statement, parameters or None).rowcount

    def _add(self, table: Table, **values: object) -> int:
        """The new row's id."""
        key = self._connection.execute(table.insert(), values).inserted_primary_key
        assert key is not None
        return int(key[0])

    def _count(self, table: Table, *conditions: ColumnElement[bool]) -> int:
        return self._connection.scalar(select(func.count()).select_from(table).where(*conditions)) or 0

    def _upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that can be given an ON CONFLICT clause."""
        return (sqlite if self._connection.dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]
