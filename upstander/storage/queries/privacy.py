"""What is stored about a member, and deleting content: on request, and when its time is up."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, select, text

from upstander.config.settings import Settings
from upstander.config.units import DAY, HOUR, WEEK
from upstander.domain.case import ACCUSATIONS, Case, CaseKind, Evidence, EvidenceContent, Purpose, State
from upstander.domain.conversation.turns import MEMORY
from upstander.domain.label import Content
from upstander.domain.message import Member, Source
from upstander.storage import tables
from upstander.storage.queries.base import Queries
from upstander.storage.queries.cases import Cases
from upstander.storage.queries.communities import Communities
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
        noted = select(cases.c.id).where(cases.c.community_id == community_id, cases.c.member == member)
        notes = (
            evidence.c.case_id.in_(noted),
            evidence.c.purpose == Purpose.MOD_NOTE,
            evidence.c.sealed.is_not(None),
        )
        words += [
            StoredText(at, "moderator's note", _own(decrypt(one, EvidenceContent)))
            for at, one in self._rows(select(evidence.c.at, evidence.c.sealed).where(*notes))
        ]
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
    """Gives the words of an item of evidence, without what it quotes from someone else."""
    if statement is None:
        return ""
    texts = [part.text for part in statement.parts if part.source is not Source.QUOTE]
    return "\n".join(texts + [found.text for found in statement.findings if found.source is Source.PICTURE])


# How long a community's data outlives the bot's removal from it.
GRACE = 30 * DAY
# Rows deleted in one transaction, so that moderation never waits long for the database.
CHUNK = 2000


e, c = evidence.c, cases.c
_appeal = cases.alias().c
_APPEALED = (
    select(_appeal.id)
    .where(
        _appeal.parent_id == c.id,
        _appeal.kind == CaseKind.APPEAL,
        _appeal.state == State.OPEN,
        _appeal.member == e.author,
    )
    .correlate(cases, evidence)
    .exists()
)
# Evidence against its writer, in a case that nobody has decided yet, or that they are appealing.
_AWAITED = (e.purpose == Purpose.ACCUSING) & (
    select(c.id).where(
        c.id == e.case_id, (c.state == State.OPEN) | _APPEALED, c.kind.in_(ACCUSATIONS), c.target != e.author
    )
).correlate(evidence).exists()


class Erasure(Queries):
    has_erased = False
    """A member's content was erased, and old copies of it may be left in the database's log."""

    def forget(self, community_id: int, member: str, now: float) -> int:
        """Erases a member's content and name, and returns the number of items.

        Their strikes stay, and so does the evidence in an open case against them, until it is decided.
        """
        self._add(tables.erasures, community_id=community_id, member=member, at=now)
        labelled = Labels(self._connection, self._cipher).forget(community_id, member, now)
        HostileMessages(self._connection, self._cipher).forget(community_id, member)
        Conversations(self._connection, self._cipher).forget(community_id, member)
        wiped = self._wipe(e.community_id == community_id, e.author == member, ~_AWAITED)
        here = select(c.id).where(c.community_id == community_id)
        aimed_at_them = here.where(c.target == member)
        self._unquote(aimed_at_them)
        # The open cards about someone whom they targeted may name them too.
        victims = select(remarks.c.target).where(
            remarks.c.community_id == community_id, remarks.c.author == member
        )
        naming = here.where(
            c.state == State.OPEN, c.target.in_(victims) | c.member.in_(victims), c.card_message != ""
        )
        theirs = self._scalars(here.where(c.member == member).union(aimed_at_them, naming))
        awaited = {case.id for case in self.awaiting(community_id, member)}
        for case in self._cases({*wiped, *theirs}):
            # An awaited case keeps its names, but its card must lose the erased lines around its evidence.
            self._save(case if case.id in awaited else _without_names(case, {member}), now)
        self.resume(now, community_id)
        self.has_erased = True
        return labelled + len(wiped)

    def awaiting(self, community_id: int, member: str) -> list[Case]:
        """Lists the open cases whose evidence against a member outlasts an erasure."""
        theirs = select(e.case_id).where(
            e.community_id == community_id, e.author == member, e.sealed.is_not(None)
        )
        return self._cases(set(self._scalars(theirs.where(_AWAITED))))

    def resume(self, now: float, community_id: int | None = None) -> None:
        """Finishes the erasures that had to wait: for a decision, or, for notes, for a strike to end."""
        asked, against = tables.erasures.c, cases.alias().c
        held = select(e.id, e.case_id, e.community_id, asked.member).where(
            e.community_id == asked.community_id, e.sealed.is_not(None), e.at <= asked.at
        )
        held = held.where(asked.community_id == community_id) if community_id else held
        struck = select(strikes.c.id).where(
            strikes.c.community_id == asked.community_id,
            strikes.c.member == asked.member,
            strikes.c.expires_at > now,
        )
        accused = select(against.id).where(
            against.community_id == asked.community_id,
            against.member == asked.member,
            against.state == State.OPEN,
        )
        on_them = c.community_id == asked.community_id, c.member == asked.member, e.case_id == c.id
        notes = held.where(*on_them, e.purpose == Purpose.MOD_NOTE, ~struck.exists(), ~accused.exists())
        due = self._rows(
            held.where(e.author == asked.member, e.purpose == Purpose.ACCUSING, ~_AWAITED).union(notes)
        )
        for item, case_id, where, member in due:
            self._wipe(e.id == item)
            Labels(self._connection, self._cipher).forget(where, member, now, case_id)
            for case in self._cases([case_id]):
                self._save(_without_names(case, {member}), now)
            self.has_erased = True

    def asked_since(self, community_id: int, since: float) -> set[str]:
        """Gives the members who have had their content erased since a time."""
        asked = tables.erasures.c
        return set(
            self._scalars(select(asked.member).where(asked.community_id == community_id, asked.at >= since))
        )

    def erased_items(self) -> set[int]:
        """Lists the items of evidence that are gone, of members who have asked for an erasure."""
        asked = tables.erasures.c
        theirs = select(e.id).where(e.community_id == asked.community_id, e.author == asked.member)
        return set(self._scalars(theirs.where(e.sealed.is_(None))))

    def erase_again(self, items: Collection[int], now: float) -> None:
        """Wipes items that a restore has brought back, even if it has also reopened their cases."""
        for some in batched(items, CHUNK, strict=False):
            for case in self._cases(set(self._wipe(e.id.in_(some)))):
                self._save(case, now)

    def requests(self) -> set[tuple[int, str, float]]:
        """Lists the community, member and time of each erasure."""
        asked = tables.erasures.c
        return {
            (row[0], row[1], row[2]) for row in self._rows(select(asked.community_id, asked.member, asked.at))
        }

    def expire(self, settings: Settings, now: float) -> bool:
        """Deletes some of what is past its time. True if there may be more."""
        old = select(verdicts.c.id).where(verdicts.c.at < now - settings.verdict_days * DAY).limit(CHUNK)
        if self._change(verdicts.delete().where(verdicts.c.id.in_(old))) == CHUNK:
            return True
        history = max(settings.label_days, settings.evidence_days) * DAY
        if self._expire_evidence(now - settings.evidence_days * DAY, now - history, now):
            return True
        self.resume(now)
        self._expire_shields(now)
        if Conversations(self._connection, self._cipher).expire(now):
            return True
        remembered = min(MEMORY, settings.evidence_days * DAY)
        HostileMessages(self._connection, self._cipher).expire(now - remembered, now - HOUR)
        Labels(self._connection, self._cipher).anonymise(now - settings.label_days * DAY)
        # A case outlives its evidence as a line in a member's history, and while its strike counts.
        struck = select(strikes.c.id).where(strikes.c.case_id == cases.c.id, strikes.c.expires_at > now)
        # Its card quotes the evidence until it has been drawn again without it.
        quoted = select(evidence.c.id).where(evidence.c.case_id == cases.c.id, evidence.c.sealed.is_not(None))
        busy = select(tables.outbox.c.id).where(tables.outbox.c.case_id == cases.c.id, text(tables.PENDING))
        # Naming every community lets the index on their cases' ages serve.
        aged = cases.c.community_id.in_(select(tables.communities.c.id)) & (cases.c.opened_at < now - history)
        sent = tables.outbox.c.case_id.is_(None) & (tables.outbox.c.created_at < now - WEEK)
        for table, ended in (
            (cases, aged & ~(struck.exists() | quoted.exists() | busy.exists())),
            (uploads, uploads.c.evidence_id.is_(None) & (uploads.c.at < now - DAY)),
            (tables.inbox, tables.inbox.c.received_at < now - settings.evidence_days * DAY),
            (tables.erasures, tables.erasures.c.at < now - history),
            (tables.changes, tables.changes.c.at < now - history),
            (tables.tickets, tables.tickets.c.expires_at < now),
            (tables.announcements, tables.announcements.c.at < now - WEEK),
            (tables.outbox, sent),
            (tables.communities, tables.communities.c.left_at < now - GRACE),
        ):
            self._change(table.delete().where(ended))
        return False

    def _expire_shields(self, now: float) -> None:
        stored = Communities(self._connection, self._cipher)
        ended = [one.id for one in stored.all() if any(end <= now for end in one.policy.shields.values())]
        for community in stored.lock_all(ended).values():
            shields = {member: end for member, end in community.policy.shields.items() if end > now}
            stored.set_policy(community.id, community.policy.changed(shields=shields))

    def _expire_evidence(self, before: float, notes_before: float, now: float) -> bool:
        """Wipes some old evidence, and says if there was any. A note on a member has its own time."""
        on_a_member = (
            select(c.id).where(c.id == e.case_id, c.kind == CaseKind.NOTE).correlate(evidence).exists()
        )
        old = select(e.id).where(e.at < before, e.sealed.is_not(None), (e.at < notes_before) | ~on_a_member)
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
        """Wipes items of evidence, with their pictures, and returns the case of each."""
        self._change(uploads.delete().where(uploads.c.evidence_id.in_(select(evidence.c.id).where(*which))))
        held = evidence.update().where(*which, evidence.c.sealed.is_not(None))
        wiped = self._scalars(held.values(sealed=None).returning(evidence.c.case_id))
        self._change(cases.delete().where(c.id.in_(set(wiped)), c.kind == CaseKind.NOTE))
        return wiped

    def _unquote(self, replying: Select[Any]) -> None:
        """Takes the quote out of replies, since it is the words of the member whom they are aimed at."""
        held = select(evidence.c.id, evidence.c.sealed).where(evidence.c.sealed.is_not(None))
        for item, sealed in self._rows(held.where(evidence.c.case_id.in_(replying))):
            unquoted = self._cipher.encrypt(self._cipher.decrypt(sealed, EvidenceContent).unquoted())
            self._change(evidence.update().where(evidence.c.id == item).values(sealed=unquoted))

    def _cases(self, ids: Collection[int]) -> list[Case]:
        return Cases(self._connection, self._cipher).among(ids)

    def _save(self, case: Case, now: float) -> None:
        """Saves a case, and redraws the cards that quote its evidence: its own, and its appeals'."""
        stored = Cases(self._connection, self._cipher)
        stored.save(case)
        for quoting in (case, *(child for child in stored.children(case) if child.kind is CaseKind.APPEAL)):
            if quoting.card_message:
                Outbox(self._connection, self._cipher).redraw(case.community_id, quoting.id, now)


def _without_names(case: Case, members: Collection[str] | None = None) -> Case:
    """Takes these members' names out of a case, or everyone's, and a thread's title with them."""

    def bare(member: Member) -> Member:
        return Member(member.id, kind=member.kind) if members is None or member.id in members else member

    parties, channel = case.parties, case.parties.channel
    if channel and channel.parent:
        channel = replace(channel, name="")
    target = parties.target and bare(parties.target)
    return replace(
        case, parties=replace(parties, member=bare(parties.member), target=target, channel=channel)
    )
