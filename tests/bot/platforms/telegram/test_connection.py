import asyncio
import logging
import socket
import time
import traceback

import httpx
import pytest

from tests.fakes.events import Notes
from tests.fakes.platform import eventually
from tests.fakes.telegram.wire import RefusalError
from upstander.bot.platforms.base import TryLaterError
from upstander.domain.views.view import say
from upstander.errors import UpstanderError


class Stalled(Notes):
    """A bot whose database is unreachable until `storing` is set."""

    storing = asked = False

    async def submit(self, messages):
        self.asked = True
        while not self.storing:
            await asyncio.sleep(0.01)
        await super().submit(messages)


def test_an_update_is_confirmed_only_once_stored(fake, running, way):
    with running(fake, Stalled(), **way) as adapter:
        post = adapter.community().owner.say("hello")
        eventually(lambda: adapter.notes.asked)
    assert "hello" in fake.feed.unconfirmed[-1][1]
    with running(fake, **way) as adapter:
        adapter.notes.submitted(post)
        eventually(lambda: not fake.feed.unconfirmed, "the confirmation")


def test_a_malformed_update_costs_only_itself(fake, running, way, caplog):
    with running(fake, **way) as adapter:
        club = adapter.community()
        for fields in (
            {"text": 5},
            {"chat": None},
            {"from": {"id": "x"}, "text": "a secret"},
            {"photo": [{}]},
        ):
            club.owner.post(club.general, {"text": "hi"}, checked=False)
            fake.feed.send(
                "message", club.general.envelope() | {"from": club.owner.user} | fields, checked=False
            )
        fake.feed.send("callback_query", "nonsense", checked=False)
        assert adapter.notes.submitted(club.owner.say("half a pair \ud83d")).parts[0].text == "half a pair ?"
    assert len(adapter.notes.messages) == 5
    assert caplog.text.count("unreadable") == 5 and "a secret" not in caplog.text


def test_ids_may_start_again_lower_after_a_quiet_spell(fake, running):
    with running(fake) as adapter:
        club = adapter.community()
        eventually(lambda: not fake.feed.unconfirmed)
        polls = fake.requests["getUpdates"]
        eventually(lambda: fake.feed.interrupt() or fake.requests["getUpdates"] > polls)
        fake.feed.last_id = 5
        adapter.notes.submitted(club.owner.say("hello"))


def test_a_rival_poller_is_named_once_and_outlasted(fake, running, caplog):
    with running(fake) as adapter:
        club = adapter.community()
        fake.fail("getUpdates", 409, times=2)
        fake.feed.interrupt(RefusalError(409, "terminated by other getUpdates request"))
        adapter.settle(club)
        adapter.settle(club)
    assert caplog.text.count("Another program is reading") == 1


def test_an_outage_at_the_start_is_waited_out(fake, running):
    fake.fail("any", 502, times=2)
    with running(fake) as adapter:
        adapter.settle(adapter.community())


def test_polling_removes_a_webhook_and_keeps_its_updates(fake, running, webhook):
    with running(fake, **webhook) as adapter:
        club = adapter.community()
    post = club.owner.say("meanwhile")
    with running(fake) as adapter:
        adapter.notes.submitted(post)
    assert fake.feed.webhook is None


@pytest.mark.parametrize("secret", [None, "chosen-by-the-operator"])
def test_the_webhook_takes_nothing_without_its_secret(fake, running, webhook, secret):
    with running(fake, **webhook, telegram_webhook_secret=secret) as adapter:
        club, given = adapter.community(), fake.feed.webhook["secret_token"]
        assert given == (secret or given) and fake.token not in given
        update = {
            "update_id": 1,
            "message": club.general.envelope() | {"from": club.owner.user, "text": "hi"},
        }

        def status(offered, **body):
            headers = {"X-Telegram-Bot-Api-Secret-Token": offered} if offered else {}
            return httpx.post(fake.feed.webhook["url"], headers=headers, trust_env=False, **body).status_code

        assert [status(offered, json=update) for offered in (None, "wrong")] == [403, 403]
        assert status(given, content=b"{") == 400
        assert adapter.notes.messages == []
        assert status(given, json=update) == 200
        assert len(adapter.notes.messages) == 1


def test_a_taken_port_is_named(fake, running, webhook):
    port = int(webhook["telegram_webhook_listen"].split(":")[1])
    taken = socket.create_server(("127.0.0.1", port))
    with taken, pytest.raises(UpstanderError, match="cannot listen"), running(fake, **webhook):
        pass


def test_moderators_hear_of_an_absence_longer_than_telegram_keeps_updates(fake, running):
    notes = Notes()
    for hours, expected in ((20, 0), (30, 1)):
        notes.memory["telegram:last read"] = str(time.time() - hours * 3600)
        with running(fake, notes) as adapter:
            club = adapter.community()
            for _ in range(3):
                adapter.settle(club)
        assert notes.news.count(("missed", club.id)) == expected


def test_a_wrong_token_stops_the_adapter_and_is_not_repeated(fake, running):
    with (
        pytest.raises(UpstanderError, match="BotFather") as raised,
        running(fake, telegram_token="1:mistyped"),
    ):
        pass
    assert "1:mistyped" not in "".join(traceback.format_exception(raised.value)[-2:])
    assert raised.value.__suppress_context__


def test_no_token_or_words_reach_a_log_or_an_error(fake, running, caplog):
    caplog.set_level(logging.DEBUG)
    with running(fake) as adapter:
        club = adapter.community()
        message = adapter.notes.submitted(club.owner.say("private words", images=[b"picture"]))
        adapter.download(message.attachments[0], 100)
        fake.fail("post", 500)
        with pytest.raises(TryLaterError) as raised:
            adapter.post(club.id, say("private words"), "nonce")
    written = caplog.text + "".join(traceback.format_exception_only(raised.value)) + repr(message)
    assert "Connected to Telegram" in written
    assert fake.token.partition(":")[2] not in written and "private words" not in caplog.text
