"""The registry of chat platforms. It imports no adapter until one is used, so that `--help` stays quick."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from pydantic import SecretStr

    from upstander.bot.platforms.base import Platform
    from upstander.config.settings import Settings
    from upstander.domain.message import Chat


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """One line of what `upstander doctor` finds."""

    subject: str
    healthy: bool
    detail: str
    """What was found and, if it is wrong, how to fix it."""


class Doctor(Protocol):
    """The `doctor` module in an adapter's folder."""

    async def invite_link(self, settings: Settings) -> str: ...

    async def diagnose(self, settings: Settings, chats: Sequence[Chat]) -> list[Diagnosis]: ...


@dataclass(frozen=True, slots=True)
class Registration:
    """What `upstander run`, `init` and `doctor` need to know of a platform."""

    name: str
    """Of its folder here, and of its token's setting."""
    title: str
    finding_a_token: str
    terms_on_training: str

    @property
    def token_setting(self) -> str:
        return f"{self.name}_token"

    @property
    def doctor(self) -> Doctor:
        return cast(Doctor, resolve_name(f"{__name__}.{self.name}.doctor"))

    def token(self, settings: Settings) -> SecretStr | None:
        return cast("SecretStr | None", getattr(settings, self.token_setting))

    def adapter(self, settings: Settings) -> Platform:
        adapter_class = resolve_name(f"{__name__}.{self.name}.adapter:{self.title}Platform")
        return cast("Platform", adapter_class(settings))


PLATFORMS = (
    Registration(
        "discord",
        "Discord",
        "At https://discord.com/developers/applications, make an application. On its Bot page, switch on "
        "Message Content Intent, then press Reset Token and copy the token.",
        "Discord's Developer Policy forbids training on messages without Discord's permission.",
    ),
    Registration(
        "telegram",
        "Telegram",
        "Send /newbot to @BotFather in Telegram, answer its questions, and copy the token.",
        "Telegram's terms forbid training on messages without each member's consent.",
    ),
)
ANY_PLATFORM = " or ".join(f"for {platform.title}" for platform in PLATFORMS)


def configured(settings: Settings) -> list[Registration]:
    """The platforms that have a token."""
    return [platform for platform in PLATFORMS if platform.token(settings)]
