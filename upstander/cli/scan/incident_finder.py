"""The bot's case handling on a history, in a database that is thrown away: names, and then incidents.

A history can come newest first, or a channel at a time, and a pile-on shows only in the order of time. So
hostile messages are put aside as they are judged, and go through case handling once all have been read.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from upstander.bot.cases import incidents, opening
from upstander.bot.context import CommunityTx
from upstander.cli.scan.incidents import LONGEST_QUOTE, Incidents
from upstander.cli.scan.messages import MessageBuilder, people_among, with_names
from upstander.config.settings import Settings
from upstander.domain.assessment import Assessment
from upstander.domain.case import Case
from upstander.domain.incidents import is_hostile
from upstander.domain.message import Chat, Source
from upstander.domain.views.text import clip
from upstander.files.exports.entry import REPLY_REACH, HistoryEntry
from upstander.storage.database import Database
from upstander.storage.scratch import Scratch
from upstander.storage.store import Store

_AT_ONCE = 200


class IncidentFinder:
    def __init__(self, settings: Settings, database: Database, builder: MessageBuilder) -> None:
        self._settings, self._database, self._builder = settings, database, builder
        self._held: deque[Assessment] = deque()
        """Newest first, a reply comes before what it answers. So these wait to learn their targets."""
        self._hostile = 0
        with database.writing() as store:
            store.open(Scratch).prepare()

    def handle(self, judged: Iterable[tuple[HistoryEntry, Assessment]], names: Sequence[Assessment]) -> None:
        self._held += (
            _excerpt(entry, one) for entry, one in judged if one.message.targets and is_hostile(one)
        )
        with self._database.writing(durable=False) as store:
            self._put_aside(store, up_to=self._builder.length - REPLY_REACH // 2)
            for chat, theirs in groupby(names, lambda one: one.message.chat):
                tx = self._work(store, chat)
                for name in theirs:
                    opening.handle_name(tx, name)

    def names(self, most: int) -> tuple[int, list[Case]]:
        """How many names were abusive, and the worst of them."""
        with self._database.writing(durable=False) as store:
            return store.open(Scratch).take_names(most)

    def incidents(self, on_progress: Callable[[int, int], object]) -> Incidents:
        found, done = Incidents(), 0
        with self._database.writing(durable=False) as store:
            self._put_aside(store, up_to=self._builder.length)
        while True:
            with self._database.writing(durable=False) as store:
                assessments = store.open(Scratch).take_earliest(_AT_ONCE)
                self._replay(store, assessments)
                now = assessments[-1].message.sent_at if assessments else None
                for case in store.open(Scratch).ended_incidents(now):
                    found.add(case, store.evidence.of(case), self._builder.dated)
                if now is None:
                    return found
                store.open(Scratch).sweep(now)
            on_progress(done := done + len(assessments), self._hostile)

    def _put_aside(self, store: Store, up_to: int) -> None:
        ready = []
        while self._held and int(self._held[0].message.id) <= up_to:
            ready.append(self._identified(self._held.popleft()))
        store.open(Scratch).put_aside(ready)
        self._hostile += len(ready)

    def _replay(self, store: Store, assessments: Sequence[Assessment]) -> None:
        for chat, theirs in groupby(assessments, lambda one: one.message.chat):
            tx = self._work(store, chat)
            for assessment in map(self._identified, theirs):
                message = replace(assessment.message, targets=people_among(assessment.message.targets))
                incidents.note(replace(tx, now=message.sent_at), replace(assessment, message=message), None)

    def _identified(self, assessment: Assessment) -> Assessment:
        targets = self._builder.identified(assessment.message.targets)
        return replace(assessment, message=replace(assessment.message, targets=targets))

    def _work(self, store: Store, chat: Chat) -> CommunityTx:
        community = store.communities.get_or_create(chat)
        assert community, "A scan has no mod channel."
        return CommunityTx(store, community, self._settings, 0)


def _excerpt(entry: HistoryEntry, assessment: Assessment) -> Assessment:
    """As much of it as an incident shows."""
    own = next(finding for finding in assessment.findings if finding.source is Source.OWN)
    return replace(
        assessment,
        message=replace(assessment.message, parts=(), attachments=()),
        findings=[replace(own, text=clip(with_names(own.text, entry), LONGEST_QUOTE))],
    )
