"""Conversations to measure on, each with what is known of who was bullied."""

import gzip
import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from upstander.domain.message import Member
from upstander.files.exports.entry import HistoryEntry

STORIES = Path(__file__).parents[1] / "stories"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


@dataclass
class Talk:
    name: str
    kind: str
    victims: set[str] = field(default_factory=set)
    bullies: set[str] = field(default_factory=set)
    entries: list[HistoryEntry] = field(default_factory=list)
    meant: dict[str, set[str]] = field(default_factory=dict)
    """For a line's id, those whom it may be aimed at if it is hostile. An empty set means nobody here."""

    def say(self, author, text, minutes, reply_to="", meant=None):
        line = f"{self.name}#{len(self.entries) + 1}"
        self.entries.append(
            HistoryEntry(
                line,
                text,
                author=Member(author, author),
                chat_id=self.name,
                sent_at=START + timedelta(minutes=minutes),
                reply_to=f"{self.name}#{reply_to}" if reply_to else None,
            )
        )
        if meant is not None:
            self.meant[line] = meant


def stories(folder):
    """Reads `minutes|author|line replied to|text`, under `# fine` or `# target=NAME bullies=NAME,NAME`."""
    talks = []
    for path in sorted((STORIES / folder).glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("#"):
                talks.append(talk := Talk(f"{path.stem}-{len(talks)}", path.stem))
                if line.startswith("# target="):
                    target, _, bullies = line.removeprefix("# target=").partition(" bullies=")
                    talk.victims, talk.bullies = {target}, set(bullies.split(","))
                continue
            minutes, author, reply_to, text = line.split("|", 3)
            meant = (
                talk.victims if author in talk.bullies else talk.bullies if author in talk.victims else None
            )
            at_nobody = talk.kind in ("fine-outsider", "fine-support")
            talk.say(author, text, float(minutes), reply_to, set() if at_nobody else meant)
    return talks


def public(data, name, splits):
    """Reads a public set as plain messages with authors, a minute apart, as `scan` would."""
    rows = defaultdict(list)
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if row["split"] in splits:
                rows[row["conversation"]].append(row)
    talks = []
    for conversation, theirs in rows.items():
        roles = {row["author"]: row["role"] for row in theirs if "role" in row}
        talks.append(talk := Talk(conversation, name, {one for one in roles if roles[one] == "victim"}))
        talk.bullies = {one for one in roles if roles[one].startswith("bully")}
        for minute, row in enumerate(theirs):
            meant = {one for one in roles if roles[one] in row.get("target", "").split(",")} or None
            talk.say(row["author"], row["text"], minute, meant=meant if roles else set())
    return talks
