"""The week so far: its key numbers at once, and the whole report from the schedule."""

from upstander.bot.routing.context import Call
from upstander.bot.routing.definition import Command, Right
from upstander.domain.views.reports import key_facts, mood_warnings, title
from upstander.domain.views.view import View
from upstander.storage.queries.jobs import JobKind


async def stats(call: Call) -> View:
    week = await call.read(
        lambda work: work.store.weeks.latest(work.community, work.now, so_far=True, brief=True)
    )
    if call.community.desk:
        await call.write(lambda work: work.store.jobs.request(work.community.id, JobKind.REPORT, work.now))
        sequel = "The whole report, with its chart, will be in the moderators' channel in a moment."
    else:
        sequel = "The whole report goes to the moderators' channel, and there is none yet. Run /setup."
    return View(title(week), (*key_facts(week), *mood_warnings(week), sequel))


COMMANDS = (Command("stats", "Report on the last seven days", Right.MODERATOR, stats),)
