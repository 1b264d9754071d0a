"""The last few messages of each channel, held in memory so that a new one can be read beside them."""

from collections import deque
from dataclasses import replace

from cachetools import TTLCache

from upstander.config.thresholds import CONCERN_THRESHOLD, Decision
from upstander.config.units import MINUTE
from upstander.domain.assessment import Assessment, worst_first
from upstander.domain.conversation.turns import Conversation
from upstander.domain.message import Line, Member, Message, Part, Sender, Source

HELD_FOR = 30 * MINUTE
LINES_SHOWN = 3
# Messages of up to this many words, this close together, are also read as one.
SHORT_WORDS, SHORT_GAP = 3, 1.5 * MINUTE
# What reading them together must add to the score of each.
GAIN = 0.05
# A proxy bot reposts a message within this time, with at most this many characters of its tag cut off.
REPOST_SECONDS, TAG_CHARACTERS = 10, 16
_CHANNELS, _LINES, _CHARACTERS = 5000, 12, 200


class RecentMessages:
    def __init__(self) -> None:
        self._lines: TTLCache[tuple[str, str], deque[Line]] = TTLCache(_CHANNELS, HELD_FOR)
        self._personas: TTLCache[tuple[str, Member], Member] = TTLCache(_CHANNELS, HELD_FOR)

    def with_context(self, message: Message) -> Message:
        """Notes a new message, and gives it back with what came before it."""
        if message.edited or message.is_name_event or not message.author.id:
            return message
        place, author, at = (message.chat.id, message.channel.id), message.author, message.sent_at
        lines = self._lines.get(place) or deque(maxlen=_LINES)
        text = " ".join([part.text for part in message.parts if part.source is Source.OWN])
        earlier = [one for one in lines if 0 <= at - one.at < HELD_FOR and one.id != message.id]
        if author.kind is Sender.WEBHOOK and (original := _reposted(earlier, text, at)):
            self._personas[message.chat.id, author] = Member(original.author, original.name)
            return replace(message, repost_of=original.id)
        # Storing them again puts off their expiry, for which once a minute is enough.
        if not lines or at // MINUTE != lines[-1].at // MINUTE:
            self._lines[place] = lines
        lines.append(Line(message.id, author.id, author.name, text[:_CHARACTERS], at, len(text)))
        if not earlier:
            return message
        parts, targets, fragments = message.parts, message.targets, _fragments(earlier, lines[-1])
        if fragments:
            parts += (Part(Source.JOINED, " ".join([*(one.text for one in fragments), text])),)
        if targets and self._personas:
            targets = tuple(self._personas.get((message.chat.id, one), one) for one in targets)
        return replace(
            message, parts=parts, targets=targets, before=tuple(earlier[-LINES_SHOWN:]), fragments=fragments
        )


def _reposted(earlier: list[Line], text: str, at: float) -> Line | None:
    """The member's message that a webhook has just repeated."""
    for line in reversed(earlier):
        fits = text and at - line.at <= REPOST_SECONDS and 0 <= line.length - len(text) <= TAG_CHARACTERS
        if fits and text[: _CHARACTERS - TAG_CHARACTERS] in line.text:
            return line
    return None


def _fragments(earlier: list[Line], latest: Line) -> tuple[Line, ...]:
    """The short messages of one member that lead up to another. A repeat adds nothing."""
    if not _is_short(latest):
        return ()
    run = [latest]
    for line in reversed(earlier):
        if line.author == latest.author:
            if not _is_short(line) or run[-1].at - line.at > SHORT_GAP or run[-1].text == line.text:
                break
            run.append(line)
    return tuple(run[:0:-1])


def _is_short(line: Line) -> bool:
    return line.length < _CHARACTERS and 0 < len(line.text.split(maxsplit=SHORT_WORDS)) <= SHORT_WORDS


def read_together(conversation: Conversation, assessment: Assessment) -> Assessment:
    """Makes the joined words of short messages the latest one's own, if they say what none says alone."""
    message = assessment.message
    parts = tuple(part for part in message.parts if part.source is not Source.JOINED)
    findings = [one for one in assessment.findings if one.source is not Source.JOINED]
    alone = replace(assessment, message=replace(message, parts=parts, fragments=()), findings=findings)
    joined = next((one for one in assessment.findings if one.source is Source.JOINED), None)
    if not joined or alone.decision is Decision.REMOVE:
        return alone
    ids = {line.id for line in message.fragments}
    apart = max([alone.worst.score, *(turn.score for turn in conversation.turns if turn.message in ids)])
    review = assessment.rules.thresholds.review
    abusive = joined.score > apart if apart >= review else joined.score >= max(review, apart + GAIN)
    if not abusive and (joined.concern < CONCERN_THRESHOLD or alone.at_risk):
        return alone
    parts = (Part(Source.OWN, joined.text), *(part for part in parts if part.source is not Source.OWN))
    # They may never have been meant as one sentence, so a person must look.
    findings = [
        replace(joined, source=Source.OWN, doubtful=True),
        *(f for f in findings if f.source is not Source.OWN),
    ]
    return replace(
        assessment, message=replace(message, parts=parts), findings=worst_first(findings, assessment.rules)
    )
