import pytest

from tests.fakes.bot_process import BotProcess
from tests.fakes.platforms import PLATFORMS, fake_for


def test_with_no_token_it_says_what_to_do(tmp_path):
    done = BotProcess(tmp_path).cli("run")

    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "upstander init" in line and "upstander demo" in line


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_wrong_token_stops_it_with_the_remedy_and_no_traceback(tmp_path, platform):
    with fake_for(platform) as fake:
        done = BotProcess(tmp_path, fake, **{f"{platform}_token": "12345:wrong-token"}).cli("run")

    assert done.returncode == 1
    assert "refused the bot's token" in done.stderr.splitlines()[-1]
    assert "wrong-token" not in done.stderr and "File " not in done.stderr
