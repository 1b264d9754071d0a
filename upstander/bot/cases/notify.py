"""Shares out moderators' attention, as cards, pings and digests, and tells reporters the outcome."""

from dataclasses import replace

from upstander.bot.cards import announcements
from upstander.bot.cards.format import when
from upstander.bot.context import CARD_DELAY_SECONDS, CommunityTx
from upstander.config.units import DAY, HOUR, MINUTE
from upstander.domain.action import Action, ActionKind, Outcome
from upstander.domain.case import Attention, Case, CaseKind, Severity, reports_in
from upstander.domain.message import Member, Sender

# Of the day's cards for lesser cases, one member's messages get this share, and at least this many.
MEMBERS_SHARE, FEWEST_FOR_A_MEMBER = 1 / 3, 3
# Undecided cards of the last hour that are alike: of one writer, target and harm, or of one reporter.
MOST_ALIKE, MOST_FROM_A_REPORTER = 3, 5
# Past this many undecided reports in an hour, each reporter has one card at a time.
MANY_REPORTS = 20
# Past this many unposted cards of one kind and harm, each waits longer, which leaves room for others.
BURST, SPACING_SECONDS = 10, 3
# Past this many, the next is not ordered until one has been posted.
MOST_UNPOSTED = 20
# In this period: one ping about each member, and a few about each kind of harm.
BETWEEN_PINGS, MOST_CONCERN_PINGS, MOST_PINGS = 5 * MINUTE, 10, 3
FIRST_DIGEST_SECONDS = 10
BETWEEN_DIGESTS = 30 * MINUTE
# The card of a message that the bot removes waits for the member's notice too, and is then drawn only once.
AFTER_NOTICE_SECONDS = 1


def notify_moderators(tx: CommunityTx, case: Case, reporter: Member | None = None) -> Case:
    """Stores a case that is new, reopened, reported or now urgent, and brings it before moderators."""
    if not tx.community.mod_channel:
        return tx.store.cases.save(case)
    if not (case.has_card or _gets_a_card(tx, case, reporter)):
        _enqueue_digest(tx)
        return tx.store.cases.save(replace(case, attention=Attention.DIGEST))
    ping = (bool(case.urgent or reporter) and _may_ping(tx, case, reporter)) or bool(case.card_message)
    delay = AFTER_NOTICE_SECONDS if case.automatic else CARD_DELAY_SECONDS
    delay += 0 if case.has_card else _spacing(tx, case)
    return tx.save(replace(case, attention=Attention.CARD, ping=ping), delay)


def ping_for_report(tx: CommunityTx, case: Case, reporter: Member) -> None:
    """Posts a card anew with a ping, when one that had pinged nobody is reported."""
    if tx.policy.on_call and not case.urgent and _may_ping(tx, case, reporter):
        tx.save(replace(case, ping=True))


def bring_forward(tx: CommunityTx) -> None:
    """Gives cards to the worst cases that were waiting behind others like them, if there is room now."""
    for case in tx.store.cases.awaiting_digest(tx.community.id, lesser=False):
        reporter = next((item.author for item in reports_in(case, tx.store.evidence.of(case))), None)
        if _gets_a_card(tx, case, reporter):
            tx.save(replace(case, attention=Attention.CARD), CARD_DELAY_SECONDS + _spacing(tx, case))


def tell_reporters(tx: CommunityTx, case: Case) -> None:
    """Tells each member who reported a decided case, or a message in it, once."""
    store = tx.store
    family = [case, *(child for child in store.cases.children(case) if not child.is_open)]
    if not (reports := [item for one in family for item in reports_in(one, store.evidence.of(one))]):
        return
    earlier = (one for one in store.outbox.of_case(case.id) if one.kind is ActionKind.FOLLOW_UP)
    told = {one.member.id for one in earlier if one.member and one.outcome is not Outcome.CANCELLED}
    told |= {case.parties.moderator.id} if case.parties.moderator else set()
    for item in reports:
        if item.author.kind is Sender.PERSON and item.author.id not in told:
            told.add(item.author.id)
            tx.enqueue(ActionKind.FOLLOW_UP, case, item.author, memo=when(tx.policy, item.at))


def _gets_a_card(tx: CommunityTx, case: Case, reporter: Member | None) -> bool:
    """Whether a case gets a card now. Only lesser ones have a budget, and nobody can use up another's."""
    cases = tx.store.cases
    if case.kind is CaseKind.CONCERN:
        return True
    if reporter:
        reported, by_them = cases.reported_cards(tx.community.id, reporter.id, tx.now - HOUR)
        if by_them < (MOST_FROM_A_REPORTER if reported < MANY_REPORTS else 1):
            return True
    if case.severity is not Severity.LESSER and case.kind is not CaseKind.REPORT:
        has_room = cases.unposted_like(case, tx.now - HOUR) < MOST_UNPOSTED
        return has_room and (
            case.kind is CaseKind.INCIDENT or cases.open_cards_like(case, tx.now - HOUR) < MOST_ALIKE
        )
    if reporter:
        return False
    given, theirs = cases.lesser_cards(case, tx.now - DAY)
    budget = tx.policy.cards_per_day
    return given < budget and theirs < max(budget * MEMBERS_SHARE, FEWEST_FOR_A_MEMBER)


def _spacing(tx: CommunityTx, case: Case) -> int:
    return SPACING_SECONDS * max(tx.store.cases.unposted_like(case, tx.now - HOUR) - BURST, 0)


def _may_ping(tx: CommunityTx, case: Case, reporter: Member | None) -> bool:
    """Whether to ping. Fifty threats in a raid are one emergency, but two people at risk are two."""
    tickets, about = tx.store.tickets, "report" if reporter else case.category
    code = f"ping:{tx.community.id}:{about}"
    if not tickets.once_per(f"{code}:{(reporter or case.parties.member).id}", tx.now, BETWEEN_PINGS):
        return False
    most = MOST_CONCERN_PINGS if case.kind is CaseKind.CONCERN else MOST_PINGS
    return tickets.at_most(most, f"{code}:all", tx.now, BETWEEN_PINGS)


def _enqueue_digest(tx: CommunityTx) -> None:
    """Orders a digest, unless one is waiting, which will cover later cases. Its `until` is when it is due."""
    last = tx.store.outbox.last_due(tx.community.id, ActionKind.DIGEST)
    if last is None or last.outcome is not Outcome.PENDING:
        due = max(tx.now + FIRST_DIGEST_SECONDS, last.until + BETWEEN_DIGESTS if last else 0)
        tx.store.outbox.add(Action(tx.community.id, ActionKind.DIGEST, tx.now, until=due), due)


# The open cases that get a card in a new mod channel. The rest wait in the queue.
CARDS_IN_A_NEW_CHANNEL = 10


def fill(tx: CommunityTx) -> None:
    """Gives the worst open cases a card in a new mod channel."""
    for case in tx.store.cases.queue(tx.community.id, CARDS_IN_A_NEW_CHANNEL):
        if case.card_channel != tx.community.mod_channel:
            notify_moderators(tx, replace(case, attention=Attention.CARD))


def write_off(tx: CommunityTx, former_channel: str) -> None:
    """Gives up the cards in a mod channel whose id has changed, which can be neither edited nor deleted."""
    if stranded := tx.store.cases.drop_cards(tx.community.id, former_channel):
        tx.announce(announcements.cards_stranded(tx.community.chat, stranded))
        fill(tx)
