"""What is stored about a member, and deleting content: on request, and when its time is up."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, select, text

from upstander.config.settings import Settings
from upstander.config.units import DAY, HOUR, WEEK
from upstander.domain.case import Case, CaseKind, Evidence, EvidenceContent, State
from upstander.domain.conversation.turns import MEMORY
from upstander.domain.label import EXAMPLES, Content
from upstander.domain.message import Member, Source
from upstander.storage import tables
from upstander.storage.queries.base import Queries
from upstander.storage.queries.cases import Cases
from upstander.storage.queries.conversations import Conversations
from upstander.storage.queries.hostile import HostileMessages
from upstander.storage.queries.labels import Labels
from upstander.storage.queries.outbox import Outbox
from upstander.storage.queries.strikes import Strikes
from upstander.storage.tables import cases, evidence, labels, remarks, strikes, uploads, verdicts


@dataclass(frozen=True, slots=True)
class StoredText:
    at: float
    kept_as: str
    text: str


@dataclass(frozen=True, slots=True)
class MemberData:
    verdicts: int
    labels: int
    pictures: int
    cases: list[Case]
    strikes: dict[int, float]
    words: list[StoredText]

    def __bool__(self) -> bool:
        return bool(self.verdicts or self.labels or self.cases or self.words)


class MemberExport(Queries):
    def of(self, community_id: int, member: str, now: float) -> MemberData:
        def theirs(table: Table) -> ColumnElement[bool]:
            return (table.c.community_id == community_id) & (table.c.author == member)

        def sealed(table: Table) -> Sequence[Any]:
            return self._rows(
                select(table.c.at, table.c.sealed).where(theirs(table), table.c.sealed.is_not(None))
            )

        decrypt = self._cipher.decrypt
        words = [
            StoredText(at, "evidence", _own(decrypt(one, EvidenceContent))) for at, one in sealed(evidence)
        ]
        words += [
            StoredText(at, "remark", _own(statement))
            for at, one in sealed(remarks)
            if (statement := decrypt(one, Evidence).statement)
        ]
        words += [StoredText(at, "label", decrypt(one, Content).text) for at, one in sealed(labels)]
        return MemberData(
            verdicts=self._count(verdicts, theirs(verdicts)),
            labels=self._count(labels, theirs(labels)),
            pictures=self._count(
                uploads, uploads.c.evidence_id.in_(select(evidence.c.id).where(theirs(evidence)))
            ),
            cases=Cases(self._connection, self._cipher).of_member(community_id, member),
            strikes=Strikes(self._connection, self._cipher).live(community_id, member, now),
            words=sorted(words, key=lambda one: one.at),
        )


def _own(statement: EvidenceContent | None) -> str:
    """What it quotes is someone else's."""
    if statement is None:
        return ""
    texts = [part.text for part in statement.parts if part.source is not Source.QUOTE]
    return "\n".join(texts + [found.text for found in statement.findings if found.source is Source.PICTURE])


# How long a community's data outlives the bot's removal from it.
GRACE = 30 * DAY
# Rows deleted in one transaction, so that moderation never waits long for the database.
CHUNK = 2000


class Erasure(Queries):
    def forget(self, community_id: int, member: str, now: float) -> int:
        """Erase a member's content and name, but not their strikes. Returns the items erased."""
        self._add(tables.erasures, community_id=community_id, member=member, at=now)
        labelled = Labels(self._connection, self._cipher).retract_author(community_id, member, now)
        HostileMessages(self._connection, self._cipher).forget(community_id, member)
        Conversations(self._connection, self._cipher).forget(community_id, member)
        wiped = self._wipe(evidence.c.community_id == community_id, evidence.c.author == member)
        here = select(cases.c.id).where(cases.c.community_id == community_id)
        aimed_at_them = here.where(cases.c.target == member)
        theirs = self._scalars(here.where(cases.c.member == member).union(aimed_at_them))
        self._unquote(aimed_at_them)
        for case in self._cases({*wiped, *theirs}):
            self._save(_without_names(case, {member}), now)
        return labelled + len(wiped)

    def asked_since(self, community_id: int, since: float) -> set[str]:
        """Gives the members who have had their content erased since a time."""
        asked = tables.erasures.c
        return set(
            self._scalars(select(asked.member).where(asked.community_id == community_id, asked.at >= since))
        )

    def requests(self) -> set[tuple[int, str, float]]:
        """The community, member and time of each erasure."""
        asked = tables.erasures.c
        return {
            (row[0], row[1], row[2]) for row in self._rows(select(asked.community_id, asked.member, asked.at))
        }

    def expire(self, settings: Settings, now: float) -> bool:
        """Delete some of what is past its time. True if there may be more."""
        old = select(verdicts.c.id).where(verdicts.c.at < now - settings.verdict_days * DAY).limit(CHUNK)
        if self._change(verdicts.delete().where(verdicts.c.id.in_(old))) == CHUNK:
            return True
        if self._expire_evidence(now - settings.evidence_days * DAY, now):
            return True
        if Conversations(self._connection, self._cipher).expire(now):
            return True
        remembered = min(MEMORY, settings.evidence_days * DAY)
        HostileMessages(self._connection, self._cipher).expire(now - remembered, now - HOUR)
        members_own = labels.c.origin.not_in(EXAMPLES) & labels.c.sealed.is_not(None)
        past = labels.c.at < now - settings.label_days * DAY
        self._change(labels.update().where(members_own, past).values(sealed=None))
        # A case outlives its evidence as a line in a member's history, and while its strike counts.
        struck = select(strikes.c.id).where(strikes.c.case_id == cases.c.id, strikes.c.expires_at > now)
        # Its card quotes the evidence until it has been drawn again without it.
        quoted = select(evidence.c.id).where(evidence.c.case_id == cases.c.id, evidence.c.sealed.is_not(None))
        busy = select(tables.outbox.c.id).where(tables.outbox.c.case_id == cases.c.id, text(tables.PENDING))
        history = max(settings.label_days, settings.evidence_days) * DAY
        # Naming every community lets the index on their cases' ages serve.
        aged = cases.c.community_id.in_(select(tables.communities.c.id)) & (cases.c.opened_at < now - history)
        sent = tables.outbox.c.case_id.is_(None) & (tables.outbox.c.created_at < now - WEEK)
        for table, ended in (
            (cases, aged & ~(struck.exists() | quoted.exists() | busy.exists())),
            (uploads, uploads.c.evidence_id.is_(None) & (uploads.c.at < now - DAY)),
            (tables.inbox, tables.inbox.c.received_at < now - settings.evidence_days * DAY),
            (tables.erasures, tables.erasures.c.at < now - history),
            (tables.tickets, tables.tickets.c.expires_at < now),
            (tables.announcements, tables.announcements.c.at < now - WEEK),
            (tables.outbox, sent),
            (tables.communities, tables.communities.c.left_at < now - GRACE),
        ):
            self._change(table.delete().where(ended))
        return False

    def _expire_evidence(self, before: float, now: float) -> bool:
        old = select(evidence.c.id).where(evidence.c.at < before, evidence.c.sealed.is_not(None))
        wiped = self._wipe(evidence.c.id.in_(self._scalars(old.limit(CHUNK // 10))))
        kept = select(evidence.c.case_id).where(evidence.c.case_id.in_(wiped), evidence.c.sealed.is_not(None))
        still_evidenced = set(self._scalars(kept))
        for case in self._cases(set(wiped)):
            if case.id not in still_evidenced:
                case = _without_names(case)
                if case.state is State.OPEN:
                    case = replace(case, state=State.CLOSED, decided_at=now)
            self._save(case, now)
        return bool(wiped)

    def _wipe(self, *which: ColumnElement[bool]) -> list[int]:
        """Returns the case of each item."""
        self._change(uploads.delete().where(uploads.c.evidence_id.in_(select(evidence.c.id).where(*which))))
        held = evidence.update().where(*which, evidence.c.sealed.is_not(None))
        return self._scalars(held.values(sealed=None).returning(evidence.c.case_id))

    def _unquote(self, replying: Select[Any]) -> None:
        """A reply's evidence quotes the member whom it is aimed at."""
        held = select(evidence.c.id, evidence.c.sealed).where(evidence.c.sealed.is_not(None))
        for item, sealed in self._rows(held.where(evidence.c.case_id.in_(replying))):
            unquoted = self._cipher.encrypt(self._cipher.decrypt(sealed, EvidenceContent).unquoted())
            self._change(evidence.update().where(evidence.c.id == item).values(sealed=unquoted))

    def _cases(self, ids: Collection[int]) -> list[Case]:
        return Cases(self._connection, self._cipher).among(ids)

    def _save(self, case: Case, now: float) -> None:
        """Its card quotes the evidence, and so does an appeal's, so they are drawn again without it."""
        stored = Cases(self._connection, self._cipher)
        stored.save(case)
        for quoting in (case, *(child for child in stored.children(case) if child.kind is CaseKind.APPEAL)):
            if quoting.card_message:
                Outbox(self._connection, self._cipher).redraw(case.community_id, quoting.id, now)


def _without_names(case: Case, members: Collection[str] | None = None) -> Case:
    """A nickname and a thread's title are members' words too. None means everyone's."""

    def bare(member: Member) -> Member:
        return Member(member.id, kind=member.kind) if members is None or member.id in members else member

    parties, channel = case.parties, case.parties.channel
    if channel and channel.parent:
        channel = replace(channel, name="")
    target = parties.target and bare(parties.target)
    return replace(
        case, parties=replace(parties, member=bare(parties.member), target=target, channel=channel)
    )
