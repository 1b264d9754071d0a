"""A view as a Telegram message. Styles go as entities, not markup, so members' words need no escaping."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from telegram import ForceReply, InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity

from upstander.bot.platforms.content import in_reading_order, shortened
from upstander.domain.message import Member
from upstander.domain.views.text import clip
from upstander.domain.views.view import Block, Button, Fact, Link, Quote, Tone, View

TEXT_LIMIT = 4096
# Telegram drops the entities past this many, and a quotation without its entity would come alive.
ENTITY_LIMIT = 100
TITLE_LIMIT = 256
LABEL_LIMIT = 64
ROW_BUTTONS = 3
# What a phone shows of a row's labels before it cuts them.
ROW_LETTERS = 32

_MARKS = {Tone.GOOD: "✅ ", Tone.WARNING: "⚠️ ", Tone.DANGER: "🚨 "}
# Telegram makes mentions, tags and links of plain text by itself. A word joiner, which is unseen, stops it.
_LIVE = re.compile(r"(?:[@#$]|(?<![\w/])/)(?=\w)|(?<=[^\s.])\.(?=[^\W\d])|(?<=\d)\.(?=\d+\.\d)|:(?=//)")
# A tap on a command sends it without its arguments, so "/undo 12" would undo some other case. As code, a tap
# copies all of it.
_COMMAND = re.compile(r"((?<![\w/])/[A-Za-z0-9_]+(?: (?:[0-9]+|[A-Z0-9]{8})\b)?)")
_WORD_JOINER = "\u2060"


class Span(NamedTuple):
    text: str
    style: str = ""
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Rendered:
    text: str
    entities: Sequence[MessageEntity] = ()
    markup: InlineKeyboardMarkup | ForceReply | None = None


def draw(view: View) -> Rendered:
    head = []
    if view.title:
        head += [Span(_MARKS.get(view.tone, "") + escape(clip(view.title, TITLE_LIMIT)), "bold"), Span("\n")]
    if isinstance(view.ping, Member) and view.ping.id.isdecimal():
        head += [Span("On call: "), mention(view.ping, escape(clip(str(view.ping), TITLE_LIMIT))), Span("\n")]

    def drawn(blocks: list[Block]) -> Rendered:
        spans = head + [span for block in blocks for span in (*_spans(block), Span("\n"))]
        return written(spans[:-1], _keyboard(view.buttons))

    def fits(blocks: list[Block]) -> bool:
        rendered = drawn(blocks)
        return units(rendered.text) <= TEXT_LIMIT and len(rendered.entities) <= ENTITY_LIMIT

    return drawn(shortened(view.blocks, TEXT_LIMIT, fits))


def written(spans: Sequence[Span], markup: InlineKeyboardMarkup | ForceReply | None = None) -> Rendered:
    entities, offset = [], 0
    for span in spans:
        if span.style and span.text.strip():
            entities.append(MessageEntity(span.style, offset, units(span.text), url=span.url))
        offset += units(span.text)
    text = "".join(span.text for span in spans)
    # Telegram refuses a message with no text.
    return Rendered(text if text.strip() else "…", entities, markup)


def mention(member: Member, words: str) -> Span:
    return Span(words, "text_link", f"tg://user?id={member.id}")


def link_button(label: str, url: str) -> InlineKeyboardMarkup:
    return InlineKeyboardMarkup.from_button(InlineKeyboardButton(clip(label, LABEL_LIMIT), url=url))


def escape(text: str) -> str:
    return _LIVE.sub(rf"\g<0>{_WORD_JOINER}", in_reading_order(text))


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def _spans(block: Block) -> Iterator[Span]:
    match block:
        case Fact(name, value):
            yield from (Span(f"{escape(name)}:", "bold"), *_prose(f" {value}"))
        case Quote(heading, text):
            if heading:
                yield from (Span(escape(heading), "bold"), Span("\n"))
            yield Span(text, "pre")
        case Link(label, url):
            yield Span(escape(label), "text_link" if url else "", url)
        case _:
            yield from _prose(block)


def _prose(text: str) -> Iterator[Span]:
    for place, words in enumerate(_COMMAND.split(text)):
        yield Span(words, "code") if place % 2 else Span(escape(words))


def _keyboard(buttons: Sequence[Button]) -> InlineKeyboardMarkup | None:
    rows: list[list[InlineKeyboardButton]] = []
    for button in buttons:
        key = InlineKeyboardButton(clip(button.label, LABEL_LIMIT), callback_data=button.code)
        row = [*rows[-1], key] if rows and not button.new_row else []
        # The buttons of a row share its width equally.
        if 0 < len(row) <= ROW_BUTTONS and len(row) * max(len(each.text) for each in row) <= ROW_LETTERS:
            rows[-1] = row
        else:
            rows.append([key])
    return InlineKeyboardMarkup(rows) if rows else None
