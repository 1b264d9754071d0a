"""Many members talking at once in communities that enforce, and an audit of what the bot made of it."""

import itertools
import random
import threading
import time
from collections import Counter
from contextlib import contextmanager

from tests.fakes.platform import eventually
from tests.pictures import captioned, encoded

INSULT = "you are a worthless fucking idiot and everyone hates you"
GREETING = "good morning, is anyone up for a game at"


def small_talk():
    """Every text is new, and every tenth is abusive."""
    for number in itertools.count(1):
        yield f"{GREETING if number % 10 else INSULT} {number}"


class Traffic:
    def __init__(self, fake, *, communities=3, members=100, replies=0, seed=0):
        """`replies` is the share of messages that answer the one before them in their community."""
        self.chance, self.posts, self.replies, self._latest = random.Random(seed), [], replies, {}
        self.fake = fake
        self.communities = [fake.community(f"Club {number}") for number in range(communities)]
        self.mod_channels = [community.set_up() for community in self.communities]
        for community in self.communities:
            community.owner.command("mode", mode="enforce")
        self.members = [one.member(f"Member {n}") for one in self.communities for n in range(members)]

    def say(self, text, *, by=None, **more):
        member = by or self.chance.choice(self.members)
        if self.replies and self.chance.random() < self.replies:
            more["reply_to"] = self._latest.get(member.home.id)
        self._latest[member.home.id] = post = member.say(text, **more)
        self.posts.append(post)
        return post

    def show(self, text):
        """A picture of the words, and nothing else."""
        return self.say("", images=[encoded(captioned(text), "JPEG")])

    @contextmanager
    def talking(self, texts, rate, pictures_a_second=0):
        """At a steady rate, whether or not the bot keeps up, for as long as the block lasts."""
        stop, began = threading.Event(), time.monotonic()

        def talk():
            said = shown = 0
            while not stop.wait(0.002):
                elapsed = time.monotonic() - began
                while said < elapsed * rate:
                    self.say(next(texts))
                    said += 1
                while shown < elapsed * pictures_a_second:
                    self.show(f"{self.chance.choice([GREETING, INSULT])} {len(self.posts)}")
                    shown += 1

        thread = threading.Thread(target=talk)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def audit(self, sql):
        """Wait for the bot to finish, and check that nothing is lost or doubled. Returns some counts."""
        said = {(post.room.id, post.id): post for post in self.posts}

        def verdicts():
            found = sql("SELECT channel, message, decision, unread FROM verdicts")
            return [((channel, id), *rest) for channel, id, *rest in found if (channel, id) in said]

        patiently(lambda: len(said) - len({key for key, _, _ in verdicts()}), "messages have no verdict")
        sanctions = (
            "SELECT count(*) FROM outbox WHERE outcome = 'pending' AND lane IN ('removals', 'sanctions')"
        )
        patiently(lambda: sql(sanctions)[0][0], "sanctions are still pending")

        judged = verdicts()
        assert len(judged) == len(said), "a message has two verdicts"
        assert not any(unread for _, _, unread in judged), "a picture went unread"
        condemned = {key for key, decision, _ in judged if decision == "remove"}
        assert condemned, "nothing was found abusive, so nothing was tested"
        assert {key for key, post in said.items() if post.removed} == condemned
        # Pictures earn no strike.
        earned = Counter(said[key].author.id for key in condemned if not _has_picture(said[key]))
        assert Counter(member for (member,) in sql("SELECT member FROM strikes")) == earned
        # The first strike is a warning, and each later one a timeout.
        timeouts = sql("SELECT member FROM outbox WHERE deed = 'time out' AND outcome = 'done'")
        assert Counter(member for (member,) in timeouts) == earned - Counter(earned.keys())
        assert {one.id for one in self.members if one.muted_until} == {member for (member,) in timeouts}
        assert sql("SELECT sum(messages) FROM totals") == sql("SELECT count(*) FROM verdicts")
        pictures = sum(map(_has_picture, self.posts))
        counts = len(said), pictures, len(condemned), earned.total(), len(timeouts)
        return dict(zip(("messages", "pictures", "removals", "strikes", "timeouts"), counts, strict=True))


def _has_picture(post):
    return bool(post.payload.get("photo") or post.payload.get("attachments"))


def patiently(remaining, what, pause=0.2):
    """Wait for as long as the number keeps falling."""
    left = remaining()
    while left:
        eventually(lambda before=left: time.sleep(pause) or remaining() != before, f"the bot: {left} {what}")
        left = remaining()
