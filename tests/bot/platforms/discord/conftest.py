import pytest

from tests.fakes import events
from tests.fakes.platforms import fake_for
from upstander.bot.platforms.discord.adapter import DiscordPlatform


def _running(fake, notes=None, **changes):
    return events.attached(fake, DiscordPlatform(events.settings_for(fake, **changes)), notes)


@pytest.fixture
def settings_for():
    return events.settings_for


@pytest.fixture
def running():
    return _running


@pytest.fixture
def fake():
    with fake_for("discord") as fake:
        yield fake


@pytest.fixture(scope="module")
def adapter():
    with fake_for("discord") as fake, _running(fake, discord_members_intent=True) as adapter:
        yield adapter
        assert fake.forbidden.count("post_message") == len(fake.forbidden), (
            "only closed DMs are unforeseeable"
        )


@pytest.fixture
def club(adapter):
    return adapter.community()
