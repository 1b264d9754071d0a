"""Pages that stand alone: one file, which runs no script and fetches nothing."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from upstander.admin.report.cloud import clouds
from upstander.admin.report.contents import Report
from upstander.domain.durations import count, spell_duration
from upstander.domain.summary import mood_warnings, period, spell_day
from upstander.domain.week import DAYS

MOST_CHANNELS = 15

_PAGES = Environment(
    loader=PackageLoader(__name__.rpartition(".")[0]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters.update(
    number="{:,}".format,
    counted=count,
    duration=spell_duration,
    day=spell_day,
    spelt=lambda category: category.replace("_", " ") or "other",
)


def render(template: str, **values: object) -> str:
    return _PAGES.get_template(template).render(values)


def weekly_page(report: Report, advice: str, chart: bytes | None) -> str:
    week = report.week
    now, before = week.whole.now, week.whole.before
    active = [
        channel
        for channel in week.channels
        if any((channel.now.messages, channel.now.cases, channel.before.cases))
    ]
    with_mood = [channel for channel in week.channels if channel.now.mood.known]
    with_mood.sort(key=lambda channel: (not channel.fall, -channel.now.mood.sampled))
    return render(
        "week.html",
        report=report,
        week=week,
        period=period(week),
        advice=advice,
        warnings=mood_warnings(week),
        chart=chart and base64.b64encode(chart).decode(),
        channels=active[:MOST_CHANNELS],
        other_channels=active[MOST_CHANNELS:],
        moods=with_mood[:MOST_CHANNELS],
        categories=sorted(now.categories + before.categories, key=lambda name: (-now.categories[name], name)),
        first_day=DAYS,
        clouds=clouds(report.live.words if report.live else {}),
    )
