"""One row, with no content, for each version of each message."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

from sqlalchemy import Executable, func, select, text

from upstander.config.thresholds import Decision
from upstander.domain.assessment import Assessment
from upstander.domain.community import aimed_at
from upstander.domain.message import Message, Source
from upstander.storage.queries.base import Queries, Upsert
from upstander.storage.tables import IN_ALBUM, NOTABLE, verdicts

v = verdicts.c
_VERSION = ("community_id", "channel", "message", "digest")


class Verdicts(Queries):
    def add(self, judged: Mapping[int, Sequence[Assessment]], now: float) -> list[bool]:
        """Stores each community's assessments, and says of each whether it is the first of that version of
        its message."""
        rows = [self._row(here, one, now) for here, assessments in judged.items() for one in assessments]
        if not rows:
            return []
        insert = self._prepared(verdicts, _unless_known)
        fresh = {tuple(row): True for row in self._connection.execute(insert, rows).all()}
        return [fresh.pop(itemgetter(*_VERSION)(row), False) for row in rows]

    def amend(self, community_id: int, assessment: Assessment) -> None:
        """Changes a message's latest verdict to what its conversation made of it."""
        message, worst = assessment.message, assessment.worst
        same = v.community_id == community_id, v.channel == message.channel.id, v.message == message.id
        latest = verdicts.update().where(v.id == select(func.max(v.id)).where(*same).scalar_subquery())
        self._change(latest.values(score=worst.score, category=worst.category, decision=assessment.decision))

    def of_message(self, community_id: int, message: Message) -> list[tuple[float, Decision]]:
        """Lists the score and the decision for each version of a message, the oldest first."""
        same = v.community_id == community_id, v.channel == message.channel.id, v.message == message.id
        query = select(v.score, v.decision).where(*same).order_by(v.id)
        return [(row.score, Decision(row.decision)) for row in self._rows(query)]

    def album(self, community_id: int, album: str) -> list[str]:
        """Lists the ids of an album's messages."""
        query = select(v.message).where(text(IN_ALBUM), v.community_id == community_id, v.album == album)
        return self._scalars(query.distinct())

    def written_by(self, community_id: int, author: str, since: float) -> list[tuple[str, str]]:
        """The channel and id of each message of a member's since a time."""
        theirs = v.community_id == community_id, v.author == author, v.at >= since
        return [(row.channel, row.message) for row in self._rows(select(v.channel, v.message).where(*theirs))]

    def authors(self, community_id: int, limit: int) -> list[str]:
        """Lists some of those who have written in a community."""
        return self._scalars(select(v.author).where(v.community_id == community_id).distinct().limit(limit))

    def scoring(self, community_id: int, at_least: float, since: float, channel: str | None = None) -> int:
        """Counts the verdicts that reached a score."""
        conditions = [text(NOTABLE), v.community_id == community_id, v.at >= since, v.score >= at_least]
        return self._count(verdicts, *conditions, *([v.channel == channel] if channel else []))  # type: ignore[arg-type]

    def _row(self, community_id: int, assessment: Assessment, now: float) -> dict[str, object]:
        message, worst = assessment.message, assessment.worst
        return {
            "community_id": community_id,
            "channel": message.channel.id,
            "message": message.id,
            "digest": self._cipher.digest(community_id, _content(message)),
            "at": now,
            "author": message.author.id,
            "target": aimed[0].id if message.targets and (aimed := aimed_at(message)) else "",
            "album": message.album,
            "score": worst.score,
            "category": worst.category,
            "decision": assessment.decision,
            "model_version": assessment.model_version,
            "scores": {name: round(score, 5) for name, score in worst.scores.items()},
            "unread": len(assessment.unread),
            "hurried": assessment.hurried,
        }


def _unless_known(insert: Upsert) -> Executable:
    return insert.on_conflict_do_nothing().returning(*(v[name] for name in _VERSION))


def _content(message: Message) -> str:
    """Gives what an edit must change to count as one. The quoted message may change by itself."""
    words = [part.text for part in message.parts if part.source not in (Source.QUOTE, Source.JOINED)]
    return "\0".join(words + [attachment.key for attachment in message.attachments])
