"""A message's way: judged by the models and the rules, then stored with its case and actions at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from upstander.bot.cases import opening, reports
from upstander.bot.cases.conversations import Conversations, may_open_a_case
from upstander.bot.context import CommunityTx
from upstander.bot.pipeline.counters import MoodSampler, add_counts
from upstander.bot.pipeline.names import Names
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.classifiers.mood import MoodModel
from upstander.config.settings import Settings
from upstander.domain.assessment import Assessment, ScoringInput
from upstander.storage.database import Database
from upstander.storage.store import Store


@dataclass(frozen=True, slots=True)
class Batch:
    """Messages that are judged, and yet to be recorded."""

    inputs: list[ScoringInput]
    """Each with its community. Excludes messages in the mod channel."""
    assessments: list[Assessment]
    """Excludes name events too."""
    uploads: list[str]


class Pipeline:
    """Judges and records messages. Safe to share between threads. A message that comes twice counts once."""

    def __init__(
        self, settings: Settings, database: Database, scorer: MessageScorer, mood: MoodModel | None = None
    ) -> None:
        self._settings, self._database, self._scorer = settings, database, scorer
        self._names = Names()
        self._mood = MoodSampler(mood)

    def assess(self, inputs: Sequence[ScoringInput]) -> Batch:
        with self._database.reading() as store:
            placed = self._with_communities(store, inputs)
            assessments = self._scorer.assess(store, [one for one in placed if not one.message.is_name_event])
        uploads = [upload for one in inputs for upload in one.uploads]
        return Batch(placed, self._mood.with_moods(assessments), uploads)

    def record(self, batch: Batch, now: float) -> None:
        # If a power cut undoes a verdict, its message is back in the inbox. A case's number must not change.
        with self._database.writing(durable=any(map(may_open_a_case, batch.assessments))) as store:
            self._handle_messages(store, batch.assessments, now)
            if batch.uploads:
                store.inbox.discard_uploads(batch.uploads)
        # Last, so that no removal waits for them.
        self._handle_names(batch.inputs, now)

    def _with_communities(self, store: Store, inputs: Sequence[ScoringInput]) -> list[ScoringInput]:
        chats = {one.message.chat for one in inputs}
        known = store.communities.of_chats(chats)
        if new := chats - known.keys():
            with self._database.writing() as enrolling:
                known |= {chat: enrolling.communities.get_or_create(chat) for chat in new}
        return [
            replace(one, community=community)
            for one in inputs
            # Moderators quote abuse to one another.
            if (community := known[one.message.chat]) and not community.is_mod_channel(one.message.channel)
        ]

    def _handle_messages(self, store: Store, assessments: Sequence[Assessment], now: float) -> None:
        # A community may have changed its mod channel or its policy, or gone, while the models were reading.
        communities = store.communities.lock_all({one.community_id for one in assessments})
        by_community = defaultdict(list)
        for one in assessments:
            if one.community_id in communities:
                by_community[one.community_id].append(one)
        is_fresh, counted = iter(store.verdicts.add(by_community, now)), []
        conversations = Conversations(store, [one for theirs in by_community.values() for one in theirs])
        for community_id, theirs in by_community.items():
            tx = CommunityTx(store, communities[community_id], self._settings, now)
            for assessment in theirs:
                if next(is_fresh):
                    is_news = not assessment.follow_up or opening.files_at_fault(assessment)
                    read = conversations.handle(tx, assessment) if is_news else assessment
                    counted.append((tx.community, read))
                if assessment.referral:
                    reports.handle(tx, assessment, assessment.referral, assessment.uploads)
                if assessment.follow_up:
                    opening.add_files(tx, assessment)
        conversations.save(now)
        add_counts(store, counted, now)

    def _handle_names(self, inputs: Sequence[ScoringInput], now: float) -> None:
        if not (names := self._names.unjudged(inputs)):
            return
        with self._database.reading() as store:
            assessments = self._scorer.assess(store, list(names.values()))
        with self._database.writing() as store:
            communities = store.communities.lock_all({one.community_id for one in assessments})
            for one in assessments:
                if community := communities.get(one.community_id):
                    opening.handle_name(CommunityTx(store, community, self._settings, now), one)
        self._names.remember(names)
