"""A server or group, its members' rights, and what its policy means for one message."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from upstander.config.policy import LOWEST_THRESHOLD, SHIELD, Mode, Person, Policy
from upstander.config.thresholds import Thresholds
from upstander.domain.message import Channel, Chat, Member, Message, Sender


@dataclass(frozen=True, slots=True)
class Community:
    id: int
    chat: Chat
    policy: Policy
    mod_channel: str = ""
    """The private channel or group where cards go; empty until `/setup`."""
    mod_channel_problem: str = ""
    """Why the last post there failed."""
    setup_admin: str = ""
    """The admin who ran `/setup`, and is told if the mod channel stops working."""
    greeted: bool = False
    left_at: float | None = None
    model_id: int | None = None
    """The live community model."""
    revision: int = 0
    """Rises whenever its labelled pictures change."""

    def is_mod_channel(self, channel: Channel) -> bool:
        return bool(self.mod_channel) and self.mod_channel in (channel.id, channel.parent)


@dataclass(frozen=True, slots=True)
class Rules:
    """The part of a policy that depends on where a message is, whose it is, and whom it is aimed at."""

    mode: Mode
    thresholds: Thresholds
    exempt: bool


def includes(people: Mapping[str, Person], member: Member) -> bool:
    return member.id in people or any(role in people for role in member.roles)


def rules_in(policy: Policy, channel: Channel) -> Rules:
    """Finds a channel's rules. A thread's setting wins over its parent's, and that over the community's."""
    mode, thresholds, exempt = policy.mode, policy.thresholds, False
    for place in (channel.parent, channel.id):
        if own := policy.channels.get(place):
            mode = own.mode or mode
            thresholds = own.thresholds or thresholds
            exempt = exempt if own.exempt is None else own.exempt
    return Rules(mode, thresholds, exempt)


def rules_for(policy: Policy, message: Message, now: float) -> Rules:
    rules = rules_in(policy, message.channel)
    thresholds = rules.thresholds
    if any(policy.shields.get(target.id, 0) > now for target in aimed_at(message)):
        review = max(thresholds.review * SHIELD.review, LOWEST_THRESHOLD)
        thresholds = Thresholds(review, max(thresholds.remove * SHIELD.remove, review))
    exempt = (
        rules.exempt or message.author.kind is Sender.COMMUNITY or includes(policy.exempt, message.author)
    )
    return Rules(rules.mode, thresholds, exempt)


def aimed_at(message: Message) -> list[Member]:
    """Lists the other people whom a message addresses, each once."""
    targets = {target.id: target for target in message.targets}
    return [target for target in targets.values() if target.id != message.author.id]


def timeout_for(policy: Policy, strikes: int) -> int:
    """Gives the seconds of timeout that a member's nth live strike brings."""
    return policy.ladder[min(strikes, len(policy.ladder)) - 1]


def local_time(policy: Policy, at: float) -> datetime:
    return datetime.fromtimestamp(at, ZoneInfo(policy.timezone))


def day_in(policy: Policy, at: float) -> date:
    return local_time(policy, at).date()


@dataclass(frozen=True, slots=True)
class MemberRights:
    member: Member
    rank: int = 0
    """Their place in the platform's own hierarchy; higher is mightier."""
    moderator: bool = False
    """May remove messages or restrict members. Admins and owners are moderators too."""
    admin: bool = False
    """May change the community's settings."""
    owner: bool = False
    may_ban: bool = False
    """The platform lets them ban. The bot lends nobody that right."""

    def outranks(self, other: MemberRights | None) -> bool:
        """Whether this member may act on another. Someone who has left has no rank."""
        if other is None:
            return True
        return (self.owner, self.rank, self.moderator) > (other.owner, other.rank, other.moderator)
