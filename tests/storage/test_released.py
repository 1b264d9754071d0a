"""Operators have databases like these. Never make one again to pass this test: write a migration."""

import shutil
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.storage.keep_database import KEY, RELEASED
from tests.storage.records import AUTHOR, CHAT, NOW, SECRET, TARGET, WORDS
from upstander.classifiers.community.model import CommunityModel
from upstander.config.settings import Settings
from upstander.domain.action import ActionKind, ActionQueue
from upstander.storage.backup import restore
from upstander.storage.database import Database
from upstander.storage.tables import metadata

VERSIONS = ["0.1.0", "0.2.0", "0.3.0"]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_database_of_an_earlier_release_opens_and_all_of_it_can_be_read(settings, version):
    settings, file = (
        Settings(home=settings.home, database_url=settings.database_url, secret_key=KEY),
        RELEASED / f"{version}.db",
    )
    if settings.database_url:
        restore(settings, file, NOW)
    else:
        settings.home.mkdir()
        shutil.copy(file, settings.home / "upstander.db")

    with closing(Database.open(settings)) as database:
        with database.engine.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        with database.writing() as store:
            community = store.communities.named(CHAT.name)
            assert community.policy.blocked_words == (SECRET,)
            assert store.communities.changes(community.id, 1)[0].what == f"blocked {SECRET}"

            (case,) = store.cases.queue(community.id)
            said, shown = store.evidence.of(case)
            assert (case.parties.member, case.parties.target) == (AUTHOR, TARGET)
            assert said.statement.parts[0].text == shown.worst.picture.words == WORDS
            assert store.evidence.originals(case) == [SECRET.encode()]
            assert list(store.strikes.live(community.id, AUTHOR.id, NOW)) == [case.id]
            assert [words.text for words in store.member_export.of(community.id, AUTHOR.id, NOW).words] == [
                WORDS
            ] * 3

            ((_, queued),) = store.inbox.next("text", "", 9)
            assert queued.message.parts[0].text == WORDS
            waiting = store.outbox.claim(community.id, ActionQueue.MOD_CHANNEL, NOW, NOW, 9)
            assert (waiting[0].kind, store.outbox.announcement(waiting[0]).blocks) == (
                ActionKind.ANNOUNCE,
                (WORDS,),
            )

            assert len(store.labels.all(community.id)) == 11
            assert (
                "snorvel" in CommunityModel.from_bytes(store.models.weights(community.model_id)).slang.terms
            )
