"""Each channel's counts by day, with the mood of a sample of its messages."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from upstander.classifiers.mood import MOODS, MoodModel
from upstander.config.thresholds import Decision
from upstander.domain.assessment import Assessment
from upstander.domain.community import Community, day_in
from upstander.domain.message import Channel, Source
from upstander.storage.store import Store

# A quiet bot reads the mood of every message, and a busy one spends no more on it than this.
MOODS_A_SECOND = 10


class MoodSampler:
    def __init__(self, model: MoodModel | None) -> None:
        self._model = model
        self._spent_until = 0.0

    def with_moods(self, assessments: list[Assessment]) -> list[Assessment]:
        """Gives the same messages, with the mood of a sample of them filled in."""
        now = time.monotonic()
        start = max(self._spent_until, now - 1)
        allowance = int((now - start) * MOODS_A_SECOND)
        if not self._model or not allowance:
            return assessments
        worded = [(n, text) for n, one in enumerate(assessments) if (text := _own_words(one))]
        sample = worded[:: max(1, len(worded) // allowance)][:allowance]
        if not sample:
            return assessments
        self._spent_until = start + len(sample) / MOODS_A_SECOND
        moods = self._model.read([text for _, text in sample]).argmax(axis=1)
        read = {
            n: replace(assessments[n], mood=MOODS[mood]) for (n, _), mood in zip(sample, moods, strict=True)
        }
        return [read.get(n, one) for n, one in enumerate(assessments)]


def add_counts(store: Store, judged: Sequence[tuple[Community, Assessment]], now: float) -> None:
    totals: dict[tuple[int, date, Channel], Counter[str]] = defaultdict(Counter)
    for community, assessment in judged:
        counts = totals[community.id, day_in(community.policy, now), assessment.message.channel]
        if not assessment.message.edited and not assessment.follow_up:
            counts["messages"] += 1
            if assessment.mood:
                counts[assessment.mood] += 1
        # If a follow-up's worst part is no picture, it was counted with the words.
        is_news = not assessment.follow_up or assessment.worst.picture is not None
        counts["flagged"] += is_news and assessment.decision is not Decision.ALLOW
        counts["hurried"] += assessment.hurried
        counts["unread"] += len(assessment.unread)
    store.totals.add(totals)


def _own_words(assessment: Assessment) -> str:
    return next((finding.text for finding in assessment.findings if finding.source is Source.OWN), "")
