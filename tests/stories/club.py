"""A community as a story sees it: the fake's, with the bot that moderates it."""

import re
import time

from tests.fakes.platform import eventually

_UNDER_WAY = """
    community_id = ? AND outcome = 'pending' AND problem = '' AND deed NOT IN ('digest', 'unslow', 'restore')
"""
_BUSY = f"""
    SELECT (SELECT count(*) FROM inbox) +
    (SELECT count(*) FROM outbox WHERE {_UNDER_WAY})
"""
_TIMES = {
    "cases": ("opened_at", "decided_at"),
    "evidence": ("at",),
    "labels": ("at",),
    "outbox": ("created_at", "due_at", "until"),
    "remarks": ("at",),
    "strikes": ("expires_at",),
    "verdicts": ("at",),
}


class Club:
    def __init__(self, bot, lobby, name, **options):
        self.bot, self._lobby, self.fake = bot, lobby, lobby.fake
        self.community = self.fake.community(name, **options)
        self.moderator = self.community.member("Morgan", "moderator")
        enrolled = "SELECT id FROM communities WHERE chat = ? AND greeted"
        [(self.number,)] = eventually(lambda: bot.sql(enrolled, self.community.id), "the bot to join")

    def __getattr__(self, name):
        return getattr(self.community, name)

    def set_up(self):
        self.mod_channel = self.community.set_up()
        return self

    def enforce(self):
        assert "enforce" in self.owner.command("mode", mode="enforce").text

    def set(self, name, **options):
        """The owner changes a setting."""
        answer = self.owner.command(f"settings {name}", **options)
        assert "For example" not in answer.text
        return answer

    def set_thresholds(self, review, remove=1):
        preview = self.set("thresholds", review=round(review, 3), remove=round(remove, 3))
        self.owner.press(preview, "Apply")

    def settle(self):
        """Wait until the bot has done all that it will, so that a story can check what it has not done."""
        marker = self._lobby.owner.say("Good morning")
        judged = (
            "SELECT 1 FROM verdicts JOIN communities c ON c.id = community_id WHERE chat = ? AND message = ?"
        )
        eventually(lambda: self.bot.sql(judged, self._lobby.id, marker.id), "the bot to read what was said")
        eventually(self._is_idle, "the bot to finish")

    @property
    def cards(self):
        """Those in the mod channel, once the bot has settled."""
        self.settle()
        return [shown for shown in self.mod_channel.shown if re.match(r"(@.*\n)?\W*Case \d+: ", shown.text)]

    @property
    def card(self):
        cards = self.cards
        assert len(cards) == 1, [card.text for card in cards]
        return cards[0]

    @property
    def labels(self):
        """Whether each is abusive."""
        return [bool(abusive) for (abusive,) in self.rows("abusive", "labels")]

    def announced(self, words):
        return eventually(
            lambda: [s for s in self.mod_channel.shown if words in s.text], f"{words!r} in the mod channel"
        )[-1]

    def decide(self, card, label, **how):
        """The moderator presses a button, and the bot acts on it."""
        answer = self.moderator.press(card, label, **how)
        self.settle()
        return answer

    def strikes(self, member):
        history = self.owner.command("history", member=member).text
        return int(re.search(r"Live strikes: (\d+|none)", history)[1].replace("none", "0"))

    def rows(self, columns, table):
        return self.bot.sql(f"SELECT {columns} FROM {table} WHERE community_id = ?", self.number)

    def age(self, seconds):
        """Make everything on record that much older."""
        self.settle()
        for table, columns in _TIMES.items():
            earlier = ", ".join(f"{column} = {column} - {seconds}" for column in columns)
            self.bot.sql(f"UPDATE {table} SET {earlier} WHERE community_id = ?", self.number)

    def _is_idle(self):
        if self.bot.sql(_BUSY, self.number) == [(0,)]:
            return True
        # The short pauses before cards and notices would add up to minutes over all the stories.
        hurry = f"UPDATE outbox SET due_at = ? WHERE due_at > ? AND attempts = 0 AND {_UNDER_WAY}"
        self.bot.sql(hurry, now := time.time(), now, self.number)
        return False


def number_of(shown):
    return int(re.search(r"Case (\d+)", shown.text)[1])
