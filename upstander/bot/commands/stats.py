"""The week so far: its key numbers and its people at once, and the whole report from the schedule."""

from upstander.bot.routing.context import CommandContext
from upstander.bot.routing.definition import Command, Permission
from upstander.config.units import DAY, WEEK
from upstander.domain.views.people import as_blocks, sections
from upstander.domain.views.reports import key_facts, mood_warnings, title
from upstander.domain.views.view import View
from upstander.storage.queries.jobs import JobKind
from upstander.storage.queries.people import MOST_LISTED


async def stats(ctx: CommandContext) -> View:
    week = await ctx.read(lambda tx: tx.store.weeks.latest(tx.community, tx.now, so_far=True, brief=True))
    if ctx.community.mod_channel:
        await ctx.write(lambda tx: tx.store.jobs.request(tx.community.id, JobKind.REPORT, tx.now))
        sequel = "The whole report, with its chart, will be in the moderators' channel in a moment."
    else:
        sequel = "The whole report goes to the moderators' channel, and there is none yet. Run /setup."
    return View(title(week), (*key_facts(week), *mood_warnings(week), sequel))


async def people(ctx: CommandContext) -> View:
    """Names the people of the report. They are looked up now, so an erased name is gone."""
    # The report covers seven whole days, and is read on the eighth or later.
    found = await ctx.read(lambda tx: tx.store.people.since(tx.community.id, tx.now - WEEK - DAY))
    lists = sections(found, ctx.community.policy, ctx.now, named=True)
    nobody = "Nobody was targeted or offended repeatedly, and nothing serious is open."
    return View("People in the last eight days", (*as_blocks(lists, MOST_LISTED),) or (nobody,), expires=True)


COMMANDS = (
    Command("stats", "Report on the last seven days", Permission.MODERATOR, stats),
    Command(
        "people", "Name who was targeted this week, and who keeps offending", Permission.MODERATOR, people
    ),
)
