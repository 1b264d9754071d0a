"""One member or community cannot hold up the others. Each test asks what came first, and never how soon."""

import asyncio
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

from tests.classifiers.text.disguised import PADDING
from tests.operations.messages import CHAT, message, with_mod_channel
from tests.pictures import captioned, encoded, photo
from tests.stories.lines import HARMLESS, INSULT, THREAT
from upstander.app import serving
from upstander.bot.monitoring import examine
from upstander.bot.pipeline import attachments
from upstander.bot.pipeline.inbox import STALL_SECONDS, downloads
from upstander.bot.routing.definition import Invocation
from upstander.cli.demo.platform import DemoPlatform
from upstander.config.settings import Settings
from upstander.domain.case import Purpose
from upstander.domain.message import Attachment, ManualReport, Member, QueuedMessage

OTHER = replace(CHAT, id="2")
FLOODER, MODERATOR = Member("f", "Sam"), Member("m", "Morgan")


class SlowFiles(DemoPlatform):
    def __init__(self):
        super().__init__([MODERATOR])
        self.stalled = set()

    def posting(self, picture, text="", chat=CHAT, by=FLOODER, stalled=False):
        key = str(len(self.files))
        self.files[key] = picture and picture + key.encode()
        self.stalled |= {key} if stalled else set()
        sent = replace(message(text, chat), author=by, attachments=(Attachment(key, key),))
        return sent if text else replace(sent, parts=())

    async def download(self, attachment, limit):
        while attachment.locator in self.stalled:
            await asyncio.sleep(0.02)
        return await super().download(attachment, limit)


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setattr("upstander.app.DRAIN_SECONDS", 0.1)

    def play(story):
        async def run():
            async with serving(Settings(home=tmp_path), [platform := SlowFiles()]) as bot:
                with_mod_channel(bot.services.db.database)
                await story(bot, platform)

        asyncio.run(asyncio.wait_for(run(), 120))

    return play


@pytest.fixture
def sql(tmp_path):
    def sql(query):
        with closing(sqlite3.connect(tmp_path / "upstander.db")) as database:
            return [row[0] for row in database.execute(query)]

    return sql


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


async def place_of(sent, sql):
    """How many verdicts came before this message's."""
    await until(lambda: sent.id in sql("SELECT message FROM verdicts"))
    return sql("SELECT message FROM verdicts ORDER BY id").index(sent.id)


@pytest.mark.parametrize("accounts", [1, 600])
def test_a_threat_goes_before_a_flood_of_long_messages_in_its_own_community(play, sql, accounts):
    @play
    async def story(bot, platform):
        long = (PADDING * 20)[:4000]
        flood = [replace(message(long), author=Member(f"f{n % accounts}")) for n in range(600)]
        await bot.events.submit(flood)
        await bot.events.submit([threat := message(THREAT)])
        already = len(sql("SELECT id FROM verdicts"))
        assert await place_of(threat, sql) < already + 30 < 600


def test_screenshots_hold_up_no_other_community_or_member_for_more_than_a_turn_or_two(play, sql):
    @play
    async def story(bot, platform):
        picture = encoded(captioned(HARMLESS))
        await bot.events.submit([platform.posting(picture) for _ in range(30)])
        await until(lambda: sql("SELECT id FROM verdicts"))
        elsewhere = platform.posting(picture, chat=OTHER)
        beside = platform.posting(picture, by=Member("k", "Kim"))
        await bot.events.submit([elsewhere, beside])
        already = len(sql("SELECT id FROM verdicts"))
        assert await place_of(elsewhere, sql) <= already + 3
        assert await place_of(beside, sql) <= already + 8


def test_a_stalled_download_holds_up_neither_its_words_nor_a_flag_nor_another_picture(play, sql, monkeypatch):
    monkeypatch.setattr(attachments, "REFERRAL_PATIENCE_SECONDS", 0.1)

    @play
    async def story(bot, platform):
        picture = encoded(photo(size=(200, 200)))
        captioned_one = platform.posting(picture, INSULT, stalled=True)
        flagged = platform.posting(picture, HARMLESS, stalled=True)
        others = platform.posting(picture, by=Member("k", "Kim")), platform.posting(picture, chat=OTHER)
        await bot.events.submit([captioned_one, flagged, *others])
        flag = ManualReport(MODERATOR, upheld=True)
        await bot.services.intake.enqueue([QueuedMessage(flagged, time.time(), flag)])

        for sent in (captioned_one, *others):
            await place_of(sent, sql)
        await until(lambda: flagged.id in platform.removed)
        assert sql("SELECT id FROM uploads WHERE evidence_id IS NOT NULL") == []

        platform.stalled.clear()
        await bot.settled()
        # Each case has its message once, with the picture, and it is the picture that the flag condemns.
        accusing = "SELECT count(u.id) FROM evidence e LEFT JOIN uploads u ON u.evidence_id = e.id"
        assert sql(f"{accusing} WHERE purpose = '{Purpose.ACCUSING}' GROUP BY e.id") == [1, 1]
        assert sql("SELECT length(fingerprint) > 0 FROM labels") == [True]
        assert sql("SELECT sum(messages) FROM totals") == [4]


def test_a_stalled_queue_shows_in_healthz_and_status_until_it_moves(play):
    @play
    async def story(bot, platform):
        async def down():
            return {part for part, is_up in (await examine(bot.services, bot.inbox)).items() if not is_up}

        watchdog, long_ago = bot.services.watchdog, time.monotonic() - STALL_SECONDS
        await watchdog.look(long_ago)
        assert await down() == set()

        await bot.events.submit([platform.posting(b"", stalled=True)])
        await watchdog.look(long_ago)
        assert await down() == {downloads("demo")}
        status = await bot.events.invoke(Invocation("1", "demo", MODERATOR, "status", chat=CHAT))
        assert "No picture has been downloaded" in str(status)

        platform.stalled.clear()
        await bot.settled()
        await watchdog.look(time.monotonic())
        assert await down() == set()
