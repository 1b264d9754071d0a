"""The weekly report's page."""

import base64

from upstander.admin.pages import render
from upstander.admin.report.cloud import clouds
from upstander.admin.report.contents import Report
from upstander.domain.views.reports import mood_warnings, period
from upstander.domain.week import DAYS

MOST_CHANNELS = 15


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
        people=report.lists,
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
