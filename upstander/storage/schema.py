"""Bringing a database's schema up to date."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, func, inspect, select, text

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).with_name("migrations")
# Any number, as long as every process takes the same one.
MIGRATION_LOCK = 0x75707374


class SchemaError(UpstanderError):
    pass


def alembic_config(connection: Connection, migrations: Path = MIGRATIONS) -> Config:
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    return config


def revision_of(connection: Connection) -> str | None:
    """Reads the schema's revision, which is None for a new database."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def is_current(revision: str | None, migrations: Path = MIGRATIONS) -> bool:
    """Refuses a schema that this version does not know. Most starts end here, without loading Alembic."""
    known = sorted(script.name.partition("_")[0] for script in migrations.glob("versions/[0-9]*.py"))
    if revision and revision not in known:
        raise SchemaError(
            f"The database was made by a newer Upstander (schema {revision}). Upgrade Upstander, or restore "
            "a backup from this version; nothing has been changed."
        )
    return revision == known[-1]


def migrate(engine: Engine, revision: str = "head", migrations: Path = MIGRATIONS) -> None:
    """Upgrades the schema, in one transaction, and one process at a time."""
    from alembic import command

    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # SQLite alters a table by dropping and remaking it, which would cascade to the rows under it.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        command.upgrade(alembic_config(connection, migrations), revision)
    engine.dispose()  # That connection is not fit for other work.
