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
    """A bot whose database is away until `storing` is set."""

    storing = asked = False

    async def receive(self, messages):
        self.asked = True
        while not self.storing:
            await asyncio.sleep(0.01)
        await super().receive(messages)


def test_an_update_is_confirmed_only_once_stored(stage, running, way):
    with running(stage, Stalled(), **way) as adapter:
        post = adapter.community().owner.say("hello")
        eventually(lambda: adapter.notes.asked)
    assert "hello" in stage.feed.unconfirmed[-1][1]
    with running(stage, **way) as adapter:
        adapter.notes.heard(post)
        eventually(lambda: not stage.feed.unconfirmed, "the confirmation")


def test_a_malformed_update_costs_only_itself(stage, running, way, caplog):
    with running(stage, **way) as adapter:
        club = adapter.community()
        for fields in (
            {"text": 5},
            {"chat": None},
            {"from": {"id": "x"}, "text": "a secret"},
            {"photo": [{}]},
        ):
            club.owner.post(club.general, {"text": "hi"}, checked=False)
            stage.feed.send(
                "message", club.general.envelope() | {"from": club.owner.user} | fields, checked=False
            )
        stage.feed.send("callback_query", "nonsense", checked=False)
        assert adapter.notes.heard(club.owner.say("half a pair \ud83d")).parts[0].text == "half a pair ?"
    assert len(adapter.notes.messages) == 5
    assert caplog.text.count("unreadable") == 5 and "a secret" not in caplog.text


def test_ids_may_start_again_lower_after_a_quiet_spell(stage, running):
    with running(stage) as adapter:
        club = adapter.community()
        eventually(lambda: not stage.feed.unconfirmed)
        polls = stage.requests["getUpdates"]
        eventually(lambda: stage.feed.interrupt() or stage.requests["getUpdates"] > polls)
        stage.feed.last_id = 5
        adapter.notes.heard(club.owner.say("hello"))


def test_a_rival_poller_is_named_once_and_outlasted(stage, running, caplog):
    with running(stage) as adapter:
        club = adapter.community()
        stage.fail("getUpdates", 409, times=2)
        stage.feed.interrupt(RefusalError(409, "terminated by other getUpdates request"))
        adapter.settle(club)
        adapter.settle(club)
    assert caplog.text.count("Another program is reading") == 1


def test_an_outage_at_the_start_is_waited_out(stage, running):
    stage.fail("any", 502, times=2)
    with running(stage) as adapter:
        adapter.settle(adapter.community())


def test_polling_removes_a_webhook_and_keeps_its_updates(stage, running, webhook):
    with running(stage, **webhook) as adapter:
        club = adapter.community()
    post = club.owner.say("meanwhile")
    with running(stage) as adapter:
        adapter.notes.heard(post)
    assert stage.feed.webhook is None


@pytest.mark.parametrize("secret", [None, "chosen-by-the-operator"])
def test_the_webhook_takes_nothing_without_its_secret(stage, running, webhook, secret):
    with running(stage, **webhook, telegram_webhook_secret=secret) as adapter:
        club, given = adapter.community(), stage.feed.webhook["secret_token"]
        assert given == (secret or given) and stage.token not in given
        update = {
            "update_id": 1,
            "message": club.general.envelope() | {"from": club.owner.user, "text": "hi"},
        }

        def status(offered, **body):
            headers = {"X-Telegram-Bot-Api-Secret-Token": offered} if offered else {}
            return httpx.post(stage.feed.webhook["url"], headers=headers, trust_env=False, **body).status_code

        assert [status(offered, json=update) for offered in (None, "wrong")] == [403, 403]
        assert status(given, content=b"{") == 400
        assert adapter.notes.messages == []
        assert status(given, json=update) == 200
        assert len(adapter.notes.messages) == 1


def test_a_taken_port_is_named(stage, running, webhook):
    port = int(webhook["telegram_webhook_listen"].split(":")[1])
    taken = socket.create_server(("127.0.0.1", port))
    with taken, pytest.raises(UpstanderError, match="cannot listen"), running(stage, **webhook):
        pass


def test_moderators_hear_of_an_absence_longer_than_telegram_keeps_updates(stage, running):
    notes = Notes()
    for hours, expected in ((20, 0), (30, 1)):
        notes.memory["telegram:last read"] = str(time.time() - hours * 3600)
        with running(stage, notes) as adapter:
            club = adapter.community()
            for _ in range(3):
                adapter.settle(club)
        assert notes.news.count(("missed", club.id)) == expected


def test_a_wrong_token_stops_the_adapter_and_is_not_repeated(stage, running):
    with (
        pytest.raises(UpstanderError, match="BotFather") as raised,
        running(stage, telegram_token="1:mistyped"),
    ):
        pass
    assert "1:mistyped" not in "".join(traceback.format_exception(raised.value)[-2:])
    assert raised.value.__suppress_context__


def test_no_token_or_words_reach_a_log_or_an_error(stage, running, caplog):
    caplog.set_level(logging.DEBUG)
    with running(stage) as adapter:
        club = adapter.community()
        message = adapter.notes.heard(club.owner.say("private words", images=[b"picture"]))
        adapter.download(message.attachments[0], 100)
        stage.fail("post", 500)
        with pytest.raises(TryLaterError) as raised:
            adapter.post(club.id, say("private words"), "nonce")
    written = caplog.text + "".join(traceback.format_exception_only(raised.value)) + repr(message)
    assert "Connected to Telegram" in written
    assert stage.token.partition(":")[2] not in written and "private words" not in caplog.text
