"""Everything on record about one case, and its pictures as they were posted, which no card shows."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import puremagic

from upstander.bot.context import CommunityTx
from upstander.config.units import WEEK
from upstander.domain.action import Action, ActionKind, Outcome
from upstander.domain.assessment import NOTHING, Finding
from upstander.domain.case import Case, CaseKind, Evidence, Purpose, State, reports_in
from upstander.domain.community import Community
from upstander.domain.message import Member
from upstander.domain.picture import Picture
from upstander.domain.views.text import count
from upstander.domain.views.view import File

NOTES_COUNTED = 99
_ENDINGS = {
    **{f"image/{kind}": f".{kind}" for kind in ("png", "gif", "webp", "avif", "heic", "heif", "bmp", "tiff")},
    "image/jpeg": ".jpg",
    "image/apng": ".png",
    "image/x-ms-bmp": ".bmp",
    "video/mp4": ".mp4",
    "video/webm": ".webm",
    "video/quicktime": ".mov",
    "video/x-matroska": ".mkv",
}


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
    targeting: str = ""
    """How often its target, or the member at risk, was targeted this week."""
    waiting: int = 0
    """The other open cases about its member that got no card."""
    member_notes: int = 0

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
            if one.outcome is not Outcome.CANCELLED
            and one.kind not in (ActionKind.CARD, ActionKind.FOLLOW_UP)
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

    @classmethod
    def for_card(cls, tx: CommunityTx, case: Case) -> Self:
        """Loads a case with what else bears on deciding it, which goes from the card once it is decided."""
        details, cases, member = cls.of(tx, case), tx.store.cases, case.parties.member
        if not case.is_open:
            return details
        victim = member if case.kind is CaseKind.CONCERN else case.parties.target
        details = replace(details, targeting=targeting(tx, victim) if victim else "")
        if case.kind is CaseKind.INCIDENT or not member.id:
            return details
        return replace(
            details,
            waiting=cases.without_cards(case.community_id, member.id) if case.has_card else 0,
            member_notes=len(cases.notes_on(case.community_id, member.id, NOTES_COUNTED)),
        )

    def items(self, purpose: Purpose) -> list[Evidence]:
        return [item for item in self.evidence if item.purpose is purpose]

    def done(self, kind: ActionKind) -> list[Action]:
        return [action for action in self.actions if action.kind is kind and action.outcome is Outcome.DONE]

    def bans(self, member: Member) -> bool:
        """Whether this case has banned a member, or is about to, and has not been told to lift that."""
        theirs = [action for action in self.actions if action.concerns(member)]
        lifted = {action.subject for action in theirs if action.kind is ActionKind.UNBAN}
        return any(one.kind is ActionKind.BAN and one.stands and one.id not in lifted for one in theirs)

    @property
    def banned(self) -> list[Member]:
        ordered = {one.member for one in self.actions if one.kind is ActionKind.BAN and one.member}
        return [member for member in ordered if self.bans(member)]

    @property
    def reports(self) -> list[Evidence]:
        return reports_in(self.case, self.evidence)

    @property
    def people(self) -> list[Member]:
        """Everyone in it but reporters, whom a mention that turned into a name would give away."""
        parties = self.case.parties
        writers = (
            item.author for item in self.evidence if item.purpose in (Purpose.ACCUSING, Purpose.CONTEXT)
        )
        return [*writers, *filter(None, (parties.member, parties.target))]

    @property
    def failed(self) -> list[Action]:
        return [action for action in self.actions if action.outcome is Outcome.FAILED]

    @property
    def worst(self) -> Finding:
        return max((item.worst for item in self.evidence), key=lambda one: one.score, default=NOTHING)

    @property
    def pictures(self) -> list[Picture]:
        """Its pictures, the worst first. An incident leaves them to its messages' own cases."""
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


def targeting(tx: CommunityTx, member: Member) -> str:
    """Says how often a member was targeted this week, and by whom most. Empty if never."""
    if not (items := tx.store.hostile.aimed_at(tx.community.id, member.id, tx.now - WEEK)):
        return ""
    by_author = Counter(item.author.id for item in items)
    ((most_id, most),) = by_author.most_common(1)
    name = next(item.author for item in reversed(items) if item.author.id == most_id)
    if len(items) == 1:
        return f"{member} was targeted once this week, by {name}."
    if most == 1:
        by = f"by {len(by_author)} members"
    else:
        by = f"{most} of them by {name}" if len(by_author) > 1 else f"all by {name}"
    return f"{member} was targeted {count(len(items), 'time')} this week, {by}."


def originals(tx: CommunityTx, case: Case) -> tuple[File, ...]:
    """Fetches a case's pictures and videos. A file that only claimed to be one is passed on to nobody."""
    adult = bool(case.parties.channel and case.parties.channel.adult)
    found = ((data, _media_ending(data)) for data in tx.store.evidence.originals(case))
    return tuple(
        File(f"case-{case.id}-{number}{ending}", data, adult=adult)
        for number, (data, ending) in enumerate(found, 1)
        if ending
    )


def _media_ending(data: bytes) -> str:
    """Gives the file name's ending for a picture or a video, and nothing for other data."""
    with suppress(puremagic.PureError, ValueError):
        return next(
            (_ENDINGS[one.mime_type] for one in puremagic.magic_string(data) if one.mime_type in _ENDINGS), ""
        )
    return ""
