"""Answering commands, presses and forms: acknowledged at once, and seen by the caller alone."""

import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, Self, cast

import discord

from upstander.bot.platforms.base import BotEvents, RefusedError, TryLaterError
from upstander.bot.platforms.discord.errors import translated
from upstander.bot.platforms.discord.parse import PLATFORM, channel_of, chat_of, member_of
from upstander.bot.platforms.discord.render import draw
from upstander.bot.routing.definition import Argument, Invocation
from upstander.domain.message import Message
from upstander.domain.views.text import clip
from upstander.domain.views.view import BUTTON_CODE, Button, say

log = logging.getLogger(__name__)

FORM_LABEL_LIMIT = 45
DESCRIPTION_LIMIT = 100
ANSWER_LIMIT = 2000

type AnyButton = discord.ui.Button[discord.ui.View]


def invocation_of(interaction: discord.Interaction, line: str) -> Invocation:
    guild, channel = interaction.guild, interaction.channel
    return Invocation(
        str(interaction.id),
        PLATFORM,
        member_of(interaction.user),
        line,
        chat=chat_of(guild) if guild else None,
        channel=channel_of(channel) if guild and channel else None,
    )


async def answer(
    interaction: discord.Interaction,
    events: BotEvents,
    invocation: Invocation,
    find_subject: Callable[[], Awaitable[Message]] | None = None,
) -> None:
    """Runs a command and shows its reply. One that cannot be acknowledged is not run, and shows as failed."""
    try:
        with translated():
            await interaction.response.defer(ephemeral=True, thinking=True)
        try:
            subject = await find_subject() if find_subject else None
        except (RefusedError, TryLaterError) as error:
            view = say(str(error))
        else:
            view = (await events.invoke(replace(invocation, subject=subject))).view
        with translated():
            await draw(view).replace(interaction)
    except (RefusedError, TryLaterError) as error:
        log.warning("A command on Discord went unanswered. %s", error)


def press_handler(events: BotEvents) -> type[discord.ui.DynamicItem[AnyButton]]:
    """The class by which the library recognises our buttons, whichever process posted them."""

    class Press(discord.ui.DynamicItem[AnyButton], template=BUTTON_CODE):
        @classmethod
        async def from_custom_id(
            cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str], /
        ) -> Self:
            return cls(cast(AnyButton, item))

        async def callback(self, interaction: discord.Interaction) -> None:
            button = cast(Button, Button.from_code(self.custom_id))
            if question := events.question(button):
                with translated():
                    await interaction.response.send_modal(_form(button, self.item.label, question))
            else:
                await answer(interaction, events, _pressed(interaction, button))

    return Press


async def answer_form(interaction: discord.Interaction, events: BotEvents) -> None:
    """Runs a submitted form. It bears its button's code, so that it too outlives the process."""
    data = cast(dict[str, Any], interaction.data)
    if button := Button.from_code(data["custom_id"]):
        fields = [label["component"] for label in data["components"]]
        typed = {field["custom_id"]: field["value"] for field in fields if field.get("value")}
        await answer(interaction, events, replace(_pressed(interaction, button), options=typed))


def _pressed(interaction: discord.Interaction, button: Button) -> Invocation:
    return replace(invocation_of(interaction, button.line), community=button.community)


def _form(button: Button, label: str | None, question: Argument) -> discord.ui.Modal:
    name = clip(question.name.capitalize(), FORM_LABEL_LIMIT)
    form = discord.ui.Modal(title=clip(label or name, FORM_LABEL_LIMIT), custom_id=button.code)
    field: discord.ui.TextInput[discord.ui.Modal] = discord.ui.TextInput(
        custom_id=question.name,
        style=discord.TextStyle.paragraph,
        required=question.required,
        max_length=ANSWER_LIMIT,
    )
    description = clip(question.description, DESCRIPTION_LIMIT)
    form.add_item(discord.ui.Label(text=name, description=description, component=field))
    form.stop()
    return form
