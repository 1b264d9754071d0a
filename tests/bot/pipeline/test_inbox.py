"""Both inboxes keep the same promises."""

import asyncio
import logging
import signal
import time
from contextlib import asynccontextmanager, closing, suppress

import pytest

from tests.servers import PASSWORD
from tests.storage.records import CHAT, ELSEWHERE, NOW, SECRET, message
from upstander.bot.database import AsyncDatabase
from upstander.bot.pipeline.inbox import PICTURES, TEXT, TURN_CHARACTERS, TableInbox
from upstander.bot.pipeline.jetstream.inbox import JetStreamInbox
from upstander.bot.pipeline.jetstream.joining import joined
from upstander.bot.pipeline.jetstream.stream import HOLD_SECONDS
from upstander.config.settings import Settings
from upstander.domain.message import QueuedMessage
from upstander.storage.crypto import Cipher
from upstander.storage.database import Database


@asynccontextmanager
async def on_nats(url):
    inbox = JetStreamInbox(url, Cipher("the key of these tests"))
    running = asyncio.create_task(inbox.run())
    yield inbox
    running.cancel()
    with suppress(asyncio.CancelledError):
        await running


@pytest.fixture(params=["table", "jetstream"])
def opened(request, tmp_path):
    """Opens the same inbox each time that it is called, as a new process would."""

    @asynccontextmanager
    async def on_table():
        with closing(Database.open(Settings(home=tmp_path))) as database:
            yield TableInbox(AsyncDatabase(database))

    if request.param == "table":
        return on_table
    url = request.getfixturevalue("nats").url
    return lambda: on_nats(url)


def play(story):
    asyncio.run(asyncio.wait_for(story(), 60))


def queued_messages(count, chat=CHAT, queue=TEXT):
    return [(queue, QueuedMessage(message(number, chat=chat), NOW)) for number in range(count)]


def ids(deliveries):
    return [int(delivery.queued.message.id) for delivery in deliveries]


def test_a_queued_message_comes_again_until_it_is_done(opened):
    @play
    async def story():
        async with opened() as inbox:
            await inbox.put(queued_messages(3) + queued_messages(1, queue=PICTURES))
            first, *rest = await inbox.take(TEXT, 10)
            assert (TEXT, first.queued) == queued_messages(1)[0]
            assert ids(rest) == [1, 2]
            await inbox.done([first])
        async with opened() as inbox:
            assert sorted(ids(await inbox.take(TEXT, 10))) == [1, 2]
            assert (await inbox.waiting(TEXT), await inbox.waiting(PICTURES)) == (2, 1)


def test_a_queued_message_that_is_being_judged_is_not_taken_again(opened):
    @play
    async def story():
        async with opened() as inbox:
            await inbox.put(queued_messages(1))
            first = await inbox.take(TEXT, 10)
            await inbox.put(queued_messages(3)[1:])
            assert (ids(first), ids(await inbox.take(TEXT, 10))) == ([0], [1, 2])


def test_a_raid_does_not_stand_in_front_of_another_community(opened):
    @play
    async def story():
        async with opened() as inbox:
            await inbox.put(queued_messages(1000) + queued_messages(1, ELSEWHERE))
            chats = []
            while ELSEWHERE not in chats:
                deliveries = await inbox.take(TEXT, 50)
                chats += [delivery.queued.message.chat for delivery in deliveries]
                await inbox.done(deliveries)
            assert len(chats) <= 100


def test_a_flooder_does_not_stand_in_front_of_another_member(opened):
    @play
    async def story():
        async with opened() as inbox:
            long = "x" * 4000
            await inbox.put([(TEXT, QueuedMessage(message(n, long), NOW, set_back=150)) for n in range(200)])
            await inbox.put([(TEXT, QueuedMessage(message(999), NOW + 1))])
            before = await inbox.finished(TEXT)
            deliveries = await inbox.take(TEXT, 100)
            assert 999 in ids(deliveries) and len(deliveries) < 10
            await inbox.done(deliveries)
            while await inbox.finished(TEXT) != before + len(deliveries):
                await asyncio.sleep(0.05)


def test_long_messages_are_taken_a_few_at_a_time(tmp_path):
    @play
    async def story():
        with closing(Database.open(Settings(home=tmp_path))) as database:
            inbox, taken = TableInbox(AsyncDatabase(database)), []
            await inbox.put(
                [(TEXT, QueuedMessage(message(n, "x" * (TURN_CHARACTERS // 3 + 1)), NOW)) for n in range(7)]
            )
            while await inbox.waiting(TEXT):
                taken.append(await inbox.take(TEXT, 50))
                await inbox.done(taken[-1])
            assert list(map(ids, taken)) == [[0, 1, 2], [3, 4, 5], [6]]


def test_nats_holds_nothing_readable_and_loses_nothing_when_it_is_killed(nats, caplog):
    @play
    async def story():
        async with on_nats(nats.url) as inbox:
            await inbox.put(queued_messages(5))
            nats.stop(signal.SIGKILL)
            stored = b"".join(file.read_bytes() for file in nats.folder.rglob("*.blk"))
            assert b"letters.text" in stored
            assert SECRET.encode() not in stored
            putting = asyncio.create_task(inbox.put(queued_messages(1, ELSEWHERE)))
            while not inbox.away:
                await asyncio.sleep(0.05)
            nats.start()
            await putting
            assert ids(await inbox.take(TEXT, 10)) == [0, 1, 2, 3, 4, 0]

    assert [record.levelno for record in caplog.records].count(logging.ERROR) == 1


def test_slow_work_is_not_given_to_a_second_worker(nats):
    @play
    async def story():
        async with on_nats(nats.url) as slow, on_nats(nats.url) as idle:
            await slow.put(queued_messages(1))
            await slow.take(TEXT, 1)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(idle.take(TEXT, 1), HOLD_SECONDS + 3)


def test_a_cluster_takes_over_what_one_machine_left_in_the_table(nats, tmp_path):
    @play
    async def story():
        with closing(Database.open(Settings(home=tmp_path))) as database:
            table = TableInbox(db := AsyncDatabase(database))
            await table.put(queued_messages(3))
            async with joined(nats.url, db, is_gateway=False) as inbox:
                while await table.waiting(TEXT):
                    await asyncio.sleep(0.05)
                assert ids(await inbox.take(TEXT, 10)) == [0, 1, 2]


def test_a_call_can_be_cancelled_at_any_moment(nats):
    @play
    async def story():
        for turns in range(60):
            inbox = JetStreamInbox(nats.url, Cipher("the key of these tests"))
            tasks = [asyncio.create_task(call) for call in (inbox.take(TEXT, 1), inbox.run())]
            for _ in range(turns):
                time.sleep(0.001)  # The server answers between one turn of the loop and the next.
                await asyncio.sleep(0)
            for task in tasks:
                task.cancel()
            _, still_running = await asyncio.wait(tasks, timeout=20)
            assert not still_running


def test_a_wrong_password_is_named_as_the_cause(nats, caplog):
    @play
    async def story():
        async with on_nats(nats.url.replace(PASSWORD, "another")) as inbox:
            while not inbox.away:
                await asyncio.sleep(0.05)

    assert "Authorization Violation" in caplog.text
