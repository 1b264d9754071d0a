"""One `upstander run` for each platform serves all the stories. Each story has a community of its own."""

from contextlib import ExitStack
from functools import cache

import pytest

from tests.fakes.bot_process import BotProcess
from tests.fakes.platforms import PLATFORMS, fake_for
from tests.stories.club import Club


def pytest_generate_tests(metafunc):
    """A module that sets `PLATFORMS` runs only on those."""
    if "fake" in metafunc.fixturenames:
        platforms = getattr(metafunc.module, "PLATFORMS", PLATFORMS)
        metafunc.parametrize("fake", platforms, indirect=True)


@pytest.fixture(scope="session")
def running_on(tmp_path_factory):
    """Starts a platform's fake and bot when they are first needed, and keeps them to the end."""

    @cache
    def start(platform):
        fake = running.enter_context(fake_for(platform))
        bot = BotProcess(tmp_path_factory.mktemp(platform), fake, train_on_content=platform)
        running.enter_context(bot).lobby = fake.community("Lobby")
        return bot

    with ExitStack() as running:
        yield start


@pytest.fixture
def fake(request, running_on):
    return running_on(request.param).fakes[0]


@pytest.fixture
def bot(running_on, fake):
    """No story may make it log an error, or break the platform's rules."""
    running_bot = running_on(fake.platform)
    logged = len(running_bot.log)
    yield running_bot
    log, violations = running_bot.log[logged:], fake.violations[:]
    fake.violations.clear()
    assert not violations
    assert "ERROR" not in log, log


@pytest.fixture
def found(bot):
    """Found a community, which the bot joins."""
    return lambda name="Chess club", **options: Club(bot, bot.lobby, name, **options)


@pytest.fixture
def club(found):
    """A community that has a place for cards, in review mode."""
    return found().set_up()


@pytest.fixture
def moderator(club):
    return club.moderator


@pytest.fixture
def sam(club):
    return club.member("Sam")


@pytest.fixture
def kim(club):
    return club.member("Kim")
