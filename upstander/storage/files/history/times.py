"""When a message was sent."""

import re
from datetime import UTC, datetime

_EPOCH = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d*)?")
_YEAR_FIRST = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")


def parse_time(written: str) -> datetime | None:
    """ISO 8601, or seconds or milliseconds since 1970. None for 01/02/2024, which could be two days."""
    written = written.strip()
    if epoch := _EPOCH.fullmatch(written):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    if not _YEAR_FIRST.match(written):
        return None
    try:
        time = datetime.fromisoformat(written.upper().replace("/", "-").removesuffix(" UTC"))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
