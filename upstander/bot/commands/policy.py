"""What the commands that change a community's policy share."""

from collections.abc import Awaitable, Callable

from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.config.policy import Policy
from upstander.domain.views.view import View, say

STATE = Argument("state", "On or off", Kind.WORD, choices=("on", "off"))


def setting(
    name: str, summary: str, handler: Callable[..., Awaitable[View]], example: str, *arguments: Argument
) -> Command:
    return Command(
        f"settings {name}",
        summary,
        Permission.ADMIN,
        handler,
        arguments,
        f"/settings {name} {example}".strip(),
    )


async def change_policy(
    ctx: CommandContext, what: str, change: Callable[[Policy], Policy], *advice: str
) -> View:
    """Changes the policy, records who did, and says what it is now."""

    def store(tx: CommunityTx) -> None:
        tx.store.communities.set_policy(tx.community.id, change(tx.policy))
        ctx.record(tx, what)

    await ctx.write(store)
    return say(what, *advice)
