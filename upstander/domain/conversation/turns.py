"""What is remembered of a conversation: a turn for each message, without its words."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from upstander.config.units import DAY
from upstander.domain.message import Member, Sender

MEMORY = 14 * DAY
TURNS_KEPT = 40
MEMBERS_KEPT = 60


class Stance(StrEnum):
    """What a message does to its target."""

    NONE = ""
    ATTACK = "attack"
    BANTER = "banter"
    RETORT = "retort"
    """Hitting back."""
    DEFENCE = "defence"
    """Rounding on someone who is bullying another."""


class Turn(NamedTuple):
    """One message. It is stored by position, so a new field goes last, with a default."""

    author: str
    at: float
    message: str
    hostility: float = 0.0
    """From 0 to 1, as are the other measures."""
    warmth: float = 0.0
    hurt: float = 0.0
    support: float = 0.0
    """How far it stands up for someone."""
    invitation: float = 0.0
    """How far it asks to be teased."""
    target: str = ""
    certainty: float = 0.0
    """That the target is the one meant."""
    stance: Stance = Stance.NONE
    score: float = 0.0
    namesake: str = ""
    """A member whose name it uses for someone else."""

    @property
    def weight(self) -> float:
        """How much it counts against its target."""
        return self.hostility * self.certainty


class Speaker(NamedTuple):
    name: str
    kind: Sender
    at: float


@dataclass(slots=True)
class Conversation:
    """The recent past of one channel."""

    turns: list[Turn] = field(default_factory=list)
    """The oldest first."""
    speakers: dict[str, Speaker] = field(default_factory=dict)
    """Those who wrote here lately, by id, the latest last."""

    def add(self, turn: Turn, author: Member) -> None:
        """Adds a turn, or puts an edit in the place of its message."""
        self.meet(author, turn.at)
        if not self.replace(turn):
            self.turns.append(turn)
            del self.turns[:-TURNS_KEPT]

    def meet(self, member: Member, at: float) -> None:
        """Notes the name of a member who has written, or has been attacked by a reply or mention."""
        self.speakers.pop(member.id, None)
        self.speakers[member.id] = Speaker(member.name, member.kind, at)
        if len(self.speakers) > MEMBERS_KEPT:
            del self.speakers[next(iter(self.speakers))]

    def replace(self, turn: Turn) -> bool:
        """False if its message is not among the turns."""
        for position, held in enumerate(self.turns):
            if held.message == turn.message:
                self.turns[position] = turn
                return True
        return False

    def member(self, member_id: str) -> Member:
        speaker = self.speakers.get(member_id)
        return Member(member_id, speaker.name, speaker.kind) if speaker else Member(member_id)

    def expire(self, before: float) -> None:
        self.turns = [turn for turn in self.turns if turn.at >= before]
        self.speakers = {id: speaker for id, speaker in self.speakers.items() if speaker.at >= before}

    @property
    def oldest(self) -> float:
        """The time of the first thing in it to expire."""
        return min([one.at for one in self.turns] + [one.at for one in self.speakers.values()])
