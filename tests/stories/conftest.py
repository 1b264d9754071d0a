"""One `upstander run` for each platform serves all the stories. Each story has a community of its own."""

import pytest

from tests.stand_ins.bot_process import BotProcess
from tests.stand_ins.stages import PLATFORMS, stage_for
from tests.stories.club import Club


def pytest_generate_tests(metafunc):
    """A module that sets `PLATFORMS` runs only on those."""
    if "stage" in metafunc.fixturenames:
        platforms = getattr(metafunc.module, "PLATFORMS", PLATFORMS)
        metafunc.parametrize("stage", platforms, indirect=True, scope="session")


@pytest.fixture(scope="session")
def stage(request):
    with stage_for(request.param) as stage:
        yield stage


@pytest.fixture(scope="session")
def running_bot(stage, tmp_path_factory):
    with BotProcess(
        tmp_path_factory.mktemp(stage.platform), stage, train_on_content="discord,telegram"
    ) as bot:
        bot.lobby = stage.community("Lobby")
        yield bot


@pytest.fixture
def bot(running_bot, stage):
    """No story may make it log an error, or break the platform's rules."""
    logged = len(running_bot.log)
    yield running_bot
    log, violations = running_bot.log[logged:], stage.violations[:]
    stage.violations.clear()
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
