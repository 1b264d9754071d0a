"""The kinds of value that settings take. A refusal never repeats the value, which may be a secret."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, SecretStr


def host_and_port(address: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):([0-9]{1,5})", address)
    if not match or int(match[3]) > 65535:
        raise ValueError("it must be a host and a port, as in 127.0.0.1:8080")
    return match[1] or match[2], int(match[3])


def at_home(path: str | Path) -> Path:
    """Expands `~` in a path. Unlike `Path.expanduser`, this does not raise for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _address(value: str) -> str:
    host_and_port(value)
    return value


def _address_or_off(value: str) -> str:
    return "off" if value.lower() == "off" else _address(value)


def _url(*schemes: str) -> AfterValidator:
    def check(value: str) -> str:
        try:
            parts = urlsplit(value)
            valid = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise ValueError(f"it must be an address that starts with {':// or '.join(schemes)}://")
        return value

    return AfterValidator(check)


def _secret(pattern: str, rule: str) -> AfterValidator:
    def check(value: SecretStr) -> SecretStr:
        if not re.fullmatch(pattern, value.get_secret_value()):
            raise ValueError(rule)
        return value

    return AfterValidator(check)


def _listed(value: Any) -> Any:
    """Parses a list from `a, b` or from `["a", "b"]`, as one would type it in the environment."""
    if not isinstance(value, str | int):
        return value
    items = re.findall(r"""[^\s,\[\]"']+""", str(value).lower())
    return [] if items == ["none"] else items


Place = Annotated[Path, AfterValidator(lambda path: at_home(path).absolute())]
Token = Annotated[SecretStr, _secret(r"[!-~]+", "a token has no spaces or accents; copy it again")]
WebhookSecret = Annotated[SecretStr, _secret(r"[A-Za-z0-9_-]{1,256}", "use up to 256 of A-Z a-z 0-9 _ -")]
WebUrl = Annotated[str, _url("https", "http")]
ApiUrl = Annotated[WebUrl, AfterValidator(lambda url: url.rstrip("/"))]
GatewayUrl = Annotated[str, _url("wss", "ws")]
Address = Annotated[str, AfterValidator(_address)]
AddressOrOff = Annotated[str, AfterValidator(_address_or_off)]
# Through `str`, because `true` would otherwise pass for 1.
Count = Annotated[int, Field(ge=1, le=36_500), BeforeValidator(str)]
Numbers = Annotated[tuple[NonNegativeInt, ...] | None, BeforeValidator(_listed)]
Names = Annotated[frozenset[str], BeforeValidator(_listed)]
LogLevel = Annotated[
    Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(lambda level: str(level).upper())
]
