"""An incident on its card: what it looks like, and its messages in order."""

from collections import Counter
from collections.abc import Iterator

from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import gist
from upstander.domain.case import Pattern, Purpose
from upstander.domain.community import day_in, local_time
from upstander.domain.views.text import count
from upstander.domain.views.view import Block, Fact, Quote

TIMELINE_LINES = 8


def timeline(details: CaseDetails) -> Iterator[Block]:
    case, items = details.case, details.items(Purpose.ACCUSING)
    target = case.parties.target
    by_author = Counter(item.author.id for item in items)
    answers = by_author.pop(target.id if target else "", 0)
    sent = count(by_author.total(), "hostile message")
    balance = f"{target} got {sent}, and sent {answers or 'none'} back"
    yield Fact(
        "Looks like",
        {
            Pattern.PILE_ON: f"a pile-on: {len(by_author)} members sent {target} {sent}",
            Pattern.HARASSMENT: f"one-sided harassment: {balance}",
            Pattern.EXCHANGE: f"an even exchange, perhaps banter: {balance}",
            Pattern.RAID: f"a raid: {len(by_author)} members sent {sent}, most of them alike",
            Pattern.RUN: f"one member's run of {sent}",
            Pattern.SERIOUS_RUN: f"one member's run of {sent}, with serious harm among them",
        }[Pattern(case.category)],
    )
    policy = details.community.policy
    several_days = len({day_in(policy, item.at) for item in items}) > 1
    clock = "%a %d %H:%M" if several_days else "%H:%M"
    lines = [f"{local_time(policy, item.at):{clock}} {item.author}: {gist(item)}" for item in items]
    if len(lines) > TIMELINE_LINES:
        half = TIMELINE_LINES // 2
        lines[half:-half] = [f"… {len(lines) - TIMELINE_LINES} more …"]
    yield Quote("Timeline", "\n".join(lines))
