"""From a judgement to a case: one for a message, however often it is edited."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.cases import incidents, notify, sanctions
from upstander.bot.cases.evidence import excerpt, exhibit, new_case
from upstander.bot.context import Work
from upstander.config.thresholds import Decision
from upstander.domain.action import Deed
from upstander.domain.assessment import Judgement
from upstander.domain.case import Case, CaseKind, Evidence, State, message_key
from upstander.domain.community import day_in
from upstander.domain.incidents import is_hostile
from upstander.domain.message import Message

# Edits and album parts kept for one message, and messages kept for one concern.
MOST_EXHIBITS = 20


def take_up(work: Work, judgement: Judgement, uploads: Sequence[str]) -> None:
    """Do whatever a version of a message that has not been seen before calls for."""
    message, case, needs_attention = judgement.message, None, False
    if judgement.at_risk and not judgement.rules.exempt:
        raise_concern(work, judgement)
    if judgement.decision is not Decision.ALLOW:
        case, needs_attention = _file(work, judgement, uploads)
    elif message.album and not message.edited:
        _join_album(work, judgement, uploads)
    in_incident = bool(message.targets) and is_hostile(judgement) and incidents.note(work, judgement, case)
    if case and needs_attention and not in_incident:
        notify.summon(work, case)


def take_up_name(work: Work, judgement: Judgement) -> None:
    """A name is too short to be sure of, so it must score well over the threshold, and is never acted on."""
    thresholds, news = judgement.rules.thresholds, judgement.message
    if judgement.rules.exempt or judgement.worst.score < (thresholds.review + thresholds.remove) / 2:
        return
    piece = exhibit(work, judgement)
    key = f"name:{news.author.id}:{piece.digest}"
    if not work.store.cases.with_key(work.community.id, key):
        case = new_case(work, CaseKind.NAME, key, judgement)
        work.store.evidence.add(case, piece)
        # A nickname is the same everywhere, and a title is in one place.
        parties = case.parties if news.title else replace(case.parties, channel=None)
        notify.summon(work, replace(case, parties=parties))


def raise_concern(work: Work, judgement: Judgement) -> Case:
    """One case for a member and a day, and never an offence."""
    message = judgement.message
    key = f"concern:{message.author.id}:{day_in(work.policy, work.now)}"
    known = work.store.cases.with_key(work.community.id, key)
    case = known or new_case(work, CaseKind.CONCERN, key, judgement)
    if known and work.store.evidence.holds(case, message.channel.id, message.id) and not message.edited:
        return case
    if len(work.store.evidence.authors(case)) < MOST_EXHIBITS:
        work.store.evidence.add(case, excerpt(work, judgement))
    return work.save(case) if known and case.is_open else notify.summon(work, case.reopened())


def key_of(message: Message) -> str:
    return message_key(message.channel.id, message.id, message.album)


def is_news(work: Work, case: Case, piece: Evidence) -> bool:
    """False if the words at fault are those that the case holds, as when only a link's preview has come."""
    held = work.store.evidence.exhibits(case)
    return not any(one.digest == piece.digest and one.message == piece.message for one in held)


def keep(work: Work, case: Case, piece: Evidence, uploads: Sequence[str]) -> None:
    """Past the limit, only a version that is worse than all before it is kept."""
    if piece.worst.score > case.score or len(work.store.evidence.authors(case)) < MOST_EXHIBITS:
        work.store.evidence.add(case, piece, uploads)


def _file(work: Work, judgement: Judgement, uploads: Sequence[str]) -> tuple[Case, bool]:
    """The message's case, and whether moderators have yet to hear of it."""
    piece, key, worst = exhibit(work, judgement), key_of(judgement.message), judgement.worst
    known = work.store.cases.with_key(work.community.id, key)
    if known is None:
        case, needs_attention = new_case(work, CaseKind.MESSAGE, key, judgement), True
        work.store.evidence.add(case, piece, uploads)
    elif is_news(work, known, piece):
        keep(work, known, piece, uploads)
        case = (
            replace(known, score=worst.score, category=worst.category) if worst.score > known.score else known
        )
        dismissed = known.state in (State.OVERTURNED, State.CLOSED)
        case = replace(case.reopened(), parent_id=None) if dismissed else case
        needs_attention = dismissed or (case.is_open and case.urgent and not known.urgent)
    else:
        return known, False

    if judgement.removes and case.is_open:
        case = replace(case, automatic=True)
        sanctions.impose(work, case, [piece], strike=judgement.earns_strike)
    elif known and _is_being_removed(work, case):
        sanctions.remove(work, case, [piece])
    return work.save(case) if known or case.automatic else case, needs_attention


def _join_album(work: Work, judgement: Judgement, uploads: Sequence[str]) -> None:
    """A harmless part shares the fate of the album that it was posted in."""
    if case := work.store.cases.with_key(work.community.id, key_of(judgement.message)):
        piece = exhibit(work, judgement)
        keep(work, case, piece, uploads)
        if _is_being_removed(work, case):
            sanctions.remove(work, case, [piece])
        work.redraw(case)


def _is_being_removed(work: Work, case: Case) -> bool:
    removals = [action for action in work.store.outbox.of_case(case.id) if action.deed is Deed.REMOVE]
    return case.state is not State.OVERTURNED and any(action.stands for action in removals)
