"""Several cases at a glance."""

from collections.abc import Sequence

from upstander.bot.cards.format import one_line
from upstander.bot.context import CommunityTx
from upstander.domain.case import Case
from upstander.domain.views.text import count
from upstander.domain.views.view import Button, Tone, View


def case_buttons(cases: Sequence[Case]) -> tuple[Button, ...]:
    return tuple(Button(f"Case {case.id}", case.community_id, f"case {case.id}") for case in cases)


def digest(tx: CommunityTx) -> View | None:
    """None if moderators have dealt with every case that got no card."""
    if not (worst := tx.store.cases.awaiting_digest(tx.community.id)):
        return None
    waiting = count(tx.store.cases.queue_length(tx.community.id), "open case")
    lead = (
        f"{tx.community.chat} is past its budget of {count(tx.policy.cards_per_day, 'card')} a day, so "
        "lesser cases get none. The worst of them:"
    )
    return View(
        f"Digest: {waiting}",
        (lead, *(one_line(case, tx.now) for case in worst)),
        (Button("Open the queue", tx.community.id, "queue"), *case_buttons(worst)),
        tone=Tone.WARNING,
    )
