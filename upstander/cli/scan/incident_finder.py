"""The bot's casework on a history, in a database that is thrown away: names, and then incidents.

A history can come newest first, or a channel at a time, and a pile-on shows only in the order of time. So
hostile messages are put aside as they are judged, and go through casework once all have been read.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from upstander.bot.cases import incidents, opening
from upstander.bot.context import Work
from upstander.cli.scan.incidents import LONGEST_QUOTE, Incidents
from upstander.cli.scan.messages import Transcript, people_among, with_names
from upstander.config.settings import Settings
from upstander.domain.assessment import Judgement
from upstander.domain.case import Case
from upstander.domain.incidents import is_hostile
from upstander.domain.message import Chat, Source
from upstander.domain.views.text import clip
from upstander.files.exports.entry import REPLY_REACH, HistoryEntry
from upstander.storage.database import Database
from upstander.storage.scratch import Scratch
from upstander.storage.store import Store

_AT_ONCE = 200


class Casebook:
    def __init__(self, settings: Settings, database: Database, transcript: Transcript) -> None:
        self._settings, self._database, self._transcript = settings, database, transcript
        self._held: deque[Judgement] = deque()
        """Newest first, a reply comes before what it answers. So these wait to learn their targets."""
        self._hostile = 0
        with database.writing() as store:
            store.open(Scratch).prepare()

    def take_up(self, judged: Iterable[tuple[HistoryEntry, Judgement]], names: Sequence[Judgement]) -> None:
        self._held += (
            _excerpt(entry, one) for entry, one in judged if one.message.targets and is_hostile(one)
        )
        with self._database.writing(flushed=False) as store:
            self._put_aside(store, up_to=self._transcript.length - REPLY_REACH // 2)
            for chat, theirs in groupby(names, lambda one: one.message.chat):
                work = self._work(store, chat)
                for name in theirs:
                    opening.take_up_name(work, name)

    def names(self, most: int) -> tuple[int, list[Case]]:
        """How many names were abusive, and the worst of them."""
        with self._database.writing(flushed=False) as store:
            return store.open(Scratch).take_names(most)

    def incidents(self, on_progress: Callable[[int, int], object]) -> Incidents:
        found, done = Incidents(), 0
        with self._database.writing(flushed=False) as store:
            self._put_aside(store, up_to=self._transcript.length)
        while True:
            with self._database.writing(flushed=False) as store:
                judgements = store.open(Scratch).take_earliest(_AT_ONCE)
                self._replay(store, judgements)
                now = judgements[-1].message.sent_at if judgements else None
                for case in store.open(Scratch).ended_incidents(now):
                    found.add(case, store.evidence.of(case), self._transcript.dated)
                if now is None:
                    return found
                store.open(Scratch).sweep(now)
            on_progress(done := done + len(judgements), self._hostile)

    def _put_aside(self, store: Store, up_to: int) -> None:
        ready = []
        while self._held and int(self._held[0].message.id) <= up_to:
            ready.append(self._identified(self._held.popleft()))
        store.open(Scratch).put_aside(ready)
        self._hostile += len(ready)

    def _replay(self, store: Store, judgements: Sequence[Judgement]) -> None:
        for chat, theirs in groupby(judgements, lambda one: one.message.chat):
            work = self._work(store, chat)
            for judgement in map(self._identified, theirs):
                message = replace(judgement.message, targets=people_among(judgement.message.targets))
                incidents.note(replace(work, now=message.sent_at), replace(judgement, message=message), None)

    def _identified(self, judgement: Judgement) -> Judgement:
        targets = self._transcript.identified(judgement.message.targets)
        return replace(judgement, message=replace(judgement.message, targets=targets))

    def _work(self, store: Store, chat: Chat) -> Work:
        community = store.communities.enrol(chat)
        assert community, "There is no desk."
        return Work(store, community, self._settings, 0)


def _excerpt(entry: HistoryEntry, judgement: Judgement) -> Judgement:
    """As much of it as an incident shows."""
    own = next(finding for finding in judgement.findings if finding.source is Source.OWN)
    return replace(
        judgement,
        message=replace(judgement.message, parts=(), attachments=()),
        findings=[replace(own, text=clip(with_names(own.text, entry), LONGEST_QUOTE))],
    )
