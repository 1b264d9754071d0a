"""What the commands that change a community's policy share."""

from collections.abc import Awaitable, Callable

from upstander.bot.context import Work
from upstander.bot.routing.context import Call
from upstander.bot.routing.definition import Argument, Command, Kind, Right
from upstander.config.policy import Policy
from upstander.domain.views.view import View, say

STATE = Argument("state", "On or off", Kind.WORD, choices=("on", "off"))


def setting(
    name: str, summary: str, handler: Callable[..., Awaitable[View]], example: str, *arguments: Argument
) -> Command:
    return Command(
        f"settings {name}", summary, Right.ADMIN, handler, arguments, f"/settings {name} {example}".strip()
    )


async def change_policy(call: Call, what: str, change: Callable[[Policy], Policy], *advice: str) -> View:
    """Change it, record who did, and say what it is now."""

    def store(work: Work) -> None:
        work.store.communities.set_policy(work.community.id, change(work.policy))
        call.record(work, what)

    await call.write(store)
    return say(what, *advice)
