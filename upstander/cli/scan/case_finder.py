"""Runs the bot's own case handling over a history, in a database that is thrown away.

A history can come newest first, or a channel at a time, and a conversation shows only in the order of time.
So messages are put aside as they are judged, and go through case handling once all have been read.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from upstander.bot.cases import opening
from upstander.bot.cases.conversations import Conversations
from upstander.bot.context import CommunityTx
from upstander.cli.scan.incidents import LONGEST_QUOTE
from upstander.cli.scan.messages import MessageBuilder, id_in_file, is_stand_in, number_of, with_names
from upstander.config.settings import Settings
from upstander.domain.assessment import Assessment
from upstander.domain.case import FLOODS, Case, CaseKind, Evidence, accused, authors
from upstander.domain.community import Community
from upstander.domain.message import Chat
from upstander.domain.views.text import clip
from upstander.files.exports.entry import REPLY_REACH, HistoryEntry
from upstander.storage.database import Database
from upstander.storage.scratch import Scratch
from upstander.storage.store import Store

# Scores under this play no part in a conversation, and would fill most of the database.
_NEGLIGIBLE = 0.02


class CaseFinder:
    def __init__(
        self, settings: Settings, database: Database, builder: MessageBuilder, every_case: bool
    ) -> None:
        """Without `every_case`, messages with no author are left out, as they make no incident."""
        self._settings, self._database, self._builder = settings, database, builder
        self._every_case = every_case
        self._held: deque[Assessment] = deque()
        """Newest first, a reply comes before what it answers. So these wait to learn their targets."""
        self._total = 0
        self._communities: dict[Chat, Community] = {}
        with database.writing() as store:
            store.open(Scratch).prepare()

    def add(self, judged: Iterable[tuple[HistoryEntry, Assessment]], names: Sequence[Assessment]) -> None:
        self._held += (_excerpt(entry, one) for entry, one in judged if entry.author.id or self._every_case)
        with self._database.writing(durable=False) as store:
            self._put_aside(
                store, self._builder.length - (REPLY_REACH // 2 if self._builder.backwards else 0)
            )
            for name in names:
                opening.handle_name(self._tx(store, name.message.chat), name)

    def names(self, most: int) -> tuple[int, list[Case]]:
        """Gives how many names were abusive, and the worst of them."""
        with self._database.reading() as store:
            return store.open(Scratch).names(most)

    @property
    def dated(self) -> bool:
        return self._builder.dated

    def cases(self, on_progress: Callable[[int, int], object]) -> Iterator[tuple[Case, list[Evidence]]]:
        """Gives each case that the bot would have put in the queue, with its messages."""
        done = 0
        with self._database.writing(durable=False) as store:
            self._put_aside(store, self._builder.length)
            for batch in store.open(Scratch).in_order(self._builder.backwards):
                for chat, theirs in groupby(batch, lambda one: one.message.chat):
                    self._replay(self._tx(store, chat), list(theirs))
                on_progress(done := done + len(batch), self._total)
            for case in store.open(Scratch).cases():
                yield case, store.evidence.accusing(case)

    def _put_aside(self, store: Store, up_to: int) -> None:
        ready = []
        while self._held and number_of(self._held[0].message.id) <= up_to:
            ready.append(self._identified(self._held.popleft()))
        store.open(Scratch).put_aside(ready)
        self._total += len(ready)

    def _replay(self, tx: CommunityTx, assessments: Sequence[Assessment]) -> None:
        assessments = [
            replace(self._identified(one, last=True), community_id=tx.community.id) for one in assessments
        ]
        conversations = Conversations(tx.store, assessments)
        for one in assessments:
            conversations.handle(CommunityTx(tx.store, tx.community, tx.settings, one.message.sent_at), one)
        conversations.save(assessments[-1].message.sent_at)

    def _identified(self, assessment: Assessment, last: bool = False) -> Assessment:
        """Fills in its targets. At the `last` try, those that the history never showed are dropped."""
        if not assessment.message.targets:
            return assessment
        targets = self._builder.identified(assessment.message.targets)
        targets = tuple(one for one in targets if not (last and is_stand_in(one)))
        return replace(assessment, message=replace(assessment.message, targets=targets))

    def _tx(self, store: Store, chat: Chat) -> CommunityTx:
        community = self._communities.get(chat) or store.communities.get_or_create(chat)
        assert community, "A scan has no mod channel."
        self._communities[chat] = community
        return CommunityTx(store, community, self._settings, 0)


def case_record(case: Case, evidence: Sequence[Evidence]) -> dict[str, Any]:
    """Gives a case as `--cases` writes it. A raid or a run is a case about messages, of their worst kind."""
    kind, category, target = case.kind, case.category, case.parties.target
    items = [] if kind is CaseKind.CONCERN else accused(case, evidence)
    if category in FLOODS:
        kind, category = CaseKind.MESSAGE, max(items, key=lambda item: item.worst.score).worst.category
    if kind is CaseKind.CONCERN:
        target = case.parties.member
    return {
        "kind": kind,
        "category": category,
        "target": target and str(target),
        "accused": [str(member) for member in authors(items) if member.id],
        "messages": [
            id_in_file(id) for id in dict.fromkeys(item.message for item in items or evidence) if id
        ],
    }


def _excerpt(entry: HistoryEntry, assessment: Assessment) -> Assessment:
    """Keeps as much of a message as case handling needs."""
    findings = [
        replace(
            one,
            text=clip(with_names(one.text, entry), LONGEST_QUOTE),
            scores={},
            categories=_notable(one.categories),
            signals=_notable(one.signals),
        )
        for one in assessment.findings
    ]
    message = replace(assessment.message, parts=(), attachments=(), before=(), title=None)
    return replace(assessment, message=message, findings=findings)


def _notable(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: score for name, score in scores.items() if score >= _NEGLIGIBLE}
