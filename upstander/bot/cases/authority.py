"""Who may decide what. Every decision checks these rules itself, so no way in can skip them."""

from dataclasses import dataclass

from upstander.bot.context import CommunityTx
from upstander.domain.action import ActionKind
from upstander.domain.case import Case, CaseKind, accused
from upstander.domain.community import MemberRights
from upstander.domain.message import Member
from upstander.errors import UpstanderError


class DecisionError(UpstanderError):
    """Why a decision was refused, and what to do instead."""


@dataclass(frozen=True, slots=True)
class Moderator:
    """Someone who decides, with what the platform has just said of their rights."""

    rights: MemberRights
    outranked: frozenset[str] = frozenset()
    """The members who were looked up, and found to rank below them."""

    @property
    def member(self) -> Member:
        return self.rights.member

    def may_act_on(self, member: Member) -> bool:
        """Whether they outrank a member. Anyone may rule against themselves, to try the bot out."""
        return member.id in self.outranked or member.id == self.member.id


def require_above(moderator: Moderator, member: Member) -> None:
    if not moderator.may_act_on(member):
        raise DecisionError(f"{member} is at or above your rank. Ask someone who outranks them.")


def require_other(moderator: Moderator, member: Member) -> None:
    """Refuses to act on oneself, or on someone of one's own rank or above."""
    if member.id == moderator.member.id:
        raise DecisionError("You cannot do that to yourself. Ask another moderator.")
    require_above(moderator, member)


def is_impartial(tx: CommunityTx, case: Case, moderator: Moderator) -> bool:
    """Whether the case is about someone else. The owner always passes, as nobody could clear theirs."""
    if case.kind is CaseKind.INCIDENT:
        concerned = {item.author.id for item in accused(case, tx.store.evidence.of(case))}
    else:
        concerned = {case.parties.member.id}
    return moderator.member.id not in concerned or moderator.rights.owner


def require_impartial(tx: CommunityTx, case: Case, moderator: Moderator) -> None:
    if not is_impartial(tx, case, moderator):
        raise DecisionError(f"Case {case.id} is about you, so another moderator must decide it.")


def require_may_ban(moderator: Moderator) -> None:
    if not moderator.rights.may_ban:
        raise DecisionError("You have no right to ban members here, nor to lift a ban. Ask an admin.")


def require_may_revert(
    tx: CommunityTx, case: Case, moderator: Moderator, member: Member | None = None
) -> None:
    """Refuses to lift a case's ban, of anyone or of one member, for a moderator who may not ban."""
    whom = (
        {member.id} if member else {one.member.id for one in tx.store.outbox.of_case(case.id) if one.member}
    )
    bans = (
        one for id in whom for one in tx.store.outbox.in_force(case.community_id, ActionKind.BAN, tx.now, id)
    )
    if any(ban.case_id == case.id for ban in bans):
        require_may_ban(moderator)
