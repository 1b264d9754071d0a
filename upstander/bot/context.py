"""What handlers are given: the parts of the running bot, and a transaction on one community."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from upstander.bot.database import AsyncDatabase
from upstander.bot.pipeline.inbox import Watchdog
from upstander.bot.pipeline.intake import Intake
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.bot.platforms.base import Platform
from upstander.config.policy import Policy
from upstander.config.settings import Settings
from upstander.domain.action import Action, ActionKind
from upstander.domain.case import Case
from upstander.domain.community import Community
from upstander.domain.message import Member
from upstander.domain.views.view import View
from upstander.storage.store import Store


@dataclass(frozen=True, slots=True)
class Services:
    """The parts of the running bot that commands and actions use."""

    settings: Settings
    db: AsyncDatabase
    scorer: MessageScorer
    platforms: Mapping[str, Platform]
    clock: Callable[[], float]
    intake: Intake
    watchdog: Watchdog

    def tx(self, store: Store, community: Community) -> CommunityTx:
        """Opens a transaction on the community as it was last seen, for reading."""
        return CommunityTx(store, community, self.settings, self.clock())

    def locked(self, store: Store, community_id: int) -> CommunityTx | None:
        """Opens a transaction that holds the community's lock, for writing. None if the community is gone."""
        community = store.communities.lock(community_id)
        return self.tx(store, community) if community else None


# A card waits this long, so that it can usually say how the removal went and need no second draft.
CARD_DELAY_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class CommunityTx:
    store: Store
    community: Community
    settings: Settings
    now: float

    @property
    def policy(self) -> Policy:
        return self.community.policy

    def enqueue(
        self,
        kind: ActionKind,
        case: Case,
        member: Member | None = None,
        *,
        channel: str = "",
        message: str = "",
        until: float = 0,
        subject: int | None = None,
        memo: str | None = None,
        delay: float = 0,
    ) -> int:
        """Puts an action in the outbox."""
        action = Action(
            self.community.id, kind, self.now, case.id, member, channel, message, until, subject, memo
        )
        return self.store.outbox.add(action, self.now + delay)

    def save(self, case: Case, delay: float = CARD_DELAY_SECONDS) -> Case:
        """Stores a case, and brings its card up to date."""
        self.store.cases.save(case)
        self.redraw(case, delay)
        return case

    def redraw(self, case: Case, delay: float = CARD_DELAY_SECONDS) -> None:
        if case.has_card:
            self.store.outbox.redraw(self.community.id, case.id, self.now, delay)

    def announce(self, view: View) -> None:
        if self.community.mod_channel:
            self.store.outbox.announce(self.community.id, view, self.now)
