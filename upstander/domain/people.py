"""The people that a week's report is about: those who were targeted, and those who keep offending."""

from collections.abc import Sequence
from dataclasses import dataclass

from upstander.domain.case import Case
from upstander.domain.message import Member


@dataclass(frozen=True, slots=True)
class Target:
    """A member who was attacked more than once in the week."""

    member: Member
    cases: Sequence[int]
    """Incidents first."""
    attacks: Sequence[float]
    """The time of each, up to this moment."""
    attackers: int
    acted_at: Sequence[float]
    """When moderators upheld each case that they did, the earliest first."""

    def attacks_since(self, at: float) -> int:
        return sum(one > at for one in self.attacks)

    @property
    def needs_help(self) -> bool:
        """Moderators have not acted, or it has gone on since they last did."""
        return not self.acted_at or bool(self.attacks_since(self.acted_at[-1]))


@dataclass(frozen=True, slots=True)
class Offender:
    """A member with several cases that were upheld, or that the bot removed and nobody overturned."""

    member: Member
    cases: Sequence[int]
    """This week's, the latest first."""
    earlier: int
    """How many there were in the three weeks before."""


@dataclass(frozen=True, slots=True)
class People:
    """Each list has the worst few, and each total counts them all."""

    targets: Sequence[Target] = ()
    targets_total: int = 0
    offenders: Sequence[Offender] = ()
    offenders_total: int = 0
    serious: Sequence[Case] = ()
    """Serious cases and concerns that are open, however old."""
    serious_total: int = 0

    def __bool__(self) -> bool:
        return bool(self.targets or self.offenders or self.serious)
