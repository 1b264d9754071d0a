import asyncio
import time

import pytest

from tests.fakes.events import settings_for
from upstander.bot.platforms.telegram.doctor import diagnose, invite_link
from upstander.domain.message import Chat
from upstander.errors import UpstanderError


def faults(fake, *groups, **changes):
    chats = [Chat(group.id, group.name, "telegram") for group in groups]
    found = asyncio.run(diagnose(settings_for(fake, **changes), chats))
    return {each.subject: each.detail for each in found if not each.healthy}


def test_the_invitation_asks_for_two_rights(fake):
    link = asyncio.run(invite_link(settings_for(fake)))
    assert link == "https://t.me/upstander_test_bot?startgroup=true&admin=delete_messages+restrict_members"


def test_a_wrong_token_is_named(fake):
    assert "BotFather" in faults(fake, telegram_token="1:wrong")["Telegram token"]
    with pytest.raises(UpstanderError, match="refused the bot's token"):
        asyncio.run(invite_link(settings_for(fake, telegram_token="1:wrong")))


def test_each_group_is_checked_and_no_update_is_taken(fake):
    sound, weak, demoted, gone = map(fake.community, ("Sound", "Weak", "Demoted", "Gone"))
    weak.allow(remove=False)
    demoted.add_bot("member")
    gone.kick_bot()
    found = faults(fake, sound, weak, demoted, gone, fake.community("Basic", basic=True))
    expected = {"Weak": "Delete messages", "Demoted": "not an admin", "Gone": "not in", "Basic": "supergroup"}
    assert len(found) == len(expected)
    assert all(words in found[f"Telegram group {name}"] for name, words in expected.items())
    assert fake.requests["getUpdates"] == 0


def test_a_webhook_that_is_unwanted_or_failing_is_named(fake):
    url = fake.server.url
    fake.community("Waiting")
    fake.joins_groups, fake.feed.webhook = False, {"url": url}
    assert "/setjoingroups" in faults(fake)["Telegram groups"]
    assert "will remove" in faults(fake)["Telegram updates"]
    assert "Telegram updates" not in faults(fake, telegram_webhook_url=url)
    fake.webhook_error = {"last_error_date": int(time.time()), "last_error_message": "Connection refused"}
    assert "Connection refused" in faults(fake, telegram_webhook_url=url)["Telegram updates"]
