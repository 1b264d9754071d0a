"""The operator's settings. The reference in the manual is generated from the descriptions here."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, ValidationInfo, field_validator

from upstander.config import sources, values
from upstander.config.atomic import replacing
from upstander.config.sources import SettingsError, Written

__all__ = ["Settings", "SettingsError", "load_settings", "save_settings"]

FILE_NAME = "upstander.toml"
_PATH_SETTINGS = ("home", "model", "image_model")


class Settings(BaseModel):
    """The settings in force. `load_settings` reads them from the environment and the files."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    home: values.Place | None = Field(
        None,
        description="One folder for the settings, key and database, in place of the system's usual ones.",
    )
    discord_token: values.Token | None = Field(None, description="The Discord bot's token.")
    telegram_token: values.Token | None = Field(None, description="The Telegram bot's token, from BotFather.")
    secret_key: SecretStr | None = Field(
        None, description="The key that encrypts stored content. If unset, a key file is made on first run."
    )
    database_url: str | None = Field(
        None,
        repr=False,
        description="A SQLite or PostgreSQL URL. If unset, the file upstander.db in the data folder.",
    )

    train_on_content: values.Names = Field(
        frozenset(),
        description="The platforms (discord, telegram, or none) on which the text and images of judged "
        "messages are kept and learned from. Elsewhere only their scores are.",
    )
    images: bool = Field(True, description="Whether pictures are judged as well as text.")
    model: values.Place | None = Field(
        None, description="A text model's folder, in place of the shipped one."
    )
    image_model: values.Place | None = Field(
        None, description="An image model's folder, in place of the shipped one."
    )

    verdict_days: values.Count = Field(30, description="Days until verdicts are reduced to daily totals.")
    evidence_days: values.Count = Field(30, description="Days that a case's evidence is kept.")
    label_days: values.Count = Field(365, description="Days that a label's copy of a judged message is kept.")
    privacy_url: values.WebUrl | None = Field(
        None, description="The address of your privacy notice, which the bot shows to members."
    )

    discord_api_url: values.ApiUrl | None = Field(
        None, repr=False, description="A proxy for Discord's REST API."
    )
    discord_gateway_url: values.GatewayUrl | None = Field(
        None, repr=False, description="A proxy for Discord's gateway."
    )
    discord_members_intent: bool = Field(
        False,
        description="Whether to hear of members joining and changing their names. "
        "Switch on the Server Members intent in Discord's developer portal first.",
    )
    discord_shard_count: values.Count | None = Field(
        None, description="The number of Discord shards in all. If unset, what Discord recommends."
    )
    discord_shard_ids: values.Numbers = Field(
        None, description="The shards that this process runs, counted from 0. If unset, all of them."
    )

    telegram_api_url: values.ApiUrl | None = Field(
        None, repr=False, description="The root of a self-hosted Bot API server, as in http://127.0.0.1:8081."
    )
    telegram_webhook_url: values.WebUrl | None = Field(
        None,
        repr=False,
        description="The public address that Telegram sends updates to. If unset, the bot polls.",
    )
    telegram_webhook_secret: values.WebhookSecret | None = Field(
        None, description="The secret by which the webhook knows that an update comes from Telegram."
    )
    telegram_webhook_listen: values.Address = Field(
        "127.0.0.1:8443", description="The host and port on which the webhook listens, behind your proxy."
    )

    nats_url: str | None = Field(
        None,
        repr=False,
        description="A NATS JetStream server, to share the inbox among machines. If unset, a table holds it.",
    )
    monitor_listen: values.AddressOrOff = Field(
        "127.0.0.1:9464", description="The host and port that serve /healthz and /metrics, or off."
    )
    log_level: values.LogLevel = Field("INFO", description="DEBUG, INFO, WARNING or ERROR.")

    @field_validator("discord_shard_ids")
    @classmethod
    def _shards_exist(cls, ids: tuple[int, ...] | None, info: ValidationInfo) -> tuple[int, ...] | None:
        if ids and max(ids) >= (info.data.get("discord_shard_count") or 0):
            raise ValueError("discord_shard_count must be set too, and be above each of these")
        return ids or None

    @field_validator("train_on_content")
    @classmethod
    def _platforms_exist(cls, names: frozenset[str]) -> frozenset[str]:
        known = [name.removesuffix("_token") for name in cls.model_fields if name.endswith("_token")]
        if not names <= set(known):
            raise ValueError(f"each must be {' or '.join(map(repr, known))}")
        return names

    @property
    def data_dir(self) -> Path:
        return self.home or platformdirs.user_data_path("upstander", appauthor=False)

    @property
    def config_file(self) -> Path:
        """The settings file in force, which need not exist yet."""
        return _config_file(self.home)

    @property
    def key_file(self) -> Path:
        return _config_dir(self.home) / "secret.key"

    @property
    def database(self) -> str:
        """The database's URL. It may hold a password, so it is not for logs."""
        return self.database_url or f"sqlite:///{self.data_dir / 'upstander.db'}"

    @property
    def telegram_webhook_address(self) -> tuple[str, int]:
        return values.host_and_port(self.telegram_webhook_listen)

    @property
    def monitor_address(self) -> tuple[str, int] | None:
        return None if self.monitor_listen == "off" else values.host_and_port(self.monitor_listen)


def load_settings() -> Settings:
    """The settings from the environment, then `.env` in the working folder, then `upstander.toml`."""
    names = Settings.model_fields.keys()
    variables = sources.from_dotenv(names) | sources.from_environment(names)
    file = _config_file(values.at_home(variables["home"].value) if "home" in variables else None)
    in_file = sources.from_toml(file, names)
    for name in in_file.keys() & _PATH_SETTINGS:
        value, origin = in_file[name]
        if isinstance(value, str):
            in_file[name] = Written(file.parent / values.at_home(value), origin)
    return _validated(in_file | variables)


def save_settings(path: Path, changes: Mapping[str, Any]) -> None:
    """Write settings to a TOML file, keeping its other keys and its comments. None removes a setting."""
    import tomlkit

    stale = [key for key in sources.parse_toml(path) if sources.setting_name(key) in changes]
    document = tomlkit.parse(sources.read_text(path))
    for key in stale:
        if changes.get(key) is None:
            del document[key]
    document.update({name: _as_toml(value) for name, value in changes.items() if value is not None})
    with replacing(path) as file:
        file.write(tomlkit.dumps(document).encode())


def _validated(written: Mapping[str, Written]) -> Settings:
    try:
        return Settings(**{name: setting.value for name, setting in written.items()})
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it must")
        raise SettingsError(f"Fix {written[str(first['loc'][0])].origin}: {cause}.") from None


def _config_dir(home: Path | None) -> Path:
    return home or platformdirs.user_config_path("upstander", appauthor=False)


def _config_file(home: Path | None) -> Path:
    return sources.in_working_folder(FILE_NAME) or _config_dir(home).absolute() / FILE_NAME


def _as_toml(value: Any) -> Any:
    match value:
        case SecretStr():
            return value.get_secret_value()
        case Path():
            return str(value)
        case set() | frozenset() | tuple():
            return sorted(value)
    return value
