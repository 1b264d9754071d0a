"""Bringing cases before moderators: a card, a ping or a line in a digest, also when their channel changes."""

from dataclasses import replace

from upstander.bot.cards import announcements
from upstander.bot.context import CARD_DELAY_SECONDS, CommunityTx
from upstander.config.units import DAY, MINUTE
from upstander.domain.action import Action, ActionKind, Outcome
from upstander.domain.case import Attention, Case, CaseKind

# Cards a day, over the community's budget, for threats, incidents, reports and appeals.
RESERVE = 30
BETWEEN_PINGS = 5 * MINUTE
FIRST_DIGEST_SECONDS = 10
BETWEEN_DIGESTS = 30 * MINUTE
# The card of a message that the bot removes waits for the member's notice too, and is then drawn only once.
AFTER_NOTICE_SECONDS = 1


def notify_moderators(tx: CommunityTx, case: Case) -> Case:
    """Store a case that is new, reopened or now urgent, and bring it before moderators."""
    if not tx.community.mod_channel:
        return tx.store.cases.save(case)
    if case.has_card or _within_budget(tx, case):
        ping = _may_ping(tx, case) if case.urgent else bool(case.card_message)
        delay = AFTER_NOTICE_SECONDS if case.automatic else CARD_DELAY_SECONDS
        return tx.save(replace(case, attention=Attention.CARD, ping=ping), delay)
    _enqueue_digest(tx)
    return tx.store.cases.save(replace(case, attention=Attention.DIGEST))


def _within_budget(tx: CommunityTx, case: Case) -> bool:
    if case.kind is CaseKind.CONCERN:
        return True
    lesser = case.kind in (CaseKind.MESSAGE, CaseKind.NAME) and not case.urgent
    given = tx.store.cases.given(tx.community.id, Attention.CARD, tx.now - DAY)
    return given < tx.policy.cards_per_day + (0 if lesser else RESERVE)


def _may_ping(tx: CommunityTx, case: Case) -> bool:
    """Fifty threats in a raid are one emergency; two people at risk are two."""
    about = case.parties.member.id if case.kind is CaseKind.CONCERN else case.category
    return tx.store.tickets.once_per(f"ping:{tx.community.id}:{about}", tx.now, BETWEEN_PINGS)


def _enqueue_digest(tx: CommunityTx) -> None:
    """A digest's `until` is when it is posted. It is drawn then, so one that waits covers later cases."""
    last = tx.store.outbox.last_due(tx.community.id, ActionKind.DIGEST)
    if last is None or last.outcome is not Outcome.PENDING:
        due = max(tx.now + FIRST_DIGEST_SECONDS, last.until + BETWEEN_DIGESTS if last else 0)
        tx.store.outbox.add(Action(tx.community.id, ActionKind.DIGEST, tx.now, until=due), due)


# The open cases that get a card in a new mod channel. The rest wait in the queue.
CARDS_IN_A_NEW_CHANNEL = 10


def fill(tx: CommunityTx) -> None:
    for case in tx.store.cases.queue(tx.community.id, CARDS_IN_A_NEW_CHANNEL):
        if case.card_channel != tx.community.mod_channel:
            notify_moderators(tx, replace(case, attention=Attention.CARD))


def write_off(tx: CommunityTx, former_channel: str) -> None:
    """The mod channel has a new id, and the bot can neither edit nor delete what it posted before."""
    if stranded := tx.store.cases.drop_cards(tx.community.id, former_channel):
        tx.announce(announcements.cards_stranded(tx.community.chat, stranded))
        fill(tx)
