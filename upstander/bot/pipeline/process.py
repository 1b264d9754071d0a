"""A message's way: judged by the models and the rules, then stored with its case and actions at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from upstander.bot.cases import opening, reports
from upstander.bot.context import Work
from upstander.bot.pipeline.counters import MoodSampler, tally
from upstander.bot.pipeline.names import Names
from upstander.bot.pipeline.scoring import Judge
from upstander.classifiers.mood import MoodModel
from upstander.config.settings import Settings
from upstander.config.thresholds import Decision
from upstander.domain.assessment import Judgement
from upstander.domain.community import Community
from upstander.domain.incidents import is_hostile
from upstander.domain.message import Arrival
from upstander.storage.database import Database
from upstander.storage.store import Store

Docket = tuple[Community, list[Arrival]]


class Judged(NamedTuple):
    community_id: int
    arrival: Arrival
    judgement: Judgement


@dataclass(frozen=True, slots=True)
class Batch:
    """Judged, and yet to be recorded."""

    arrivals: Sequence[Arrival]
    dockets: list[Docket]
    messages: list[Judged]
    """Without news of names, and what is said at a desk."""
    moods: Mapping[int, str]


class Pipeline:
    """Safe to share between threads. A message that comes twice counts once."""

    def __init__(
        self, settings: Settings, database: Database, judge: Judge, mood: MoodModel | None = None
    ) -> None:
        self._settings, self._database, self._judge = settings, database, judge
        self._names = Names()
        self._mood = MoodSampler(mood)

    def judge(self, arrivals: Sequence[Arrival]) -> Batch:
        with self._database.reading() as store:
            dockets = self._dockets(store, arrivals)
            posts = [(here, [one for one in theirs if one.letter.message.id]) for here, theirs in dockets]
            messages = self._judged(store, posts)
        return Batch(arrivals, dockets, messages, self._mood.read([one.judgement for one in messages]))

    def record(self, batch: Batch, now: float) -> None:
        # If a power cut undoes a verdict, its letter is back in the inbox. A case's number must not change.
        with self._database.writing(flushed=any(map(_may_open_a_case, batch.messages))) as store:
            self._take_up_messages(store, batch, now)
            if uploads := [upload for arrival in batch.arrivals for upload in arrival.letter.uploads]:
                store.letters.discard_uploads(uploads)
        # Last, so that no removal waits for them.
        self._take_up_names(batch.dockets, now)

    def _dockets(self, store: Store, arrivals: Sequence[Arrival]) -> list[Docket]:
        chats = {arrival.letter.message.chat for arrival in arrivals}
        known = store.communities.of_chats(chats)
        if new := chats - known.keys():
            with self._database.writing() as enrolling:
                known |= {chat: enrolling.communities.enrol(chat) for chat in new}

        dockets: dict[int, Docket] = {}
        for arrival in arrivals:
            message = arrival.letter.message
            community = known[message.chat]
            # Moderators quote abuse to one another.
            if community and not community.is_desk(message.channel):
                dockets.setdefault(community.id, (community, []))[1].append(arrival)
        return list(dockets.values())

    def _judged(self, store: Store, dockets: Sequence[Docket]) -> list[Judged]:
        """Community by community."""
        return [
            Judged(community.id, arrival, judgement)
            for (community, theirs), judged in zip(dockets, self._judge.judge(store, dockets), strict=True)
            for arrival, judgement in zip(theirs, judged, strict=True)
        ]

    def _take_up_messages(self, store: Store, batch: Batch, now: float) -> None:
        # A community may have changed its desk or its policy, or gone, while the models were reading.
        communities = store.communities.lock_all({one.community_id for one in batch.messages})
        messages = [one for one in batch.messages if one.community_id in communities]
        judgements = defaultdict(list)
        for one in messages:
            judgements[one.community_id].append(one.judgement)
        fresh = store.verdicts.add(judgements, now)

        counted = []
        for (here, arrival, judgement), is_fresh in zip(messages, fresh, strict=True):
            work, letter = Work(store, communities[here], self._settings, now), arrival.letter
            if is_fresh:
                counted.append((work.community, judgement))
                opening.take_up(work, judgement, letter.uploads)
            if letter.referral:
                reports.take_up(work, judgement, letter.referral, letter.uploads)
        tally(store, counted, batch.moods, now)

    def _take_up_names(self, dockets: Sequence[Docket], now: float) -> None:
        names = [(here, new) for here, theirs in dockets if (new := self._names.unjudged(here, theirs))]
        if not names:
            return
        with self._database.reading() as store:
            judged = self._judged(store, [(here, list(new.values())) for here, new in names])
        with self._database.writing() as store:
            communities = store.communities.lock_all(here.id for here, _ in names)
            for here, _, judgement in judged:
                if here in communities:
                    opening.take_up_name(Work(store, communities[here], self._settings, now), judgement)
        self._names.remember(key for _, new in names for key in new)


def _may_open_a_case(message: Judged) -> bool:
    _, arrival, judgement = message
    flagged = judgement.decision is not Decision.ALLOW or judgement.at_risk
    return flagged or is_hostile(judgement) or arrival.letter.referral is not None
