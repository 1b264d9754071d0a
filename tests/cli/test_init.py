import tomllib

import pytest

from tests.fakes.bot_process import BotProcess
from tests.fakes.platforms import fake_for


@pytest.fixture(scope="module")
def discord():
    with fake_for("discord") as fake:
        yield fake


@pytest.fixture(scope="module")
def telegram():
    with fake_for("telegram") as fake:
        yield fake


@pytest.fixture
def init(tmp_path, discord, telegram):
    """Run `upstander init` with no token set, typing each answer in turn."""

    def run(*answers, **settings):
        bot = BotProcess(
            tmp_path, discord, telegram, **{"discord_token": "", "telegram_token": ""} | settings
        )
        return bot.cli("init", typed="".join(f"{answer}\n" for answer in answers))

    return run


@pytest.fixture
def file(tmp_path):
    return tmp_path / "upstander.toml"


def test_tokens_are_checked_and_kept_from_other_users(init, discord, telegram, file):
    done = init("a-wrong-one", f' "{discord.token}" ', "not a token", telegram.token, "Content", "scores")

    assert done.returncode == 0
    assert tomllib.loads(file.read_text()) == {
        "discord_token": discord.token,
        "telegram_token": telegram.token,
        "train_on_content": ["discord"],
    }
    assert file.stat().st_mode & 0o777 == 0o600
    assert "Discord refused the bot's token" in done.stdout
    assert "That is no token" in done.stdout
    assert (
        f"client_id={discord.bot.id}&scope=bot+applications.commands&permissions=1374524009476" in done.stdout
    )
    assert "https://t.me/" in done.stdout
    assert not any(token in done.stdout + done.stderr for token in (discord.token, telegram.token))


def test_the_level_of_learning_is_explained_and_has_no_default(init, discord, file):
    done = init(discord.token, "", "", "yes")

    assert "without Discord's permission" in done.stdout
    assert "Type scores or content" in done.stdout
    assert done.returncode == 1
    assert not file.exists()


def test_with_no_token_nothing_is_written_and_the_demo_is_offered(init, file):
    done = init("", "")

    assert (done.returncode, file.exists()) == (1, False)
    assert "upstander demo" in done.stderr


def test_a_second_run_keeps_what_was_set_and_names_a_variable_that_overrides(init, discord, telegram, file):
    file.write_text("# Ours\nevidence_days = 7\n")

    done = init(
        "", telegram.token, "scores", "scores", discord_token=discord.token, train_on_content="discord"
    )

    assert file.read_text().startswith("# Ours\nevidence_days = 7\n")
    assert discord.token not in file.read_text()
    assert "UPSTANDER_TRAIN_ON_CONTENT" in done.stdout
