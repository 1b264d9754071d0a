"""Takes each new message through its conversation, and on to whatever cases it calls for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from upstander.bot.cases import incidents, notify, opening, raids, sanctions
from upstander.bot.cases.evidence import add_context, excerpt
from upstander.bot.context import CommunityTx
from upstander.config.policy import Mode
from upstander.config.thresholds import Decision
from upstander.config.units import MINUTE
from upstander.domain.action import GoneReason
from upstander.domain.assessment import Assessment, Finding
from upstander.domain.case import Case, Severity, State
from upstander.domain.community import aimed_at, rules_for
from upstander.domain.conversation.floods import RecentFlags
from upstander.domain.conversation.friends import among_friends
from upstander.domain.conversation.reading import Reading, follow, take_turn
from upstander.domain.conversation.recent import read_together
from upstander.domain.conversation.targets import SURE
from upstander.domain.conversation.tone import HURT, hostility_of, own_words
from upstander.domain.conversation.turns import Conversation, Stance, Turn
from upstander.domain.message import Channel, Member, Message, Part, Source
from upstander.storage.store import Store

# In a cluster, an edit this soon can be judged before the message itself.
JUST_POSTED = 2 * MINUTE


class Conversations:
    """The conversations that a batch of messages belongs to, held for one transaction."""

    def __init__(self, store: Store, assessments: Sequence[Assessment]) -> None:
        self._store = store
        self._channels = store.conversations.load(
            {(a.community_id, a.message.channel.id) for a in assessments}
        )
        self._flags: dict[int, RecentFlags] = {}

    def handle(self, tx: CommunityTx, assessment: Assessment) -> Assessment:
        """Does what a new version of a message calls for. Returns it as the conversation has it read."""
        conversation = self._channels[assessment.community_id, assessment.message.channel.id]
        message, reading = assessment.message, None
        maybe_old = message.maybe_unchanged and _is_first_sight(tx, message)
        if maybe_old or message.blocked:
            assessment = replace(assessment, rules=replace(assessment.rules, mode=Mode.REVIEW))
        if not maybe_old:
            assessment, reading = _read(tx, conversation, assessment)
        case, is_news = opening.handle(tx, assessment)
        if reading and reading.worth_keeping:
            case = _remember(tx, conversation, assessment, reading, case)
        if case and message.blocked:
            sanctions.note_gone(tx, case, message.channel.id, message.id, GoneReason.BLOCKED)
            if case.severity < Severity.SERIOUS and not case.parent_id:
                # It has been dealt with, so it only goes into the member's history.
                tx.save(replace(case, state=State.CLOSED, decided_at=tx.now))
                return assessment
        if case and is_news and not case.parent_id and reading:
            case = raids.gather(tx, self._flags_of(tx), assessment, case)
        if case and is_news and not case.parent_id:
            add_context(tx, case, assessment.message)
            notify.notify_moderators(tx, case)
        return assessment

    def save(self, now: float) -> None:
        self._store.conversations.save(self._channels)
        for community_id, flags in self._flags.items():
            self._store.conversations.save_flags(community_id, flags, now)

    def _flags_of(self, tx: CommunityTx) -> RecentFlags:
        if tx.community.id not in self._flags:
            self._flags[tx.community.id] = self._store.conversations.flags(tx.community.id)
        return self._flags[tx.community.id]


def may_open_a_case(assessment: Assessment) -> bool:
    if assessment.decision is not Decision.ALLOW or assessment.at_risk or assessment.referral:
        return True
    objects = own_words(assessment).signals.get("objecting", 0.0) >= HURT
    return objects or bool(hostility_of(assessment) or assessment.message.fragments)


def count_gesture(
    tx: CommunityTx, author: Member, target: Member, channel: Channel, key: str, words: str, hostility: float
) -> None:
    """Counts towards incidents something hostile that is no message, such as a mocking reaction.

    It counts once for each `key`. The card shows `words`. A plain insult has a `hostility` of about 0.9.
    """
    message = Message(tx.community.chat, channel, "", author, tx.now, (Part(Source.OWN, words),))
    rules, place = rules_for(tx.policy, message, tx.now), (tx.community.id, channel.id)
    if rules.exempt or author.id == target.id:
        return
    finding = Finding(Source.OWN, words, hostility, "cruelty")
    assessment = Assessment(replace(message, targets=(target,)), rules, [finding], "", community_id=place[0])
    held = tx.store.conversations.load([place])
    turn = Turn(author.id, tx.now, key, hostility, target=target.id, certainty=1.0)
    reading = take_turn(held[place], turn, assessment, partial(tx.store.hostile.involving, tx.community.id))
    _remember(tx, held[place], assessment, reading, None)
    tx.store.conversations.save(held)


def _is_first_sight(tx: CommunityTx, message: Message) -> bool:
    """Whether an old message has no earlier version on record, so that nothing shows it to have changed."""
    if tx.now - message.sent_at < JUST_POSTED:
        return False
    # Pictures add a verdict of their own.
    return len(tx.store.verdicts.of_message(tx.community.id, message)) <= 1 + bool(message.attachments)


def _read(tx: CommunityTx, conversation: Conversation, sent: Assessment) -> tuple[Assessment, Reading | None]:
    """Gives the assessment with the target that was found, and the leniency that it has earned."""
    assessment = read_together(conversation, sent) if sent.message.fragments else sent
    message = assessment.message
    if message.repost_of:
        originals = (turn for turn in conversation.turns if turn.message == message.repost_of)
        excused = any(turn.stance in (Stance.BANTER, Stance.RETORT) for turn in originals)
        return replace(assessment, ceiling=Decision.ALLOW) if excused else assessment, None
    if not message.author.id:
        return assessment, None
    at = tx.now if message.edited else min(message.sent_at, tx.now)
    memory, here = tx.store.hostile, tx.community.id
    reading = follow(
        conversation, assessment, at, partial(memory.involving, here), partial(memory.words_of, here)
    )
    if reading.turn.hostility:
        known = reading.turn.certainty >= SURE
        target = _member(conversation, message, reading.turn.target) if known else None
        assessment = replace(assessment, target=target, ceiling=reading.ceiling)
        if reading.turn.stance is Stance.ATTACK and reading.ceiling is Decision.REVIEW:
            assessment = among_friends(assessment)
    if assessment is not sent and (assessment.decision, assessment.worst) != (sent.decision, sent.worst):
        tx.store.verdicts.amend(tx.community.id, assessment)
    return assessment, reading


def _remember(
    tx: CommunityTx, conversation: Conversation, assessment: Assessment, reading: Reading, case: Case | None
) -> Case | None:
    """Stores a turn, and opens or extends an incident. Returns the message's case as it then is."""
    turn, message = reading.turn, assessment.message
    item = excerpt(tx, assessment) if turn.hostility else None
    tx.store.hostile.add(tx.community.id, message.channel.id, turn, item)
    tx.store.hostile.aim(tx.community.id, message.channel.id, reading.claimed)
    victim = (reading.bullying or reading.claimed or [turn])[0].target
    if (
        victim
        and incidents.note(tx, reading, _member(conversation, message, victim), message.channel)
        and case
    ):
        return tx.store.cases.get(tx.community.id, case.id)
    return case


def _member(conversation: Conversation, message: Message, member_id: str) -> Member:
    return next((one for one in aimed_at(message) if one.id == member_id), None) or conversation.member(
        member_id
    )
