"""When a message was sent."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_EPOCH = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d*)?")
_YEAR_FIRST = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
# A spreadsheet's date, in a cell that has lost its format, is a count of days.
_SERIAL = re.compile(r"[3-5]\d{4}(?:[.,]\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_DAY_AND_CLOCK = re.compile(r"(.{6,20}?)(?:,? (\d\d?):(\d\d)(?::(\d\d))?\s?([AP]M)?)?")
_DAYS = ("%d.%m.%Y", "%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%Y-%m-%d")


def parse_time(written: str) -> datetime | None:
    """A time that can mean only one thing, in UTC. None for 01/02/2024, which could be two days."""
    written = written.strip().upper().removesuffix(" UTC")
    if epoch := _EPOCH.fullmatch(written):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    if _SERIAL.fullmatch(written):
        return _SERIAL_ZERO + timedelta(seconds=round(float(written.replace(",", ".")) * 86_400))
    if _YEAR_FIRST.match(written):
        written = written.replace("/", "-")
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(written)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return _spelt_out(written)


def _spelt_out(written: str) -> datetime | None:
    if not (found := _DAY_AND_CLOCK.fullmatch(written)) or "/" in written:
        return None
    day, *clock, half = found.groups("")
    hour, minute, second = (int(part or 0) for part in clock)
    if half:
        hour = hour % 12 + 12 * (half == "PM")
    for spelling in _DAYS:
        with suppress(ValueError):
            return datetime.strptime(day, spelling).replace(
                hour=hour, minute=minute, second=second, tzinfo=UTC
            )
    return None
