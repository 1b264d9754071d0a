"""Everything on record about one case, and its pictures as they were posted, which no card shows."""

from dataclasses import dataclass
from typing import Self

import filetype

from upstander.bot.context import CommunityTx
from upstander.domain.action import Action, ActionKind, Outcome
from upstander.domain.assessment import NOTHING, Finding
from upstander.domain.case import Case, CaseKind, Evidence, Purpose, State
from upstander.domain.community import Community
from upstander.domain.message import Member
from upstander.domain.picture import Picture
from upstander.domain.views.view import File


@dataclass(frozen=True, slots=True)
class CaseDetails:
    community: Community
    case: Case
    evidence: list[Evidence]
    actions: list[Action]
    """Of several tries at one thing, only the latest."""
    struck: list[str]
    """The members who have a strike from it."""
    strikes: int
    """The live strikes of the member whom it is about."""
    now: float
    appealed: CaseDetails | None = None

    @classmethod
    def of(cls, tx: CommunityTx, case: Case) -> Self:
        store, actions = tx.store, tx.store.outbox.of_case(case.id)
        if case.kind is CaseKind.INCIDENT:
            removals = [one for child in store.cases.children(case) for one in store.outbox.of_case(child.id)]
            removals = [one for one in removals if one.kind is ActionKind.REMOVE]
            # A message that its own case has removed is that case's to put back.
            actions = [*removals, *actions, *(one for one in removals if one.outcome is Outcome.DONE)]
        latest = {
            (one.kind, one.member and one.member.id, one.channel, one.message): one
            for one in actions
            if one.outcome is not Outcome.CANCELLED and one.kind is not ActionKind.CARD
        }
        parent = (
            store.cases.get(case.community_id, case.parent_id or 0) if case.kind is CaseKind.APPEAL else None
        )
        return cls(
            tx.community,
            case,
            store.evidence.of(case),
            sorted(latest.values(), key=lambda action: action.id),
            store.strikes.struck(case),
            len(store.strikes.live(case.community_id, case.parties.member.id, tx.now)),
            tx.now,
            cls.of(tx, parent) if parent else None,
        )

    def items(self, purpose: Purpose) -> list[Evidence]:
        return [item for item in self.evidence if item.purpose is purpose]

    def done(self, kind: ActionKind) -> list[Action]:
        return [action for action in self.actions if action.kind is kind and action.outcome is Outcome.DONE]

    @property
    def people(self) -> list[Member]:
        """Without reporters: a mention that turned into a name would tell its writer who had reported."""
        parties = self.case.parties
        writers = (item.author for item in self.evidence if item.purpose is not Purpose.NOTE)
        return [*writers, *filter(None, (parties.member, parties.target))]

    @property
    def failed(self) -> list[Action]:
        return [action for action in self.actions if action.outcome is Outcome.FAILED]

    @property
    def worst(self) -> Finding:
        return max((item.worst for item in self.evidence), key=lambda one: one.score, default=NOTHING)

    @property
    def pictures(self) -> list[Picture]:
        """The worst first. An incident is about words, and leaves pictures to its messages' own cases."""
        if self.case.kind is CaseKind.INCIDENT:
            return []
        findings = [one for item in self.evidence if item.statement for one in item.statement.findings]
        return [one.picture for one in sorted(findings, key=lambda one: -one.score) if one.picture]

    @property
    def restorable(self) -> list[Evidence]:
        """The latest version of each message that was removed by mistake, unless they have been put back."""
        reposted = any(action.kind is ActionKind.REPOST and action.stands for action in self.actions)
        return self.removed if self.case.state is State.OVERTURNED and not reposted else []

    @property
    def removed(self) -> list[Evidence]:
        gone = {
            (one.channel, one.message) for one in self.done(ActionKind.REMOVE) if one.case_id == self.case.id
        }
        versions = {(item.channel, item.message): item for item in self.items(Purpose.ACCUSING)}
        return [item for place, item in versions.items() if place in gone and item.statement]


def originals(tx: CommunityTx, case: Case) -> tuple[File, ...]:
    """Only pictures and videos: a file that claimed to be one and is not is passed on to nobody."""
    adult = bool(case.parties.channel and case.parties.channel.adult)
    kinds = (
        (data, filetype.image_match(data) or filetype.video_match(data))
        for data in tx.store.evidence.originals(case)
    )
    return tuple(
        File(f"case-{case.id}-{number}.{kind.extension}", data, adult=adult)
        for number, (data, kind) in enumerate(kinds, 1)
        if kind
    )
