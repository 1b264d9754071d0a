import asyncio
import time

import pytest

from tests.fakes.events import settings_for
from upstander.bot.platforms.telegram.doctor import diagnose, invite_link
from upstander.domain.message import Chat
from upstander.errors import UpstanderError


def faults(stage, *groups, **changes):
    chats = [Chat(group.id, group.name, "telegram") for group in groups]
    found = asyncio.run(diagnose(settings_for(stage, **changes), chats))
    return {each.subject: each.detail for each in found if not each.healthy}


def test_the_invitation_asks_for_two_rights(stage):
    link = asyncio.run(invite_link(settings_for(stage)))
    assert link == "https://t.me/upstander_test_bot?startgroup=true&admin=delete_messages+restrict_members"


def test_a_wrong_token_is_named(stage):
    assert "BotFather" in faults(stage, telegram_token="1:wrong")["Telegram token"]
    with pytest.raises(UpstanderError, match="refused the bot's token"):
        asyncio.run(invite_link(settings_for(stage, telegram_token="1:wrong")))


def test_each_group_is_checked_and_no_update_is_taken(stage):
    sound, weak, demoted, gone = map(stage.community, ("Sound", "Weak", "Demoted", "Gone"))
    weak.allow(remove=False)
    demoted.add_bot("member")
    gone.kick_bot()
    found = faults(stage, sound, weak, demoted, gone, stage.community("Basic", basic=True))
    expected = {"Weak": "Delete messages", "Demoted": "not an admin", "Gone": "not in", "Basic": "supergroup"}
    assert len(found) == len(expected)
    assert all(words in found[f"Telegram group {name}"] for name, words in expected.items())
    assert stage.requests["getUpdates"] == 0


def test_a_webhook_that_is_unwanted_or_failing_is_named(stage):
    url = stage.server.url
    stage.community("Waiting")
    stage.joins_groups, stage.feed.webhook = False, {"url": url}
    assert "/setjoingroups" in faults(stage)["Telegram groups"]
    assert "will remove" in faults(stage)["Telegram updates"]
    assert "Telegram updates" not in faults(stage, telegram_webhook_url=url)
    stage.webhook_error = {"last_error_date": int(time.time()), "last_error_message": "Connection refused"}
    assert "Connection refused" in faults(stage, telegram_webhook_url=url)["Telegram updates"]
