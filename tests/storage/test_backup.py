import stat
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from pydantic import SecretStr
from sqlalchemy import text

from tests.storage.records import (
    AUTHOR,
    CHAT,
    ELSEWHERE,
    NOW,
    SECRET,
    case,
    evidence_from,
    fill,
    message,
    rows,
)
from upstander.config.settings import Settings
from upstander.domain.action import ActionKind
from upstander.domain.case import State
from upstander.domain.message import QueuedMessage
from upstander.errors import UpstanderError
from upstander.storage.backup import SKIPPED_CASE_NUMBERS, BackupError, NewerCards, back_up, restore
from upstander.storage.database import Database


@pytest.fixture
def file(tmp_path):
    return tmp_path / "it's a backup?.db"


def contents(database):
    """Restoring raises each community's revision, and changes nothing else."""
    found = rows(database)
    return found | {"communities": [row | {"revision": 0} for row in found["communities"]]}


def test_a_backup_is_private_and_holds_neither_content_nor_the_key(database, settings, file):
    fill(database)
    back_up(settings, file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert CHAT.name.encode() in file.read_bytes()
    assert SECRET.encode() not in file.read_bytes()
    assert settings.key_file.read_bytes().strip() not in file.read_bytes()
    with pytest.raises(BackupError, match="already exists"):
        back_up(settings, file)


def test_a_backup_made_during_writes_is_of_one_moment(database, settings, file):
    here, stop = fill(database).community_id, threading.Event()

    def write():
        for number in range(2, 10_000):
            with database.writing() as store:
                store.evidence.add(store.cases.add(case(here, str(number))), evidence_from())
            if stop.is_set():
                break

    writer = threading.Thread(target=write)
    writer.start()
    back_up(settings, file)
    stop.set()
    writer.join()
    restore(settings, file, NOW)
    found = rows(database)
    assert len(found["cases"]) == len(found["evidence"]) > 0


def test_restoring_under_a_running_bot_keeps_what_waits_and_reuses_no_id(database, settings, file):
    here = fill(database).community_id
    before = contents(database)
    back_up(settings, file)
    with database.writing() as store:
        later = store.cases.add(case(here, "later"))
        store.inbox.add([("text", QueuedMessage(message(3), NOW))])
    waiting = rows(database)["inbox"]

    restored = restore(settings, file, NOW)

    assert contents(database) == before | {"inbox": waiting}
    with database.writing() as store:
        assert store.cases.add(case(here, "later")).id > later.id
    restore(settings, restored.earlier, NOW)
    assert later.id in [row["id"] for row in rows(database)["cases"]]


def test_restoring_does_not_bring_back_what_a_member_had_erased(database, settings, file):
    opened = fill(database)
    here = opened.community_id
    back_up(settings, file)
    with database.writing() as store:
        store.cases.save(replace(opened, state=State.UPHELD))
        store.erasure.forget(here, AUTHOR.id, NOW)
    assert restore(settings, file, NOW).erased_again == 1
    with database.reading() as store:
        assert store.member_export.of(here, AUTHOR.id, NOW).words == []


def test_sqlite_moves_to_postgresql_and_back(postgres, tmp_path):
    small = Settings(home=tmp_path)
    large = Settings(home=tmp_path, database_url=postgres.new_database())
    with closing(Database.open(small)) as first:
        opened = fill(first)
        back_up(small, tmp_path / "there.db")
        restore(large, tmp_path / "there.db", NOW)
        with closing(Database.open(large)) as second:
            assert contents(second) == contents(first)
            assert fill(second, ELSEWHERE).id == opened.id + SKIPPED_CASE_NUMBERS + 1
            back_up(large, tmp_path / "back.db")
            restore(small, tmp_path / "back.db", NOW)
            assert contents(first) == contents(second)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda file: file.unlink(), "No such file"),
        (lambda file: file.write_bytes(b""), "not a backup of Upstander"),
        (lambda file: file.write_text("text,label\n" * 500), "not a sound backup"),
        (lambda file: file.write_bytes(file.read_bytes()[:50_000]), "not a sound backup"),
    ],
)
def test_a_bad_backup_is_refused_and_nothing_changes(tmp_path, file, spoil, said):
    settings = Settings(home=tmp_path)
    with closing(Database.open(settings)) as database:
        fill(database)
        before = rows(database)
        back_up(settings, file)
        spoil(file)
        with pytest.raises(BackupError, match=said):
            restore(settings, file, NOW)
        assert rows(database) == before


def test_a_new_machine_needs_the_old_key(database, settings, file, tmp_path):
    fill(database)
    back_up(settings, file)
    new = Settings(home=tmp_path / "new")
    with closing(Database.open(new)) as made_by_init:
        fill(made_by_init, ELSEWHERE)
    with pytest.raises(UpstanderError, match="not the one"):
        restore(new, file, NOW)
    new = new.model_copy(update={"secret_key": SecretStr(settings.key_file.read_text().strip())})
    restore(new, file, NOW)
    with closing(Database.open(new)) as restored:
        assert contents(restored) == contents(database)


@pytest.mark.parametrize("fault", ["damaged", "emptied", "newer"])
def test_a_file_that_cannot_be_used_is_set_aside(tmp_path, file, fault):
    settings = Settings(home=tmp_path)
    with closing(Database.open(settings)) as database:
        fill(database)
        before = contents(database)
        back_up(settings, file)
        with database.engine.begin() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    if fault == "damaged":
        (tmp_path / "upstander.db").write_bytes(b"\xff" * 9000)
    if fault == "emptied":
        (tmp_path / "upstander.db").write_bytes(b"")
        for refused in (lambda: Database.open(settings), lambda: back_up(settings, tmp_path / "new.db")):
            with pytest.raises(UpstanderError, match="is empty, though it has a key"):
                refused()
    restored = restore(settings, file, NOW)
    assert restored.needs_restart and restored.earlier.exists()
    with closing(Database.open(settings)) as database:
        assert contents(database) == before


def test_cards_newer_than_the_backup_are_blanked_or_followed(database, settings, file):
    old = fill(database)
    with database.writing() as store:
        cardless = store.cases.add(case(old.community_id, "cardless"))
        store.evidence.add(cardless, evidence_from(2))
    back_up(settings, file)
    with database.writing() as store:
        store.cases.save(replace(cardless, card_channel="desk", card_message="6"))
        later = store.cases.add(case(old.community_id, "later", card_channel="desk", card_message="7"))
        store.evidence.add(later, evidence_from(3))
    fill(database, ELSEWHERE)

    assert restore(settings, file, NOW).cards == NewerCards(True, blanked=1, stranded=1)

    with database.writing() as store:
        due = store.outbox.claim(old.community_id, ActionKind.CARD.queue, NOW, NOW + 1, 9)
        assert store.cases.get(old.community_id, cardless.id).card_message == "6"
    ordered = {(one.kind, one.case_id or one.message) for one in due if one.kind is not ActionKind.ANNOUNCE}
    assert ordered == {(ActionKind.CARD, cardless.id), (ActionKind.BLANK, "7")}


def test_with_the_database_lost_moderators_are_asked_to_delete_newer_cards(tmp_path, file):
    settings = Settings(home=tmp_path)
    with closing(Database.open(settings)) as database:
        last = fill(database)
        with database.writing() as store:
            store.communities.update(last.community_id, mod_channel="desk")
        back_up(settings, file)
    (tmp_path / "upstander.db").unlink()

    assert not restore(settings, file, NOW).cards.known

    with closing(Database.open(settings)) as database, database.writing() as store:
        *_, warning = store.outbox.claim(last.community_id, ActionKind.CARD.queue, NOW, NOW + 1, 9)
        assert f"after case {last.id}, please delete" in store.outbox.announcement(warning).blocks[0]
