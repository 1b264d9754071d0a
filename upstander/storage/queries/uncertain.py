"""Messages that the bot let pass: a few to offer for labelling, and a sample to weigh reports against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import BigInteger, ColumnElement, cast, select, text

from upstander.config.thresholds import Decision
from upstander.config.units import DAY, WEEK
from upstander.domain.community import Community
from upstander.domain.label import HAS_SIGNALS, IMAGE, Origin
from upstander.storage.queries.base import Queries
from upstander.storage.tables import NOTABLE, evidence, labels, verdicts

v = verdicts.c
OFFERS_A_WEEK = 5
DRAWN = 500
SAMPLED = 2000
# A message is uncertain from this share of the review threshold.
UNCERTAIN_FROM = 0.4


@dataclass(frozen=True, slots=True)
class Offer:
    id: int
    channel: str
    message: str
    author: str
    digest: str
    scores: Mapping[str, float]
    model_version: str


@dataclass(frozen=True, slots=True)
class Traffic:
    """A sample of the messages that the bot let pass, with neither their words nor their writers."""

    scores: Sequence[tuple[float, Mapping[str, float]]] = ()
    """The time and the scores of each."""
    messages: int = 0
    """How many it stands for."""


class UncertainMessages(Queries):
    def waiting(self, community: Community, now: float) -> list[Offer]:
        """Lists what is left of this week's few, in a keyed hash's order, which is as good as random."""
        # A day short of a week, so that answers to the last report do not count against this one.
        recent = labels.c.at > now - (WEEK - DAY)
        theirs = labels.c.community_id == community.id
        answered = self._count(labels, theirs, labels.c.origin == Origin.OFFERED, recent)
        review = community.policy.thresholds.review
        uncertain = (v.score >= review * UNCERTAIN_FROM) & (v.score < review)
        # An index alone can draw these, from however many; only they are then looked into.
        week = select(v.id).where(text(NOTABLE), v.community_id == community.id, v.at > now - WEEK, uncertain)
        drawn = self._scalars(week.order_by(v.digest, v.id).limit(DRAWN))
        found = self._unlabelled(community.id, v.id.in_(drawn), ~v.hurried)
        return list({offer.digest: offer for offer in found}.values())[: max(0, OFFERS_A_WEEK - answered)]

    def get(self, community_id: int, offer_id: int) -> Offer | None:
        """Finds an offered message, unless it is now labelled, edited, in a case or past its time."""
        theirs = (v.id == offer_id) & (v.community_id == community_id)
        return next(iter(self._unlabelled(community_id, theirs)), None)

    def traffic(self, community: Community) -> Traffic:
        """Samples the community's verdicts evenly over the time for which they are kept."""
        theirs = v.community_id == community.id
        step = self._count(verdicts, theirs) // SAMPLED + 1
        # The id is scrambled, as communities that write in turn would otherwise share out the remainders.
        drawn = select(v.id).where(theirs, (cast(v.id, BigInteger) * 48271) % 2147483647 % step == 0)
        # Banter and exempt members' messages pass whatever they score, and say nothing of the line.
        under = v.decision == Decision.ALLOW, v.score < community.policy.thresholds.review
        passed = self._rows(select(v.at, v.scores).where(v.id.in_(drawn), *under).order_by(v.id))
        known = [(at, scores) for at, scores in passed if HAS_SIGNALS in scores and IMAGE not in scores]
        return Traffic(known, len(known) * step)

    def _unlabelled(self, community_id: int, *conditions: ColumnElement[bool]) -> list[Offer]:
        other = verdicts.alias()
        edited = select(other.c.id).where(other.c.community_id == community_id, other.c.id != v.id)
        cited = select(evidence.c.id).where(
            evidence.c.community_id == community_id, evidence.c.author == v.author
        )
        labelled = select(labels.c.id).where(
            labels.c.community_id == community_id, labels.c.digest == v.digest
        )
        query = select(v.id, v.channel, v.message, v.author, v.digest, v.scores, v.model_version).where(
            v.decision == Decision.ALLOW,
            *conditions,
            ~edited.where(other.c.channel == v.channel, other.c.message == v.message).exists(),
            ~cited.where(evidence.c.channel == v.channel, evidence.c.message == v.message).exists(),
            ~labelled.exists(),
        )
        return [Offer(*row) for row in self._rows(query.order_by(v.digest, v.id).limit(10 * OFFERS_A_WEEK))]
