from contextlib import closing

import pytest

from tests.fakes.bot_process import BotProcess
from tests.fakes.platforms import PLATFORMS, fake_for
from upstander.config.settings import Settings
from upstander.domain.message import Chat
from upstander.storage.database import Database


def enrol(home, platform, community, mod_channel="", left_at=None):
    with closing(Database.open(Settings(home=home))) as database, database.writing() as store:
        enrolled = store.communities.get_or_create(Chat(community.id, community.name, platform))
        store.communities.update(enrolled.id, mod_channel=mod_channel, left_at=left_at)


def faults(bot):
    """What the doctor finds wrong, by subject."""
    done = bot.cli("doctor")
    lines = [line.removeprefix("WRONG ") for line in done.stdout.splitlines() if line.startswith("WRONG ")]
    assert (done.returncode, done.stderr) == (1 if lines else 0, "")
    assert not any(fake.token in done.stdout for fake in bot.fakes)
    return dict(line.split(": ", 1) for line in lines)


def test_a_sound_installation_has_no_faults(tmp_path):
    with fake_for("discord") as discord, fake_for("telegram") as telegram:
        enrol(tmp_path, "discord", discord.community("Chess club"), mod_channel="1")
        enrol(tmp_path, "telegram", telegram.community("Choir"), mod_channel="2")

        assert faults(BotProcess(tmp_path, discord, telegram)) == {}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_missing_rights_and_a_missing_place_for_cards_are_named(tmp_path, platform):
    with fake_for(platform) as fake:
        club = fake.community("Chess club")
        club.allow(remove=False)
        enrol(tmp_path, platform, club)
        enrol(tmp_path, platform, fake.community("Long gone"), left_at=1.0)

        rights, cards = faults(BotProcess(tmp_path, fake, images=False)).items()

    assert "Chess club" in rights[0]
    assert "messages" in rights[1].lower()
    assert cards == ("Cards of Chess club", "They have nowhere to go. An admin there must run /setup.")


def test_one_fault_does_not_hide_another(tmp_path):
    with fake_for("discord") as discord, fake_for("telegram") as telegram:
        enrol(tmp_path, "discord", discord.community("Chess club"), mod_channel="1")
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
