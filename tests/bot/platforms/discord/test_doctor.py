import asyncio

import pytest

from upstander.bot.platforms.discord.doctor import diagnose, invite_link
from upstander.domain.message import Chat
from upstander.errors import UpstanderError


def test_the_invitation_asks_for_the_least_permissions(fake, settings_for):
    link = asyncio.run(invite_link(settings_for(fake)))

    assert f"client_id={fake.bot.id}" in link
    assert link.endswith("scope=bot+applications.commands&permissions=1374524009476")


def test_a_wrong_token_is_named_and_not_repeated(fake, settings_for):
    settings = settings_for(fake, discord_token="a-wrong-one")

    with pytest.raises(UpstanderError, match="refused the bot's token"):
        asyncio.run(invite_link(settings))
    [found] = asyncio.run(diagnose(settings, []))

    assert not found.healthy
    assert "a-wrong-one" not in found.detail


def test_intents_and_servers_are_checked_without_starting_a_session(fake, settings_for):
    sound, lacking, left = map(fake.community, ("Sound", "Lacking", "Left"))
    lacking.allow(remove=False)
    left.kick_bot()
    fake.gateway.privileged = 0
    chats = [Chat(each.id, each.name) for each in (sound, lacking, left)]

    found = asyncio.run(diagnose(settings_for(fake, discord_members_intent=True), chats))

    assert [each.healthy for each in found] == [True, False, False, True, False, False]
    assert "Switch on Message Content Intent" in found[1].detail
    assert "Manage Messages" in found[4].detail
    assert "Invite it again" in found[5].detail
    assert fake.gateway.identified == 0
