"""The week so far: its key numbers at once, and the whole report from the schedule."""

from upstander.bot.routing.context import CommandContext
from upstander.bot.routing.definition import Command, Permission
from upstander.domain.views.reports import key_facts, mood_warnings, title
from upstander.domain.views.view import View
from upstander.storage.queries.jobs import JobKind


async def stats(ctx: CommandContext) -> View:
    week = await ctx.read(lambda tx: tx.store.weeks.latest(tx.community, tx.now, so_far=True, brief=True))
    if ctx.community.mod_channel:
        await ctx.write(lambda tx: tx.store.jobs.request(tx.community.id, JobKind.REPORT, tx.now))
        sequel = "The whole report, with its chart, will be in the moderators' channel in a moment."
    else:
        sequel = "The whole report goes to the moderators' channel, and there is none yet. Run /setup."
    return View(title(week), (*key_facts(week), *mood_warnings(week), sequel))


COMMANDS = (Command("stats", "Report on the last seven days", Permission.MODERATOR, stats),)
