import os
import stat
from pathlib import Path

import pytest
from pydantic import SecretStr

from upstander.config.settings import Settings, SettingsError, load_settings, save_settings

SECRET = "hunter2hunter2"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("UPSTANDER_"):
            monkeypatch.delenv(name)
    for folder in ("home", "work"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("UPSTANDER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def refusal():
    with pytest.raises(SettingsError) as caught:
        load_settings()
    message = str(caught.value)
    assert "\n" not in message
    assert SECRET not in message
    return message


def test_all_state_lives_in_the_home_folder(home):
    settings = load_settings()
    assert settings.database == f"sqlite:///{home}/upstander.db"
    assert (settings.data_dir, settings.key_file.parent, settings.config_file.parent) == (home, home, home)
    assert settings.train_on_content == set()
    assert settings.monitor_address == ("127.0.0.1", 9464)


def test_without_a_home_the_key_is_kept_apart_from_the_database(monkeypatch):
    monkeypatch.delenv("UPSTANDER_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(Path.cwd() / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path.cwd() / "config"))
    settings = load_settings()
    assert settings.data_dir == Path.cwd() / "data/upstander"
    assert settings.key_file == Path.cwd() / "config/upstander/secret.key"


def test_the_environment_beats_dotenv_which_beats_the_file(home, monkeypatch):
    (home / "upstander.toml").write_text("verdict_days = 1\nevidence_days = 1\nlabel_days = 1")
    Path(".env").write_text("UPSTANDER_VERDICT_DAYS=2\nUPSTANDER_EVIDENCE_DAYS=2")
    monkeypatch.setenv("UPSTANDER_VERDICT_DAYS", "3")
    settings = load_settings()
    assert (settings.verdict_days, settings.evidence_days, settings.label_days) == (3, 2, 1)


def test_a_file_in_the_working_folder_takes_the_place_of_the_one_at_home(home):
    (home / "upstander.toml").write_text("verdict_days = 1")
    Path("upstander.toml").write_text("label_days = 2")
    settings = load_settings()
    assert (settings.verdict_days, settings.label_days) == (30, 2)
    assert settings.config_file == Path.cwd() / "upstander.toml"


def test_dotenv_can_name_the_home_and_paths_are_relative_to_their_file(home, monkeypatch):
    monkeypatch.delenv("UPSTANDER_HOME")
    Path(".env").write_text(f"UPSTANDER_HOME={home}")
    (home / "upstander.toml").write_text('model = "mine"')
    assert load_settings().model == home / "mine"


def test_a_tilde_is_the_users_folder_if_there_is_such_a_user(monkeypatch):
    monkeypatch.setenv("UPSTANDER_MODEL", "~/model")
    monkeypatch.setenv("UPSTANDER_HOME", "~state")
    settings = load_settings()
    assert (settings.model, settings.home) == (Path.home() / "model", Path.cwd() / "~state")


def test_files_saved_on_windows_read_the_same(home):
    (home / "upstander.toml").write_bytes(
        b'\xef\xbb\xbfUPSTANDER_DISCORD_TOKEN = " abc "\r\nImages = false\r\n'
    )
    Path(".env").write_bytes(b"\xef\xbb\xbfUPSTANDER_TELEGRAM_TOKEN=1:x\r\nupstander_log_level=debug\r\n")
    settings = load_settings()
    assert settings.discord_token.get_secret_value() == "abc"
    assert settings.telegram_token.get_secret_value() == "1:x"
    assert (settings.images, settings.log_level) == (False, "DEBUG")


def test_empty_values_count_as_unset(home, monkeypatch):
    (home / "upstander.toml").write_text('label_days = 7\ntelegram_token = ""')
    Path(".env").write_text("UPSTANDER_LABEL_DAYS=")
    monkeypatch.setenv("UPSTANDER_DISCORD_TOKEN", "  ")
    settings = load_settings()
    assert (settings.label_days, settings.discord_token, settings.telegram_token) == (7, None, None)


def test_a_host_bots_dotenv_is_left_alone(caplog):
    Path(".env").write_text("MODEL=big\nnot even a setting\nUPSTANDER_VERSION=3\nUPSTANDER_IMAGES=no\n")
    settings = load_settings()
    assert (settings.model, settings.images) == (None, False)
    assert not caplog.records


def test_a_virtual_environment_named_dotenv_is_no_settings_file():
    Path(".env").mkdir()
    assert load_settings().images


@pytest.mark.parametrize(
    ("typed", "platforms"),
    [("Discord, telegram", {"discord", "telegram"}), ('["discord"]', {"discord"}), ("none", set())],
)
def test_lists_are_typed_with_commas(home, monkeypatch, typed, platforms):
    (home / "upstander.toml").write_text('train_on_content = ["telegram"]')
    monkeypatch.setenv("UPSTANDER_TRAIN_ON_CONTENT", typed)
    monkeypatch.setenv("UPSTANDER_DISCORD_SHARD_COUNT", "4")
    monkeypatch.setenv("UPSTANDER_DISCORD_SHARD_IDS", "0,3")
    settings = load_settings()
    assert (settings.train_on_content, settings.discord_shard_ids) == (platforms, (0, 3))


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("DISCORD_TOKEN", f"Bot {SECRET}", "no spaces"),
        ("TELEGRAM_WEBHOOK_SECRET", f"{SECRET}!", "A-Z"),
        ("TELEGRAM_API_URL", f"http://host:{SECRET}", "http://"),
        ("DISCORD_GATEWAY_URL", "https://host", "wss://"),
        ("VERDICT_DAYS", SECRET, "integer"),
        ("LABEL_DAYS", "0", "1"),
        ("TRAIN_ON_CONTENT", "slack", "'discord' or 'telegram'"),
        ("MONITOR_LISTEN", "9464", "a host and a port"),
        ("DISCORD_SHARD_IDS", "0", "discord_shard_count"),
        ("DISCORD_TOKN", SECRET, "Did you mean UPSTANDER_DISCORD_TOKEN?"),
    ],
)
def test_a_bad_variable_is_named_with_the_cause(monkeypatch, name, value, cause):
    monkeypatch.setenv(f"UPSTANDER_{name}", value)
    message = refusal()
    assert f"UPSTANDER_{name} in the environment" in message
    assert cause in message


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("upstander.toml", f'discord_tokn = "{SECRET}"', "Did you mean discord_token?"),
        ("upstander.toml", f"\ndiscord_token = {SECRET}", "line 2"),
        ("upstander.toml", f'[discord]\ntoken = "{SECRET}"', "no sections"),
        ("upstander.toml", "verdict_days = true", "verdict_days in"),
        ("upstander.toml", "images = true\nIMAGES = false", "set twice"),
        ("upstander.toml", "\n# caf\xe9", "line 2: this is not UTF-8"),
        (".env", f'A=1\n\nUPSTANDER_DISCORD_TOKEN="{SECRET}\n', "line 3"),
        (".env", f"UPSTANDER_DISCORD_TOKEN:{SECRET}\n", "line 1"),
        (".env", "UPSTANDER_IMAGES=perhaps", "UPSTANDER_IMAGES in"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(file, content, cause):
    Path(file).write_text(content, encoding="latin-1")
    message = refusal()
    assert str(Path.cwd() / file) in message
    assert cause in message


def test_printing_the_settings_shows_no_secret():
    url = f"https://me:{SECRET}@host/"
    names = ("discord_token", "telegram_token", "secret_key", "telegram_webhook_secret")
    settings = Settings(database_url=url, nats_url=url, discord_api_url=url, **dict.fromkeys(names, SECRET))
    assert SECRET not in f"{settings} {settings!r}"


def test_every_setting_is_described():
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []


def test_saving_keeps_the_rest_and_hides_the_file_from_others(home):
    file = home / "upstander.toml"
    file.write_text('# mine\nlabel_days = 9\nDISCORD_TOKEN = "old"\nimages = false\n')
    save_settings(file, {"discord_token": SecretStr('n"w'), "train_on_content": {"discord"}, "images": None})
    settings = load_settings()
    assert settings.discord_token.get_secret_value() == 'n"w'
    assert (settings.label_days, settings.train_on_content, settings.images) == (9, {"discord"}, True)
    assert file.read_text().startswith("# mine\n")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert list(home.iterdir()) == [file]


def test_saving_never_overwrites_a_file_it_cannot_read(home):
    file = home / "upstander.toml"
    file.write_text("label_days = = 9")
    with pytest.raises(SettingsError):
        save_settings(file, {"images": False})
    assert file.read_text() == "label_days = = 9"
