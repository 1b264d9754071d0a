"""Asking which community a command is meant for, a few at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from upstander.bot.context import Services
from upstander.bot.routing.context import CommandError
from upstander.bot.routing.definition import Invocation
from upstander.domain.community import Community
from upstander.domain.message import Member
from upstander.domain.views.text import clip, count
from upstander.domain.views.view import Button, View, say

RESUME = "resume"
# In a button's code, in place of a community's id.
NONE_OF_THESE = 0
MOST_CHOICES = 20


@dataclass(frozen=True, slots=True)
class _Parked:
    """A command that waits for its caller to say which community it means."""

    line: str
    options: dict[str, str]
    mentioned: dict[str, Member]
    unasked: list[int] = field(default_factory=list)


async def ask_which(
    services: Services, invocation: Invocation, theirs: Sequence[Community], unasked: Sequence[int]
) -> View:
    """Asks which community is meant. In those `unasked`, the caller has not been looked for yet."""
    options = {name: value for name, value in invocation.options.items() if isinstance(value, str)}
    later = [*(community.id for community in theirs[MOST_CHOICES:]), *unasked]
    parked = _Parked(invocation.line, options, dict(invocation.mentioned), later)
    code = await services.db.write(
        lambda store: store.tickets.issue_code(_holder(invocation), parked, services.clock())
    )
    buttons = [Button(clip(str(one.chat), 60), one.id, f"{RESUME} {code}") for one in theirs[:MOST_CHOICES]]
    text = "Which community do you mean?" if theirs else "The bot has not found a community of yours yet."
    if later:
        buttons.append(Button("Look further", NONE_OF_THESE, f"{RESUME} {code}"))
        text += (
            f" It can look in {count(len(later), 'other')}, or you can give the command in the one you mean."
        )
    return say(text, buttons=tuple(buttons))


async def resumed(services: Services, invocation: Invocation) -> tuple[Invocation, list[int]]:
    """Finds the command that an answer is about and, if the answer is to look further, where to look."""
    name, _, code = invocation.line.partition(" ")
    if name != RESUME or invocation.community is None:
        return invocation, []
    parked = await services.db.write(
        lambda store: store.tickets.redeem(code, _holder(invocation), _Parked, services.clock())
    )
    if parked is None:
        raise CommandError("That question was for someone else, or has lapsed. Give the command again.")
    invocation = replace(invocation, line=parked.line, options=parked.options, mentioned=parked.mentioned)
    return invocation, parked.unasked if invocation.community == NONE_OF_THESE else []


def _holder(invocation: Invocation) -> str:
    return f"{RESUME}:{invocation.platform}:{invocation.caller.id}"
