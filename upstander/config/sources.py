"""Where settings are written down: the environment, `.env` and `upstander.toml`."""

import difflib
import io
import os
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from upstander.errors import UpstanderError

PREFIX = "UPSTANDER_"


class SettingsError(UpstanderError):
    """A setting cannot be read or makes no sense."""


class Written(NamedTuple):
    value: Any
    origin: str
    """The key as it was spelt, and where: what an error points to."""


def setting_name(key: str) -> str:
    return key.strip().lower().replace("-", "_").removeprefix(PREFIX.lower())


def from_environment(names: Collection[str]) -> dict[str, Written]:
    return _from_variables(os.environ, "the environment", names)


def in_working_folder(name: str) -> Path | None:
    """The file, if one can be seen there. A service's user may be shut out of its working folder."""
    return Path(name).absolute() if Path(name).is_file() else None


def from_dotenv(names: Collection[str]) -> dict[str, Written]:
    if not (path := in_working_folder(".env")):
        return {}
    ours = []
    for binding in parse_stream(io.StringIO(read_text(path))):
        statement = binding.original.string
        words = statement.lstrip()
        has_no_value = binding.error or (binding.key and binding.value is None)
        if has_no_value and words.removeprefix("export ").upper().startswith(PREFIX):
            line = binding.original.line + statement.removesuffix(words).count("\n")
            raise SettingsError(f"{path}, line {line}: write it as NAME=value, and close any quotes.")
        if not binding.error:
            ours.append(statement)
    return _from_variables(dotenv_values(stream=io.StringIO("".join(ours))), str(path), names)


def from_toml(path: Path, names: Collection[str]) -> dict[str, Written]:
    found = {}
    for key, value in parse_toml(path).items():
        name = setting_name(key)
        if isinstance(value, dict):
            raise SettingsError(f"{path}: there are no sections such as {key!r}. Write each as name = value.")
        if name not in names:
            close = difflib.get_close_matches(name, names, n=1)
            advice = f"Did you mean {close[0]}?" if close else "Remove it."
            raise SettingsError(f"{path}: {key!r} is not a setting. {advice}")
        if name in found:
            raise SettingsError(f"{path}: {name} is set twice. Remove one.")
        if isinstance(value, str):
            value = value.strip()
        if value != "":
            found[name] = Written(value, f"{key} in {path}")
    return found


def parse_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(
            f'{path} is not valid TOML: {error}. Write each setting as name = "value", '
            "and Windows paths in 'single quotes'."
        ) from None


def read_text(path: Path) -> str:
    """The text of a settings file, or nothing if there is none."""
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}. Check who owns it.") from None


def _from_variables(
    variables: Mapping[str, str | None], where: str, names: Collection[str]
) -> dict[str, Written]:
    found = {}
    for key, value in variables.items():
        if not key.upper().startswith(PREFIX) or not value or not value.strip():
            continue
        name = setting_name(key)
        if name in names:
            found[name] = Written(value.strip(), f"{key} in {where}")
        # Docker and Kubernetes add variables with our prefix, so only a near miss is an error.
        elif close := difflib.get_close_matches(name, names, n=1, cutoff=0.9):
            raise SettingsError(
                f"{key} in {where} is not a setting. Did you mean {PREFIX}{close[0].upper()}?"
            )
    return found
