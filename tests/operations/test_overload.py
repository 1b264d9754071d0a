"""More than the bot can keep up with, and more than it can hold."""

import asyncio
import gc
import itertools
import sqlite3
import sys
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace

from tests.admin.learning_fixture import uses_of
from tests.fakes.bot_process import BotProcess
from tests.fakes.traffic import GREETING, INSULT, Traffic, patiently, small_talk
from tests.operations.messages import CHAT, message, with_mod_channel
from tests.operations.watching import removed
from upstander.admin.learning.retraining import retrain
from upstander.app import serving
from upstander.bot.pipeline.consumers import LARGEST_BATCH, TEXT_BACKLOG
from upstander.bot.pipeline.inbox import TEXT
from upstander.bot.pipeline.intake import MOST_HELD_OF_A_CHAT
from upstander.cli.demo.platform import DemoPlatform
from upstander.config.settings import Settings
from upstander.domain.label import Content, Label, Origin
from upstander.domain.message import Chat, QueuedMessage
from upstander.storage.database import Database


def test_a_raid_is_judged_in_haste_with_no_removal_and_costs_another_community_nothing(tmp_path, telegram):
    with BotProcess(tmp_path, telegram) as bot:
        traffic = Traffic(telegram, communities=2, members=1)
        raided, bystander = traffic.communities[0], traffic.members[1]
        bot.stop()
        chat, a_minute_ago = Chat(raided.id, raided.name, "telegram"), time.time() - 60
        raid = [message(INSULT if n % 50 == 0 else GREETING, chat) for n in range(TEXT_BACKLOG + 500)]
        with closing(Database.open(Settings(home=tmp_path))) as database, database.writing() as store:
            store.inbox.add([(TEXT, QueuedMessage(one, a_minute_ago)) for one in raid])
        post = bystander.say(INSULT)
        bot.start()
        removed(post)
        patiently(lambda: bot.sql("SELECT count(*) FROM inbox")[0][0], "messages have no verdict")

        theirs = "SELECT id, hurried FROM verdicts WHERE channel = ? AND message = ?"
        ((turn, in_haste),) = bot.sql(theirs, post.room.id, post.id)
        assert turn < len(raid) - LARGEST_BATCH and not in_haste
        hasty = dict(bot.sql("SELECT decision, count(*) FROM verdicts WHERE hurried GROUP BY decision"))
        assert hasty.keys() == {"allow", "review"}
        assert (
            f"under overload: {sum(hasty.values()):,}"
            in raided.owner.command("status", place=traffic.mod_channels[0]).text
        )


def test_what_cannot_be_held_is_dropped_for_that_chat_alone_and_moderators_are_told(tmp_path):
    async def story():
        platform, flood = DemoPlatform([]), message(GREETING)
        async with serving(Settings(home=tmp_path), [platform], judging=False) as bot:
            with_mod_channel(bot.services.db.database)
            for _ in range(MOST_HELD_OF_A_CHAT + 10):
                bot.events.submit_nowait(flood)
            bot.events.submit_nowait(message(GREETING, replace(CHAT, id="2")))
            while not platform.posts:
                await asyncio.sleep(0.05)
            waiting = await bot.services.db.read(lambda store: store.inbox.waiting(TEXT))
        assert waiting == {"1": MOST_HELD_OF_A_CHAT, "2": 1}
        assert [view.title for view in platform.posts] == ["Some messages were not checked"]

    asyncio.run(asyncio.wait_for(story(), 120))


def test_messages_that_come_side_by_side_are_each_stored_once_before_they_are_confirmed(tmp_path):
    async def story():
        async with serving(Settings(home=tmp_path), [DemoPlatform([])], judging=False) as bot:

            def stored():
                with bot.services.db.database.reading() as store:
                    return [queued.message for _, queued in store.inbox.oldest(1000).values()]

            async def bring(one, delay):
                await asyncio.sleep(delay)
                await bot.events.submit([one])
                assert one in [replace(kept, before=()) for kept in stored()]

            await asyncio.gather(*(bring(message(GREETING), number / 2000) for number in range(50)))
            assert len(stored()) == 50

    asyncio.run(asyncio.wait_for(story(), 120))


def test_a_quick_batch_is_recorded_after_the_slow_one_before_it(tmp_path):
    slow, quick = message(" ".join(f"{INSULT} {number}." for number in range(1500))), message(GREETING)

    async def story():
        async with serving(Settings(home=tmp_path), [DemoPlatform([])]) as bot:
            await bot.events.submit([slow, quick])
            await bot.settled()

    asyncio.run(asyncio.wait_for(story(), 120))
    with closing(sqlite3.connect(tmp_path / "upstander.db")) as database:
        assert database.execute("SELECT message FROM verdicts ORDER BY id").fetchall() == [
            (slow.id,),
            (quick.id,),
        ]


def test_memory_stays_flat_over_many_messages_and_model_swaps(tmp_path):
    settings, texts = Settings(home=tmp_path), itertools.cycle(list(itertools.islice(small_talk(), 50)))

    async def story():
        platform = DemoPlatform([])
        async with serving(settings, [platform]) as bot:
            database, classifier = bot.services.db.database, bot.services.scorer.classifier
            here = with_mod_channel(database)
            with database.writing() as store:
                for text in uses_of("snorvel"):
                    store.labels.add(
                        here, Label(True, Origin.WRITTEN, time.time(), text, content=Content(text))
                    )
            fitted = await asyncio.to_thread(retrain, database, here, settings, classifier, time.time())
            assert fitted.promoted

            async def held_after(swaps):
                for _ in range(swaps):
                    with database.writing() as store:
                        live = store.communities.get(here).model_id
                        store.models.add(here, fitted, store.models.weights(live))
                    await bot.events.submit([message(text) for text in itertools.islice(texts, 100)])
                    await bot.settled()
                platform.posts[:] = [None] * len(platform.posts)
                # The interpreter keeps thousands of attribute names that C code has looked up.
                sys._clear_internal_caches()
                gc.collect()
                return tracemalloc.get_traced_memory()[0]

            await held_after(4)
            tracemalloc.start()
            try:
                early, late = await held_after(8), await held_after(30)
            finally:
                tracemalloc.stop()
        # Less than any message or model would take, if one were kept each time.
        assert (late - early) / 3000 < 150

    asyncio.run(story())
