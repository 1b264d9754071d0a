"""A view as a Discord message, in which no member's words can act as markup, link or mention."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

import discord

from upstander.bot.platforms.content import in_reading_order, shortened
from upstander.domain.message import Role
from upstander.domain.views.text import clip
from upstander.domain.views.view import Block, Button, Fact, File, Link, Quote, Tone, View

TITLE_LIMIT = 256
DESCRIPTION_LIMIT = 4096
LABEL_LIMIT = 80
ROW_BUTTONS = 5
FILE_LIMIT = 10
UPLOAD_LIMIT = 10 * 2**20

_COLOURS = {Tone.PLAIN: 0x5865F2, Tone.GOOD: 0x23A55A, Tone.WARNING: 0xF0B232, Tone.DANGER: 0xDA373C}
_STYLES = {Tone.GOOD: discord.ButtonStyle.success, Tone.DANGER: discord.ButtonStyle.danger}

_MARKUP = re.compile(
    r"""[\\*_~|`<>\[\]#@]
    | :(?=\S)           # addresses and emoji
    | \.(?=\w+/)        # invitations, which need no scheme
    | -(?=[\s#])        # lists and small print
    | (?<=\d)\.(?=\s)   # numbered lists, which Discord would renumber
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Rendered:
    content: str | None
    embeds: list[discord.Embed]
    files: list[discord.File]
    buttons: discord.ui.View
    mentions: discord.AllowedMentions

    async def send(
        self, place: discord.abc.Messageable, nonce: str = discord.utils.MISSING
    ) -> discord.Message:
        return await place.send(
            self.content,
            embeds=self.embeds,
            files=self.files,
            view=self.buttons,
            allowed_mentions=self.mentions,
            nonce=nonce or None,  # type: ignore[arg-type]
        )

    async def replace(self, target: discord.PartialMessage | discord.Interaction) -> None:
        """Take the place of a message, or of an interaction's "thinking". This notifies nobody."""
        edit = target.edit_original_response if isinstance(target, discord.Interaction) else target.edit
        await edit(
            content=self.content,
            embeds=self.embeds,
            attachments=self.files,
            view=self.buttons,
            allowed_mentions=discord.AllowedMentions.none(),
        )


def draw(view: View) -> Rendered:
    files, left_out = _uploadable(view.files)
    notes = [f"{file.name} is left out: it is more than Discord lets a bot upload." for file in left_out]
    card = discord.Embed(
        title=_title(view.title) or None,
        description=_description([*view.blocks, *notes]) or None,
        colour=_COLOURS[view.tone],
    )
    pictures = [f"attachment://{file.name}" for file in files if file.inline]
    if pictures:
        card.set_image(url=pictures[0])
    embeds = [card] if card.title or card.description or pictures else []
    embeds += [discord.Embed(colour=card.colour).set_image(url=picture) for picture in pictures[1:]]

    content, mentions = None, discord.AllowedMentions.none()
    if isinstance(view.ping, Role):
        content, mentions.roles = f"<@&{view.ping.id}>", [discord.Object(view.ping.id)]
    elif view.ping:
        content, mentions.users = f"<@{view.ping.id}>", [discord.Object(view.ping.id)]

    uploads = [discord.File(io.BytesIO(file.data), file.name) for file in files]
    return Rendered(content, embeds, uploads, _buttons(view.buttons), mentions)


def for_all_ages(view: View) -> View:
    files = tuple(file for file in view.files if not file.adult)
    if files == view.files:
        return view
    note = "The picture comes from an age-restricted channel, and this is not one, so it has no preview here."
    return replace(view, files=files, blocks=(*view.blocks, note))


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", in_reading_order(text))


def _title(text: str) -> str:
    escaped = escape(text)
    return escaped if len(escaped) <= TITLE_LIMIT else escape(clip(text, TITLE_LIMIT // 2))


def _description(blocks: list[Block]) -> str:
    def written(blocks: list[Block]) -> str:
        return "\n".join(map(_block, blocks))

    return written(
        shortened(blocks, DESCRIPTION_LIMIT, lambda cut: len(written(cut)) <= DESCRIPTION_LIMIT)
    ).strip()


def _block(block: Block) -> str:
    match block:
        case Fact(name, value):
            return f"**{escape(name)}:** {escape(value)}"
        case Quote(heading, text):
            # Nothing is markup inside a code block, and a zero-width space keeps backticks from ending it.
            words = re.sub("`(?=`)", "`\u200b", text)
            label = f"**{escape(heading)}**\n" if heading else ""
            return f"{label}```\n{words}\n```"
        case Link(label, url):
            return f"[{escape(label)}]({quote(url, safe=':/?#@&=%+,;')})"
    return escape(block)


def _uploadable(files: Sequence[File]) -> tuple[list[File], list[File]]:
    kept: list[File] = []
    left_out = []
    for file in files:
        if len(kept) < FILE_LIMIT and sum(len(each.data) for each in (*kept, file)) <= UPLOAD_LIMIT:
            kept.append(file)
        else:
            left_out.append(file)
    return kept, left_out


def _buttons(buttons: Sequence[Button]) -> discord.ui.View:
    rows = discord.ui.View(timeout=None)
    # Discord refuses a message in which two buttons share an id.
    unique, row, filled = {button.code: button for button in buttons}, 0, 0
    for code, button in unique.items():
        if filled == ROW_BUTTONS or (filled and button.new_row):
            row, filled = row + 1, 0
        filled += 1
        style, label = (
            _STYLES.get(button.tone, discord.ButtonStyle.secondary),
            clip(button.label, LABEL_LIMIT),
        )
        rows.add_item(discord.ui.Button(label=label, style=style, custom_id=code, row=row))
    # The library keeps no stopped view in memory. A press is recognised by its id alone.
    rows.stop()
    return rows
