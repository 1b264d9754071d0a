"""The weekly report: a few lines and a chart for the moderators' channel, and a page with the rest."""

from upstander.admin.report.advice import suggest
from upstander.admin.report.chart import draw_chart
from upstander.admin.report.contents import Report, gather
from upstander.admin.report.page import weekly_page
from upstander.config.settings import Settings
from upstander.domain.community import Community
from upstander.domain.views.people import as_blocks
from upstander.domain.views.reports import key_facts, mood_warnings, title
from upstander.domain.views.view import Block, Button, Fact, File, Tone, View
from upstander.storage.store import Store

__all__ = ["weekly_view"]

_PEOPLE_POSTED = 3


def weekly_view(
    store: Store, community: Community, settings: Settings, now: float, *, so_far: bool = False
) -> View:
    """Reports on the seven days up to yesterday or, for someone who asks in mid-week, up to this moment."""
    report = gather(store, community, settings, now, so_far=so_far)
    week, advice = report.week, suggest(report)
    chart = draw_chart(week) if week.whole.now.messages or week.whole.now.cases else None
    name = f"week-{week.last_day}"
    page = File(f"{name}.html", weekly_page(report, advice, chart).encode())
    return View(
        title=title(week),
        blocks=tuple(_summary(report, advice)),
        buttons=(Button("Show names", community.id, "people"),) if report.people else (),
        files=(File(f"{name}.png", chart, inline=True), page) if chart else (page,),
        tone=Tone.WARNING if week.falls or report.people.serious else Tone.PLAIN,
    )


def _summary(report: Report, advice: str) -> list[Block]:
    """Puts what a moderator can act on first, and the figures last."""
    return [
        report.headline,
        *as_blocks(report.lists, _PEOPLE_POSTED),
        Fact("Suggested", advice),
        Fact("Learning", report.learning),
        *key_facts(report.week),
        *(Fact("Early warning", warning) for warning in mood_warnings(report.week)),
    ]
