"""What a moderator can do next, beyond the buttons, when someone may be in danger."""

from collections.abc import Iterator

from upstander.bot.cards.details import CaseDetails
from upstander.domain.case import CaseKind, Purpose
from upstander.domain.verdict import LIKELY
from upstander.domain.views.view import Block, Fact

HELPLINES = "findahelpline.com lists free helplines by country."
_CONCERN = (
    "They may be in distress or in danger. It is no offence: write to them in private, ask how they are, "
    "and listen.",
    "If their life may be at risk now, call the emergency services.",
)
# The first that a case shows is given.
_HARMS = {
    "coercion": (
        "Tell the target in private that it is not their fault, and not to pay, send or delete anything.",
        "Report it to the platform, and to the police if a child may be involved. Never save or pass on "
        "an intimate picture.",
    ),
    "doxxing": (
        "Remove it before it is copied, and tell the person in private what was exposed.",
        "Report it to the platform. If they are threatened too, they should go to the police.",
    ),
    "suicide_baiting": (
        "Remove it, and ask the target in private how they are.",
        "If their life may be at risk now, call the emergency services.",
    ),
    "threat": (
        "Ask the target in private whether they feel safe.",
        "If the threat may be real, keep a copy, and go to the police.",
    ),
}


def next_steps(details: CaseDetails) -> Iterator[Block]:
    """Gives two lines of advice, and where to find help, for an open case that calls for them."""
    if details.case.is_open and (steps := _steps(details)):
        yield from (Fact("Next", steps[0]), Fact("Then", steps[1]))
        yield Fact("Help", details.community.policy.helpline or HELPLINES)


def _steps(details: CaseDetails) -> tuple[str, str] | None:
    if details.case.kind is CaseKind.CONCERN:
        return _CONCERN
    scores = [item.worst.categories for item in details.items(Purpose.ACCUSING)]
    shown = {details.case.category} | {name for one in scores for name in one if one[name] >= LIKELY}
    return next((steps for harm, steps in _HARMS.items() if harm in shown), None)
