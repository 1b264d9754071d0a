"""The week by day, in type that can be read at the width of a phone. It holds no member's words."""

import io
from collections.abc import Sequence
from functools import partial
from math import nan

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from upstander.domain.week import DAYS, Mood, Week

# A phone shows the chart about 330 points wide, so type of this size comes out near 12 points there.
_WIDTH_INCHES, _PANEL_INCHES, _DPI, _TYPE = 5.0, 1.75, 216, 13
_INK, _MUTED, _EARLIER = "#1c2330", "#596273", "#d3d8e0"
_BLUE, _RED, _GREEN = "#3559c7", "#c2372f", "#1b7a55"


def draw_chart(week: Week) -> bytes:
    """Draws a PNG in which each day stands beside the same day of the week before."""
    days = week.whole.days
    moods = [day.mood for day in days]
    panels = [partial(_bars, "Messages", [day.messages for day in days], _BLUE)]
    if any(cases := [day.cases for day in days]):
        panels.insert(0, partial(_bars, "Cases", cases, _RED))
    if any(mood.known for mood in moods[DAYS:]):
        panels.append(partial(_line, moods))
    figure = Figure((_WIDTH_INCHES, _PANEL_INCHES * len(panels) + 0.2), _DPI)
    figure.set_layout_engine("constrained", h_pad=0.1, w_pad=0.15)
    axes = figure.subplots(len(panels), squeeze=False)[:, 0]
    for panel, draw in zip(axes, panels, strict=True):
        draw(panel)
        panel.set(xlim=(-0.55, DAYS - 0.45), yticks=[])
        panel.set_xticks(range(DAYS), [f"{day:%a}" for day in week.dates], fontsize=_TYPE, color=_MUTED)
        panel.tick_params(length=0)
        panel.spines[["left", "right", "top"]].set_visible(False)
        panel.spines["bottom"].set_color(_EARLIER)
    if week.comparable:
        axes[0].set_title("grey: the week before", loc="right", fontsize=_TYPE - 1, color=_MUTED)
    image = io.BytesIO()
    figure.savefig(image, format="png", facecolor="white", metadata={"Software": None})
    return image.getvalue()


def _bars(title: str, counts: Sequence[int], colour: str, axes: Axes) -> None:
    _set_title(axes, title)
    before, now = counts[:DAYS], counts[DAYS:]
    axes.bar([day - 0.32 for day in range(DAYS)], before, 0.16, color=_EARLIER)
    bars = axes.bar(range(DAYS), now, 0.44, color=colour)
    axes.bar_label(bars, [_short(number) for number in now], padding=2, fontsize=_TYPE, color=_INK)
    axes.set_ylim(0, 1.25 * max(*counts, 3))


def _line(moods: Sequence[Mood], axes: Axes) -> None:
    _set_title(axes, "Mood")
    axes.set_title("from −100 to +100", loc="right", fontsize=_TYPE - 1, color=_MUTED)
    balances = [mood.balance if mood.known else nan for mood in moods]
    axes.plot(balances[:DAYS], ".-", color=_EARLIER, linewidth=2)
    axes.plot(balances[DAYS:], "o-", color=_GREEN, linewidth=2.5)
    for day, mood in enumerate(moods[DAYS:]):
        if mood.known:
            label = axes.annotate(str(mood), (day, mood.balance), (0, 7), textcoords="offset points")
            label.set(ha="center", fontsize=_TYPE, color=_INK)
    known = [mood.balance for mood in moods if mood.known]
    # A wide margin keeps a few points of chance from looking like a collapse.
    margin = max(20, 0.4 * (max(known) - min(known)))
    axes.set_ylim(min(known) - margin / 2, max(known) + margin)


def _set_title(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=_TYPE + 2, fontweight="bold", color=_INK)


def _short(number: int) -> str:
    for unit, letter in ((10**6, "M"), (10**3, "k")):
        if number >= 0.9995 * unit:
            return f"{number / unit:.{1 if number < 9.95 * unit else 0}f}{letter}"
    return str(number)
