"""Counts, lengths of time and shortened text, as people write and read them."""

import re

from upstander.config.units import DAY, HOUR, MINUTE, WEEK

# Discord's longest timeout, less a margin for clocks that differ.
LONGEST_TIMEOUT = 28 * DAY - 5 * MINUTE
UNITS = {"w": WEEK, "d": DAY, "h": HOUR, "m": MINUTE}
DURATION = re.compile(r"([0-9]{1,5}) ?(w|weeks?|d|days?|h|hrs?|hours?|m|mins?|minutes?)", re.IGNORECASE)


def parse_duration(text: str) -> int | None:
    """Reads a length of time, from one minute to 28 days, as seconds."""
    found = DURATION.fullmatch(text.strip())
    seconds = int(found[1]) * UNITS[found[2][0].lower()] if found else 0
    return min(seconds, LONGEST_TIMEOUT) if 0 < seconds <= 28 * DAY else None


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spell_length(seconds: float) -> str:
    """Spells out a length that someone chose, exactly: 60h is not "2 days"."""
    minutes = round(seconds / MINUTE) * MINUTE
    exact = 28 * DAY if minutes == LONGEST_TIMEOUT else minutes
    noun, unit = next(one for one in (("day", DAY), ("hour", HOUR), ("minute", MINUTE)) if not exact % one[1])
    return count(exact // unit, noun)


def spell_duration(seconds: float) -> str:
    """Spells out a time that has passed, roughly."""
    for noun, unit in (("day", DAY), ("hour", HOUR)):
        units = seconds / unit
        if units >= 2 or (round(units) == 1 and abs(units - 1) < 0.02):
            return count(round(units), noun)
    return count(max(1, round(seconds / MINUTE)), "minute")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
