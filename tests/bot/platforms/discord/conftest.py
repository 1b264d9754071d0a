import pytest

from tests.fakes import events
from tests.fakes.platforms import stage_for
from upstander.bot.platforms.discord.adapter import DiscordPlatform


def _running(stage, notes=None, **changes):
    return events.attached(stage, DiscordPlatform(events.settings_for(stage, **changes)), notes)


@pytest.fixture
def settings_for():
    return events.settings_for


@pytest.fixture
def running():
    return _running


@pytest.fixture
def stage():
    with stage_for("discord") as stage:
        yield stage


@pytest.fixture(scope="module")
def adapter():
    with stage_for("discord") as stage, _running(stage, discord_members_intent=True) as adapter:
        yield adapter
        assert stage.forbidden.count("post_message") == len(stage.forbidden), (
            "only closed DMs are unforeseeable"
        )


@pytest.fixture
def club(adapter):
    return adapter.community()
