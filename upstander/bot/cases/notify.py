"""Bringing cases before moderators: a card, a ping or a line in a digest, also when their channel changes."""

from dataclasses import replace

from upstander.bot.cards import announcements
from upstander.bot.context import CARD_DELAY_SECONDS, Work
from upstander.config.units import DAY, MINUTE
from upstander.domain.action import Action, Deed, Outcome
from upstander.domain.case import Attention, Case, CaseKind

# Cards a day, over the community's budget, for threats, incidents, reports and appeals.
RESERVE = 30
BETWEEN_PINGS = 5 * MINUTE
FIRST_DIGEST_SECONDS = 10
BETWEEN_DIGESTS = 30 * MINUTE
# The card of a message that the bot removes waits for the member's notice too, and is then drawn only once.
AFTER_NOTICE_SECONDS = 1


def summon(work: Work, case: Case) -> Case:
    """Store a case that is new, reopened or now urgent, and bring it before moderators."""
    if not work.community.desk:
        return work.store.cases.save(case)
    if case.has_card or _within_budget(work, case):
        ping = _may_ping(work, case) if case.urgent else bool(case.card_message)
        delay = AFTER_NOTICE_SECONDS if case.automatic else CARD_DELAY_SECONDS
        return work.save(replace(case, attention=Attention.CARD, ping=ping), delay)
    _order_digest(work)
    return work.store.cases.save(replace(case, attention=Attention.DIGEST))


def _within_budget(work: Work, case: Case) -> bool:
    if case.kind is CaseKind.CONCERN:
        return True
    lesser = case.kind in (CaseKind.MESSAGE, CaseKind.NAME) and not case.urgent
    given = work.store.cases.given(work.community.id, Attention.CARD, work.now - DAY)
    return given < work.policy.cards_per_day + (0 if lesser else RESERVE)


def _may_ping(work: Work, case: Case) -> bool:
    """Fifty threats in a raid are one emergency; two people at risk are two."""
    about = case.parties.member.id if case.kind is CaseKind.CONCERN else case.category
    return work.store.tickets.spend(f"ping:{work.community.id}:{about}", work.now, BETWEEN_PINGS)


def _order_digest(work: Work) -> None:
    """A digest's `until` is when it is posted. It is drawn then, so one that waits covers later cases."""
    last = work.store.outbox.last_due(work.community.id, Deed.DIGEST)
    if last is None or last.outcome is not Outcome.PENDING:
        due = max(work.now + FIRST_DIGEST_SECONDS, last.until + BETWEEN_DIGESTS if last else 0)
        work.store.outbox.add(Action(work.community.id, Deed.DIGEST, work.now, until=due), due)


# The open cases that get a card at a new desk. The rest wait in the queue.
CARDS_AT_A_NEW_DESK = 10


def fill(work: Work) -> None:
    for case in work.store.cases.queue(work.community.id, CARDS_AT_A_NEW_DESK):
        if case.card_desk != work.community.desk:
            summon(work, replace(case, attention=Attention.CARD))


def write_off(work: Work, former_desk: str) -> None:
    """The desk has a new id, and the platform lets a bot neither edit nor delete what it posted before."""
    if stranded := work.store.cases.drop_cards(work.community.id, former_desk):
        work.announce(announcements.cards_stranded(work.community.chat, stranded))
        fill(work)
