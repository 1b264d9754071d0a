from contextlib import closing

import pytest

from tests.fakes.bot_process import BotProcess
from tests.fakes.platforms import PLATFORMS, stage_for
from upstander.config.settings import Settings
from upstander.domain.message import Chat
from upstander.storage.database import Database


def enrol(home, platform, community, desk="", left_at=None):
    with closing(Database.open(Settings(home=home))) as database, database.writing() as store:
        enrolled = store.communities.enrol(Chat(community.id, community.name, platform))
        store.communities.update(enrolled.id, desk=desk, left_at=left_at)


def faults(bot):
    """What the doctor finds wrong, by subject."""
    done = bot.cli("doctor")
    lines = [line.removeprefix("WRONG ") for line in done.stdout.splitlines() if line.startswith("WRONG ")]
    assert (done.returncode, done.stderr) == (1 if lines else 0, "")
    assert not any(stage.token in done.stdout for stage in bot.stages)
    return dict(line.split(": ", 1) for line in lines)


def test_a_sound_installation_has_no_faults(tmp_path):
    with stage_for("discord") as discord, stage_for("telegram") as telegram:
        enrol(tmp_path, "discord", discord.community("Chess club"), desk="1")
        enrol(tmp_path, "telegram", telegram.community("Choir"), desk="2")

        assert faults(BotProcess(tmp_path, discord, telegram)) == {}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_missing_rights_and_a_missing_place_for_cards_are_named(tmp_path, platform):
    with stage_for(platform) as stage:
        club = stage.community("Chess club")
        club.allow(remove=False)
        enrol(tmp_path, platform, club)
        enrol(tmp_path, platform, stage.community("Long gone"), left_at=1.0)

        rights, cards = faults(BotProcess(tmp_path, stage, images=False)).items()

    assert "Chess club" in rights[0]
    assert "messages" in rights[1].lower()
    assert cards == ("Cards of Chess club", "They have nowhere to go. An admin there must run /setup.")


def test_one_fault_does_not_hide_another(tmp_path):
    with stage_for("discord") as discord, stage_for("telegram") as telegram:
        enrol(tmp_path, "discord", discord.community("Chess club"), desk="1")
        (tmp_path / "secret.key").unlink()
        discord.gateway.privileged = 0
        wrong = {
            "telegram_token": "1:wrong",
            "model": tmp_path / "absent",
            "image_model": tmp_path / "absent",
        }

        found = faults(BotProcess(tmp_path, discord, telegram, **wrong))

    assert list(found) == [
        "Key",
        "Text model",
        "Image model",
        "Discord Message Content Intent",
        "Telegram token",
    ]
    assert not (tmp_path / "secret.key").exists()


def test_a_damaged_database_and_a_missing_token_are_named(tmp_path):
    (tmp_path / "upstander.db").write_text("This is not a database." * 100)

    found = faults(BotProcess(tmp_path, images=False))

    assert "not a database" in found["Database"]
    assert "upstander init" in found["Token"]


def test_a_key_that_others_can_read_is_a_fault(tmp_path):
    Database.open(Settings(home=tmp_path)).close()
    (tmp_path / "secret.key").chmod(0o644)

    assert "chmod 600" in faults(BotProcess(tmp_path, images=False))["Key"]
