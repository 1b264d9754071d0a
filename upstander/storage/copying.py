"""Copying every row from one database to another of the same schema, of either kind."""

from sqlalchemy import Connection, MetaData, Table, text

from upstander.storage.queries import upsert_into

ROWS_AT_ONCE = 5000
# One of these rows can hold megabytes.
_BULKY = ("uploads", "models", "announcements")


def tables_of(connection: Connection) -> list[Table]:
    """As they are in the database, which may be from an older version. Owners come before what they own."""
    found = MetaData()
    found.reflect(connection)
    return [table for table in found.sorted_tables if table.name != "alembic_version"]


def copy_rows(source: Connection, target: Connection) -> None:
    """Rows that the target already has stay as they are."""
    originals = {table.name: table for table in tables_of(source)}
    for table in tables_of(target):
        insert = upsert_into(table, target.dialect.name).on_conflict_do_nothing()
        most = 4 if table.name in _BULKY else ROWS_AT_ONCE
        found = source.execute(originals[table.name].select().execution_options(yield_per=most))
        for rows in found.mappings().partitions(most):
            target.execute(insert, [dict(row) for row in rows])
    # Old buttons name cases by id, so an id is never given out twice, even that of a deleted row.
    theirs, ours = _last_ids(source), _last_ids(target)
    for name, last in theirs.items():
        if last > ours.get(name, 0):
            _set_last_id(target, name, last)


def _last_ids(connection: Connection) -> dict[str, int]:
    query = (
        "SELECT name, seq FROM sqlite_sequence"
        if connection.dialect.name == "sqlite"
        else "SELECT replace(sequencename, '_id_seq', ''), last_value FROM pg_sequences "
        "WHERE schemaname = current_schema() AND last_value IS NOT NULL"
    )
    return {row[0]: row[1] for row in connection.execute(text(query))}


def _set_last_id(connection: Connection, name: str, last: int) -> None:
    statements = (
        [
            "DELETE FROM sqlite_sequence WHERE name = :name",
            "INSERT INTO sqlite_sequence VALUES (:name, :last)",
        ]
        if connection.dialect.name == "sqlite"
        else ["SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"]
    )
    for statement in statements:
        connection.execute(text(statement), {"name": name, "last": last})
