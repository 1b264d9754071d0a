"""A message's way: judged by the models and the rules, then stored with its case and actions at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from upstander.bot.cases import opening, reports
from upstander.bot.context import CommunityTx
from upstander.bot.pipeline.counters import MoodSampler, add_counts
from upstander.bot.pipeline.names import Names
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.classifiers.mood import MoodModel
from upstander.config.settings import Settings
from upstander.config.thresholds import Decision
from upstander.domain.assessment import Assessment
from upstander.domain.community import Community
from upstander.domain.incidents import is_hostile
from upstander.domain.message import ScoringInput
from upstander.storage.database import Database
from upstander.storage.store import Store

type CommunityBatch = tuple[Community, list[ScoringInput]]


class Judged(NamedTuple):
    community_id: int
    scoring_input: ScoringInput
    assessment: Assessment


@dataclass(frozen=True, slots=True)
class Batch:
    """Judged, and yet to be recorded."""

    inputs: Sequence[ScoringInput]
    groups: list[CommunityBatch]
    messages: list[Judged]
    """Excludes name events and messages in the mod channel."""
    moods: Mapping[int, str]


class Pipeline:
    """Safe to share between threads. A message that comes twice counts once."""

    def __init__(
        self, settings: Settings, database: Database, scorer: MessageScorer, mood: MoodModel | None = None
    ) -> None:
        self._settings, self._database, self._scorer = settings, database, scorer
        self._names = Names()
        self._mood = MoodSampler(mood)

    def assess(self, inputs: Sequence[ScoringInput]) -> Batch:
        with self._database.reading() as store:
            groups = self._groups(store, inputs)
            posts = [(here, [one for one in theirs if one.queued.message.id]) for here, theirs in groups]
            messages = self._judged(store, posts)
        return Batch(inputs, groups, messages, self._mood.read([one.assessment for one in messages]))

    def record(self, batch: Batch, now: float) -> None:
        # If a power cut undoes a verdict, its message is back in the inbox. A case's number must not change.
        with self._database.writing(durable=any(map(_may_open_a_case, batch.messages))) as store:
            self._handle_messages(store, batch, now)
            if uploads := [
                upload for scoring_input in batch.inputs for upload in scoring_input.queued.uploads
            ]:
                store.inbox.discard_uploads(uploads)
        # Last, so that no removal waits for them.
        self._handle_names(batch.groups, now)

    def _groups(self, store: Store, inputs: Sequence[ScoringInput]) -> list[CommunityBatch]:
        chats = {scoring_input.queued.message.chat for scoring_input in inputs}
        known = store.communities.of_chats(chats)
        if new := chats - known.keys():
            with self._database.writing() as enrolling:
                known |= {chat: enrolling.communities.get_or_create(chat) for chat in new}

        groups: dict[int, CommunityBatch] = {}
        for scoring_input in inputs:
            message = scoring_input.queued.message
            community = known[message.chat]
            # Moderators quote abuse to one another.
            if community and not community.is_mod_channel(message.channel):
                groups.setdefault(community.id, (community, []))[1].append(scoring_input)
        return list(groups.values())

    def _judged(self, store: Store, groups: Sequence[CommunityBatch]) -> list[Judged]:
        """Community by community."""
        return [
            Judged(community.id, scoring_input, assessment)
            for (community, theirs), judged in zip(groups, self._scorer.assess(store, groups), strict=True)
            for scoring_input, assessment in zip(theirs, judged, strict=True)
        ]

    def _handle_messages(self, store: Store, batch: Batch, now: float) -> None:
        # A community may have changed its mod channel or its policy, or gone, while the models were reading.
        communities = store.communities.lock_all({one.community_id for one in batch.messages})
        messages = [one for one in batch.messages if one.community_id in communities]
        assessments = defaultdict(list)
        for one in messages:
            assessments[one.community_id].append(one.assessment)
        fresh = store.verdicts.add(assessments, now)

        counted = []
        for (here, scoring_input, assessment), is_fresh in zip(messages, fresh, strict=True):
            tx, queued = CommunityTx(store, communities[here], self._settings, now), scoring_input.queued
            if is_fresh:
                counted.append((tx.community, assessment))
                opening.handle(tx, assessment, queued.uploads)
            if queued.referral:
                reports.handle(tx, assessment, queued.referral, queued.uploads)
        add_counts(store, counted, batch.moods, now)

    def _handle_names(self, groups: Sequence[CommunityBatch], now: float) -> None:
        names = [(here, new) for here, theirs in groups if (new := self._names.unjudged(here, theirs))]
        if not names:
            return
        with self._database.reading() as store:
            judged = self._judged(store, [(here, list(new.values())) for here, new in names])
        with self._database.writing() as store:
            communities = store.communities.lock_all(here.id for here, _ in names)
            for here, _, assessment in judged:
                if here in communities:
                    opening.handle_name(
                        CommunityTx(store, communities[here], self._settings, now), assessment
                    )
        self._names.remember(key for _, new in names for key in new)


def _may_open_a_case(message: Judged) -> bool:
    _, scoring_input, assessment = message
    flagged = assessment.decision is not Decision.ALLOW or assessment.at_risk
    return flagged or is_hostile(assessment) or scoring_input.queued.referral is not None
