import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import SecretStr
from sqlalchemy import text

from tests.servers import PASSWORD, free_port
from tests.storage.records import CHAT, SECRET, fill, rows
from upstander.config.settings import Settings
from upstander.storage.crypto import SecretKeyError
from upstander.storage.database import Database, DatabaseError
from upstander.storage.schema import MIGRATIONS, SchemaError
from upstander.storage.tables import metadata

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"


def upgrade():
    with op.batch_alter_table("communities", recreate="{recreate}") as table:
        table.add_column(sa.Column("motto", sa.Text))
    {then}
"""


def with_another_migration(folder, settings, then="pass"):
    shutil.copytree(MIGRATIONS, folder)
    last = max(script.name[:4] for script in folder.glob("versions/*.py"))
    recreate = "auto" if settings.database_url else "always"
    (folder / "versions/9000_next.py").write_text(
        NEXT_MIGRATION.format(last=last, recreate=recreate, then=then)
    )
    return folder


def test_the_first_start_makes_a_key_that_only_its_owner_can_read(database, settings):
    assert stat.S_IMODE(settings.key_file.stat().st_mode) == 0o600
    assert settings.key_file.read_text().strip() not in str(rows(database))


def test_a_lost_key_is_not_replaced_by_a_new_one(database, settings):
    settings.key_file.unlink()
    with pytest.raises(SecretKeyError, match="key is missing"):
        Database.open(settings)
    assert not settings.key_file.exists()


def test_a_wrong_key_is_refused_and_the_right_one_serves_from_anywhere(database, settings):
    opened, key = fill(database), settings.key_file.read_text().strip()
    with pytest.raises(SecretKeyError, match="not the one"):
        Database.open(settings.model_copy(update={"secret_key": SecretStr("another key, long enough")}))
    settings.key_file.write_bytes(f"\ufeff{key}\r\n".encode())
    for given in (None, SecretStr(key)):
        again = Database.open(settings.model_copy(update={"secret_key": given}))
        with closing(again), again.reading() as store:
            assert store.cases.get(opened.community_id, opened.id) == opened


def test_a_short_key_is_refused(tmp_path):
    with pytest.raises(SecretKeyError, match="too short"):
        Database.open(Settings(home=tmp_path, secret_key="hunter2"))


def test_content_cannot_be_read_in_the_files(database, settings, request):
    fill(database)
    files = settings.home.iterdir()
    if settings.database_url:
        postgres = request.getfixturevalue("postgres")
        postgres.sql(postgres.url(), "CHECKPOINT")
        ours = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relowner = current_user::regrole"
        files = [postgres.folder / "data" / path for (path,) in postgres.sql(settings.database_url, ours)]
    stored = b"".join(file.read_bytes() for file in files)
    assert CHAT.name.encode() in stored
    assert SECRET.encode() not in stored


def test_the_migration_makes_the_tables_as_they_are_declared(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_schema_is_refused_and_left_alone(database, settings):
    fill(database)
    with database.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = rows(database)
    with pytest.raises(SchemaError, match="newer Upstander"):
        Database.open(settings)
    assert rows(database) == before


def test_an_upgrade_follows_a_backup_and_loses_no_row(database, settings, tmp_path):
    fill(database)
    before = rows(database)
    migrations = with_another_migration(tmp_path / "migrations", settings)
    for _ in range(2):
        with (
            closing(Database.open(settings, migrations)) as upgraded,
            upgraded.engine.connect() as connection,
        ):
            assert rows(upgraded) == before
            assert connection.scalars(text("SELECT motto FROM communities")).all() == [None]
    (backup,) = (settings.home / "backups").iterdir()
    with closing(Database.open(settings.model_copy(update={"database_url": f"sqlite:///{backup}"}))) as old:
        assert rows(old) == before


def test_an_upgrade_that_fails_changes_nothing(database, settings, tmp_path):
    fill(database)
    before = rows(database)
    failing = 'op.execute("DELETE FROM cases"); raise ZeroDivisionError'
    with pytest.raises(ZeroDivisionError):
        Database.open(settings, with_another_migration(tmp_path / "migrations", settings, failing))
    with closing(Database.open(settings)) as again:
        assert rows(again) == before


def test_a_transaction_that_fails_stores_nothing(database):
    with pytest.raises(ZeroDivisionError), database.writing() as store:
        store.communities.get_or_create(CHAT)
        raise ZeroDivisionError
    assert rows(database)["communities"] == []


def test_writers_that_lock_a_community_take_turns(database, settings):
    here = fill(database).community_id
    start = rows(database)["communities"][0]["revision"]

    def count(own):
        for _ in range(20):
            with own.writing() as store:
                store.communities.update(here, revision=store.communities.lock(here).revision + 1)

    with closing(Database.open(settings)) as other, ThreadPoolExecutor() as threads:
        list(threads.map(count, [database, other]))
    assert rows(database)["communities"][0]["revision"] == start + 40


def test_nothing_is_written_to_a_file_that_has_gone(tmp_path):
    file = tmp_path / "upstander.db"
    with closing(Database.open(Settings(home=tmp_path))) as database:
        file.rename(tmp_path / "elsewhere")
        with pytest.raises(DatabaseError, match="No such file"):
            fill(database)
        (tmp_path / "elsewhere").rename(file)
        assert fill(database).id == 1


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("upstander.db", "must be sqlite:///FILE or"),
        ("sqlite://", "must be sqlite:///FILE or"),
        (f"mysql://bot:{PASSWORD}@127.0.0.1/bot", "must be sqlite:///FILE or"),
        (f"postgresql://bot:{PASSWORD}/bot", "must be sqlite:///FILE or"),
        (f"postgresql://bot:a@{PASSWORD}@127.0.0.1/bot", "as %40"),
        (f"postgres://bot:{PASSWORD}@127.0.0.1:PORT/bot", "Connection refused"),
        ("sqlite:///HOME/notes.txt", "not a database"),
        ("sqlite:///HOME/notes.txt/bot.db", "Cannot use .*notes.txt"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(tmp_path, url, said):
    (tmp_path / "notes.txt").write_text("These are not the rows that you are looking for. " * 20)
    url = url.replace("PORT", str(free_port())).replace("HOME", str(tmp_path))
    with pytest.raises(DatabaseError, match=said) as refusal:
        Database.open(Settings(home=tmp_path, database_url=url))
    assert PASSWORD not in str(refusal.value)


def test_a_user_who_may_not_make_tables_is_told_so(postgres, tmp_path):
    postgres.sql(postgres.url(), f"CREATE USER guest PASSWORD '{PASSWORD}'")
    postgres.sql(postgres.url(), "REVOKE CREATE ON SCHEMA public FROM public")
    with pytest.raises(DatabaseError, match="permission denied for schema public"):
        Database.open(Settings(home=tmp_path, database_url=postgres.url("guest")))
