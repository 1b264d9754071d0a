"""A community's past, written straight into a real database."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count

from upstander.config.units import DAY, HOUR
from upstander.domain.case import Case, CaseKind, Parties, State
from upstander.domain.message import Channel, Chat, Member
from upstander.domain.retraining import Confusion, Level, Metrics, Retraining

MONDAY_MORNING = datetime(2026, 3, 16, 9, tzinfo=UTC).timestamp()
GENERAL = Channel("1", "general")
JAX, KIM, LEE = Member("11", "Jax"), Member("12", "Kim"), Member("13", "Lee")


class Past:
    def __init__(self, store, name="Pixel Guild", now=MONDAY_MORNING, **policy):
        self.store, self.now, self._keys = store, now, count()
        community = store.communities.get_or_create(Chat(name, name, "discord"))
        self.id = community.id
        store.communities.set_policy(self.id, community.policy.changed(**policy))
        store.communities.update(self.id, mod_channel="99")

    @property
    def community(self):
        return self.store.communities.get(self.id)

    def chat(self, days_ago, messages, channel=GENERAL, **counters):
        day = datetime.fromtimestamp(self.now, UTC).date() - timedelta(days_ago)
        self.store.totals.add({(self.id, day, channel): Counter(messages=messages, **counters)})

    def case(self, days_ago, state=State.OPEN, wait=HOUR, channel=GENERAL, kind=CaseKind.MESSAGE, **fields):
        opened, decided = self.now - days_ago * DAY, state is not State.OPEN
        key = str(next(self._keys))
        moderator = fields.pop("moderator", Member("7", "a moderator")) if decided else None
        parties = Parties(
            fields.pop("member", None) or Member(f"5{key}", "the accused"),
            channel,
            fields.pop("target", None),
            moderator,
        )
        fields = {"category": "insult", "decided_at": opened + wait if decided else None} | fields
        return self.store.cases.add(Case(self.id, kind, key, parties, opened, state=state, **fields))

    def trouble(self):
        """A week in which Kim's bullying went on, Lee's stopped, Jax kept at it, and two cases wait."""
        for days_ago, state in ((6, State.UPHELD), (4, State.UPHELD), (2, State.OPEN)):
            self.case(days_ago, state, member=JAX, target=KIM)
        for days_ago in (5.01, 5):
            self.case(days_ago, State.UPHELD, target=LEE)
        self.case(12, State.UPHELD, member=JAX)
        self.case(3, category="threat", target=Member("14", "Ola"))
        self.case(1, kind=CaseKind.CONCERN, category="", member=Member("15", "Pat"))

    def retraining(
        self,
        days_ago=0,
        promoted=True,
        words=None,
        reason="It made 9 mistakes, and the old one 21.",
        learnt=(),
    ):
        figures = Metrics(reason, 60, 40, Confusion(55, 5, 16, 24), Confusion(56, 4, 5, 35), learnt)
        retraining = Retraining(self.now - days_ago * DAY, "base", Level.CONTENT, 1, figures, words or {})
        return self.store.models.add(self.id, retraining, b"weights" if promoted else None)
