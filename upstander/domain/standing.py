"""A member's rights and rank in a community."""

from dataclasses import dataclass

from upstander.domain.message import Member


@dataclass(frozen=True, slots=True)
class Standing:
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

    def outranks(self, other: "Standing | None") -> bool:
        """The one test of whether a member may act on another. Someone who has left has no rank."""
        if other is None:
            return True
        return (self.owner, self.rank, self.moderator) > (other.owner, other.rank, other.moderator)
