"""Using a command from its definition alone."""

from tests.fakes.platform import Shown
from tests.stories.club import number_of
from tests.stories.lines import INSULT
from upstander.bot.routing.definition import Kind
from upstander.domain.views.view import Button

WORDS = {"timezone": "UTC", "steps": "warn 1h"}


class Hand:
    """Gives any command, or presses any button, with arguments that fit."""

    def __init__(self, club):
        self.club, self.target = club, club.member("Sam")
        self.insult = self.target.say(INSULT)
        self.case = number_of(club.card)

    def arguments(self, command):
        fitting = {
            Kind.NUMBER: 1,
            Kind.CASE: self.case,
            Kind.DURATION: "1h",
            Kind.MEMBER: self.target,
            Kind.MEMBER_OR_ROLE: self.target,
        }
        return {
            one.name: next(iter(one.choices), None) or fitting.get(one.kind) or WORDS.get(one.name, "zorble")
            for one in command.arguments
            if one.required
        }

    def type(self, person, command, **changes):
        subject = self.insult if command.menu else None
        return person.command(
            command.name, on=subject, community=self.club.community, **self.arguments(command) | changes
        )

    def press(self, person, command):
        """Nothing stops a client from sending a button that it was never shown."""
        asked = [one.name for one in command.arguments if one.kind is Kind.TEXT]
        values = [
            getattr(value, "id", value)
            for name, value in self.arguments(command).items()
            if name not in asked
        ]
        line = " ".join([command.name, *map(str, values)])
        return person.press(
            Shown(buttons={"Go": Button("", self.club.number, line).code}), "Go", answer="zorble"
        )

    def footprint(self):
        self.club.settle()
        policy = self.club.bot.sql("SELECT sealed, desk FROM communities WHERE id = ?", self.club.number)
        tables = ("cases", "labels", "strikes", "outbox", "changes")
        jobs = set(self.club.rows("kind", "jobs")) - {("weekly",)}
        return policy, jobs, [self.club.rows("*", table) for table in tables]
