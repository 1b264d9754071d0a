"""The fixed sentences that every community's model is steadied by, or checked on."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec


@dataclass(frozen=True, slots=True)
class SanitySentences:
    harmless: list[str]
    abusive: list[str]


@dataclass(frozen=True, slots=True)
class Frames:
    insulting: list[str]
    mentioning: list[str]
    literal: list[str]


@dataclass(frozen=True, slots=True)
class Sentences:
    gate: SanitySentences
    anchors: SanitySentences
    frames: Frames


@cache
def sentences() -> Sentences:
    """Reads `sentences.toml`, which says what each list is for."""
    tables = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))
    lists = {name: {key: text.splitlines() for key, text in table.items()} for name, table in tables.items()}
    return msgspec.convert(lists, Sentences)
