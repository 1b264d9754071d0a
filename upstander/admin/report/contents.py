"""Everything that a report is made from."""

from dataclasses import dataclass

from upstander.config.settings import Settings
from upstander.config.units import WEEK
from upstander.domain.community import Community
from upstander.domain.people import People
from upstander.domain.retraining import Level, Retraining, level_of
from upstander.domain.views.people import Section, sections
from upstander.domain.views.reports import model_name
from upstander.domain.views.text import count
from upstander.domain.week import Week
from upstander.storage.store import Store

_SENTENCES_POSTED = 2


@dataclass(frozen=True, slots=True)
class Report:
    community: Community
    week: Week
    people: People
    at: float
    level: Level
    retraining: Retraining | None
    """Of the last seven days: the latest that was promoted, or else the latest."""
    live: Retraining | None
    """The one that made the version in use, which after a rollback is not the latest."""

    @property
    def headline(self) -> str:
        now = self.week.whole.now
        raised = [
            count(number, noun)
            for number, noun in ((now.cases, "case"), (now.incidents, "incident"))
            if number
        ]
        if now.concerns:
            raised.append(f"{count(now.concerns, 'concern')} for someone's safety")
        if not raised:
            return "A quiet week: no new cases." if now.messages else "The bot read no messages this week."
        *first, last = raised
        listed = f"{', '.join(first)} and {last}" if first else last
        return f"{listed} in {count(now.messages, 'message')}."

    @property
    def lists(self) -> list[Section]:
        """The people, by case and never by name, since nothing can erase a posted report."""
        return sections(self.people, self.community.policy, self.at)

    @property
    def learnt(self) -> tuple[str, ...]:
        """What the version in use learnt."""
        return self.live.figures.learnt if self.live else ()

    @property
    def outcome(self) -> str:
        if not self.retraining:
            return "No retraining this week."
        if self.retraining.promoted:
            return f"Version {self.retraining.number} was promoted."
        return "No new version was promoted."

    @property
    def in_use(self) -> str:
        return model_name(self.live.number if self.live else None)

    @property
    def learning(self) -> str:
        if self.retraining and self.retraining.promoted and self.retraining.figures.learnt:
            return " ".join([self.outcome, *self.retraining.figures.learnt[:_SENTENCES_POSTED]])
        why = f" {self.retraining.figures.reason}" if self.retraining else ""
        return f"{self.outcome}{why} In use: {self.in_use}, learning at the {self.level} level."


def gather(store: Store, community: Community, settings: Settings, now: float, *, so_far: bool) -> Report:
    # A retraining that has just ended may have changed the live model.
    community = store.communities.get(community.id) or community
    history = store.models.history(community.id)
    recent = [one for one in history if one.at > now - WEEK]
    week = store.weeks.latest(community, now, so_far=so_far)
    return Report(
        community=community,
        week=week,
        people=store.people.since(community.id, week.start),
        at=now,
        level=level_of(community, settings),
        retraining=max(recent, key=lambda one: one.promoted, default=None),
        live=next((one for one in history if one.id == community.model_id), None),
    )
