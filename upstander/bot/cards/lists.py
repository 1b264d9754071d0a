"""Several cases at a glance: the digest, a line of the queue, and a member's history."""

from collections.abc import Iterator, Sequence

from upstander.bot.cards.details import targeting
from upstander.bot.cards.format import gist, mod_note, one_line, when, who, with_names
from upstander.bot.context import CommunityTx
from upstander.config.units import WEEK
from upstander.domain.case import Case, Purpose, accused
from upstander.domain.message import Member
from upstander.domain.views.text import count
from upstander.domain.views.view import Block, Button, Fact, Quote, Tone, View

EXCERPT_CHARACTERS = 90
HISTORY_CASES = 6
HISTORY_NOTES = 5


def case_buttons(cases: Sequence[Case]) -> tuple[Button, ...]:
    return tuple(Button(f"Case {case.id}", case.community_id, f"case {case.id}") for case in cases)


def with_excerpt(tx: CommunityTx, case: Case) -> Block:
    """Sums up a case with the start of its worst message or its note. Only for a view that `expires`."""
    line, evidence = one_line(case, tx.now), [item for item in tx.store.evidence.of(case) if item.statement]
    items = accused(case, evidence) or [item for item in evidence if item.purpose is Purpose.NOTE]
    if not (worst := max(items, key=lambda item: item.worst.score, default=None)):
        return line
    people = filter(None, (case.parties.member, case.parties.target))
    return with_names([Quote(line, gist(worst, EXCERPT_CHARACTERS))], people)[0]


def digest(tx: CommunityTx) -> View | None:
    """Lists the worst cases that got no card. None if moderators have dealt with them all."""
    if not (worst := tx.store.cases.awaiting_digest(tx.community.id)):
        return None
    waiting = count(tx.store.cases.queue_length(tx.community.id), "open case")
    lead = (
        f"Some cases in {tx.community.chat} have no card. They are past the budget of "
        f"{count(tx.policy.cards_per_day, 'card')} a day, or wait behind others from the same member. "
        "The worst of them:"
    )
    return View(
        f"Digest: {waiting}",
        (lead, *(one_line(case, tx.now) for case in worst)),
        (Button("Open the queue", tx.community.id, "queue"), *case_buttons(worst)),
        tone=Tone.WARNING,
    )


def history(tx: CommunityTx, member: Member) -> View:
    """Shows a member's strikes, what they did, what was done to them, and moderators' notes."""
    store, here = tx.store, tx.community.id
    about = store.cases.of_member(here, member.id, HISTORY_CASES + 1, notes=False)
    aimed = store.cases.aimed_at(here, member.id, HISTORY_CASES + 1)
    notes = store.cases.notes_on(here, member.id, HISTORY_NOTES)
    parties = [one for case in (*about, *aimed, *notes) for one in (case.parties.member, case.parties.target)]
    member = next((one for one in (member, *parties) if one and one.id == member.id and one.name), member)

    strikes = store.strikes.live(here, member.id, tx.now)
    expiring = ", ".join(f"case {id} until {when(tx.policy, end)}" for id, end in strikes.items())
    blocks = (
        Fact("Live strikes", f"{len(strikes)} ({expiring})" if strikes else "none"),
        *_section(tx, "Cases about them", about),
        *_section(tx, "Aimed at them", aimed),
        *_lately(tx, member),
        *(
            mod_note(tx.policy, item, f"Note {case.id}")
            for case in notes
            for item in store.evidence.of(case)
            if item.statement
        ),
    )
    shown = {case.id: case for case in (*about[:HISTORY_CASES], *aimed[:HISTORY_CASES])}
    deletions = (Button(f"Delete note {case.id}", here, f"undo {case.id}") for case in notes)
    return View(
        f"History of {who(member)}", blocks, (*case_buttons([*shown.values()]), *deletions), expires=True
    )


def _lately(tx: CommunityTx, member: Member) -> Iterator[Block]:
    """Shows the week's latest hostile messages to a member, which may each be too mild for a case."""
    if summary := targeting(tx, member):
        items = tx.store.hostile.aimed_at(tx.community.id, member.id, tx.now - WEEK)[-HISTORY_CASES:]
        lines = (f"{when(tx.policy, one.at)} {one.author}: {gist(one, EXCERPT_CHARACTERS)}" for one in items)
        yield from with_names([Quote(summary, "\n".join(lines))], [member])


def _section(tx: CommunityTx, heading: str, cases: Sequence[Case]) -> Iterator[Block]:
    yield Fact(
        heading,
        "none" if not cases else f"the latest {HISTORY_CASES}" if cases[HISTORY_CASES:] else str(len(cases)),
    )
    yield from (with_excerpt(tx, case) for case in cases[:HISTORY_CASES])
