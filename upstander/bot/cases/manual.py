"""What a moderator does unprompted: a sanction of their own, a pardon, or a note."""

from dataclasses import replace

from upstander.bot.cases import authority, sanctions
from upstander.bot.cases.authority import DecisionError, Moderator
from upstander.bot.cases.evidence import note
from upstander.bot.context import CommunityTx
from upstander.domain.action import SANCTIONABLE, ActionKind, NoticeReason
from upstander.domain.case import Case, CaseKind, Parties, Purpose, State
from upstander.domain.message import Channel, Member, Sender

MOST_NOTES = 50


def sanction(
    tx: CommunityTx,
    key: str,
    moderator: Moderator,
    member: Member,
    kind: str,
    reason: str,
    channel: Channel | None = None,
    seconds: int = 0,
) -> Case:
    """Orders a "warning", "timeout" or "ban" as a case, so that it can be appealed and undone."""
    if member.kind not in SANCTIONABLE:
        raise DecisionError(
            f"{member} is not a member, so there is nobody to sanction. /flag removes the message."
        )
    if kind == "timeout" and member.kind is Sender.CHANNEL:
        raise DecisionError(f"{member} is a channel, which cannot be timed out. It can be banned.")
    if kind == "ban":
        authority.require_may_ban(moderator)
    authority.require_other(moderator, member)

    parties = Parties(member, channel, moderator=moderator.member)
    case = tx.store.cases.add(
        Case(tx.community.id, CaseKind.SANCTION, key, parties, tx.now, 0, kind, State.UPHELD, tx.now)
    )
    tx.store.evidence.add(case, note(tx, moderator.member, reason))
    if kind == "ban":
        sanctions.ban(tx, case, member)
    else:
        sanctions.penalise(tx, case, member, strike=kind == "warning", timeout=seconds)
    sanctions.send_notice(tx, case, member, NoticeReason.SANCTIONED)
    return case


def purge(tx: CommunityTx, case: Case, moderator: Moderator, banned: list[Member]) -> int:
    """Orders the last day's messages of a case's banned members removed, and returns how many."""
    authority.require_may_ban(moderator)
    if not banned:
        raise DecisionError(f"Case {case.id} bans nobody, so there is nothing to remove.")
    tx.redraw(case)
    return sum(sanctions.remove_recent(tx, case, member) for member in banned)


def reset_name(tx: CommunityTx, case: Case, moderator: Moderator) -> None:
    """Orders the nickname that a case is about reset. The case itself is still to be decided."""
    if not case.is_about_a_nickname:
        raise DecisionError(f"Case {case.id} holds no nickname against a member.")
    authority.require_above(moderator, case.parties.member)
    tx.enqueue(ActionKind.RESET_NAME, case, case.parties.member)
    tx.redraw(case)


def pardon(tx: CommunityTx, moderator: Moderator, member: Member) -> int:
    """Lifts a member's live strikes, timeouts and bans. Returns the number of strikes."""
    authority.require_other(moderator, member)
    store, here = tx.store, tx.community.id
    strikes = store.strikes.live(here, member.id, tx.now)
    in_force = [
        one for kind in sanctions.REVERSALS for one in store.outbox.in_force(here, kind, tx.now, member.id)
    ]
    if not (cases := store.cases.among({*strikes, *(one.case_id for one in in_force if one.case_id)})):
        raise DecisionError(f"{member} has no live strike, and no timeout or ban from the bot.")
    for case in cases:
        authority.require_may_revert(tx, case, moderator, member)
        sanctions.revert(tx, case, member)
        tx.save(replace(case, state=State.OVERTURNED) if case.kind is CaseKind.SANCTION else case)
    sanctions.send_notice(tx, cases[-1], member, NoticeReason.TAKEN_BACK)
    return len(strikes)


def note_on_case(tx: CommunityTx, case: Case, moderator: Moderator, text: str) -> None:
    """Adds a note for other moderators, which expires like evidence."""
    if sum(item.purpose is Purpose.MOD_NOTE for item in tx.store.evidence.of(case)) >= MOST_NOTES:
        raise DecisionError(f"Case {case.id} has {MOST_NOTES} notes, and can take no more. Use /note.")
    tx.store.evidence.add(case, replace(note(tx, moderator.member, text), purpose=Purpose.MOD_NOTE))
    tx.redraw(case)


def note_on_member(tx: CommunityTx, key: str, moderator: Moderator, member: Member, text: str) -> Case:
    """Adds a note to a member's history, as a closed case that has no card."""
    case = Case(tx.community.id, CaseKind.NOTE, key, Parties(member), tx.now, state=State.CLOSED)
    case = tx.store.cases.add(case)
    note_on_case(tx, case, moderator, text)
    return case


def delete_note(tx: CommunityTx, case: Case, moderator: Moderator) -> None:
    """Deletes a note on a member. Nobody but the owner may delete one on themselves."""
    authority.require_impartial(tx, case, moderator)
    tx.store.cases.delete(case)
