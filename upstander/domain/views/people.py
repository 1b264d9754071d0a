"""The people of a week in words: by name in an answer that expires, and by case wherever words are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from upstander.config.policy import Policy
from upstander.config.units import DAY
from upstander.domain.case import Case, CaseKind
from upstander.domain.community import day_in
from upstander.domain.message import Member
from upstander.domain.people import Offender, People, Target
from upstander.domain.views.text import clip, count, spell_duration
from upstander.domain.views.view import Block, Fact

_CASES_SHOWN, _LONGEST_NAME = 3, 40


@dataclass(frozen=True, slots=True)
class Entry:
    subject: str
    detail: str
    pressing: bool = False


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    entries: Sequence[Entry]
    more: int
    """How many were left out."""


def sections(people: People, policy: Policy, now: float, *, named: bool = False) -> list[Section]:
    """Words the lists that have anyone in them."""
    lists = (
        (
            "Serious and still open",
            [_serious(one, now, named) for one in people.serious],
            people.serious_total,
        ),
        (
            "Targeted repeatedly",
            [_target(one, policy, now, named) for one in people.targets],
            people.targets_total,
        ),
        ("Offending repeatedly", [_offender(one, named) for one in people.offenders], people.offenders_total),
    )
    return [Section(heading, entries, total - len(entries)) for heading, entries, total in lists if entries]


def as_blocks(lists: Sequence[Section], most: int) -> Iterator[Block]:
    for section in lists:
        yield Fact(section.heading, "")
        yield from (f"• {one.subject}: {one.detail}" for one in section.entries[:most])
        if more := section.more + len(section.entries[most:]):
            yield f"• and {more:,} more"


def _serious(case: Case, now: float, named: bool) -> Entry:
    is_concern = case.kind is CaseKind.CONCERN
    what = "concern for someone's safety" if is_concern else case.category.replace("_", " ")
    if named and is_concern:
        what = f"concern for {_name(case.parties.member)}"
    elif named and case.parties.target:
        what += f" aimed at {_name(case.parties.target)}"
    return Entry(f"Case {case.id}", f"{what}, waiting {spell_duration(now - case.opened_at)}.", case.urgent)


def _target(target: Target, policy: Policy, now: float, named: bool) -> Entry:
    def day(at: float) -> str:
        return f"{day_in(policy, at):%A}"

    if not target.acted_at:
        outcome = "No moderator has acted."
    elif target.needs_help:
        last = target.acted_at[-1]
        outcome = f"It goes on: {target.attacks_since(last):,} more since moderators acted on {day(last)}."
    else:
        # What ended it is the first decision after the last attack.
        ended = min(at for at in target.acted_at if not target.attacks_since(at))
        outcome = (
            f"It stopped after moderators acted on {day(ended)}."
            if now - ended >= DAY
            else "Moderators have just acted, and it is too soon to tell."
        )
    subject = (
        f"{_name(target.member)} ({_cases(target.cases)})"
        if named
        else f"The target of {_cases(target.cases)}"
    )
    attacks = f"{count(len(target.attacks), 'attack')} by {count(target.attackers, 'member')}. "
    return Entry(subject, attacks * bool(target.attacks) + outcome, target.needs_help)


def _offender(offender: Offender, named: bool) -> Entry:
    cases = _cases(offender.cases)
    earlier = f", and {offender.earlier:,} in the three weeks before" if offender.earlier else ""
    subject = f"{_name(offender.member)} ({cases})" if named else f"The writer of {cases}"
    return Entry(subject, f"{count(len(offender.cases), 'offence')} this week{earlier}.")


def _cases(numbers: Sequence[int]) -> str:
    *first, last = map(str, sorted(numbers[:_CASES_SHOWN]))
    if len(numbers) > _CASES_SHOWN:
        return f"cases {', '.join([*first, last])} and others"
    return f"cases {', '.join(first)} and {last}" if first else f"case {last}"


def _name(member: Member) -> str:
    return clip(member.name, _LONGEST_NAME) or f"member {member.id}"
