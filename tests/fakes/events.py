"""A real adapter against its fake, with a recorder of events in place of the bot."""

import asyncio
from contextlib import contextmanager, suppress

from tests.fakes.platform import eventually
from upstander.bot.routing.definition import Argument, Command, Kind, Permission, Reply
from upstander.config.settings import Settings
from upstander.domain.message import Chat
from upstander.domain.views.view import say

REASON = Argument("reason", "Why", Kind.TEXT, required=False)
COMMANDS = (
    Command("help", "What the bot does", Permission.ANYONE, None),
    Command("report", "Report a message", Permission.ANYONE, None, (REASON,), menu="Report to moderators"),
    Command("case", "Show a case", Permission.MODERATOR, None, (Argument("case", "Which", Kind.CASE),)),
    Command(
        "mode",
        "Set the mode",
        Permission.ADMIN,
        None,
        (Argument("mode", "Which", Kind.WORD, choices=("a", "b")),),
    ),
    Command(
        "settings exempt", "Exempt", Permission.ADMIN, None, (Argument("who", "Whom", Kind.MEMBER_OR_ROLE),)
    ),
    Command(
        "settings channel", "Tune", Permission.ADMIN, None, (Argument("channel", "Where", Kind.CHANNEL),)
    ),
    Command("abusive", "Settle a case", Permission.MODERATOR, None, listed=False),
)


class Notes:
    commands = COMMANDS

    def __init__(self):
        self.messages, self.invocations, self.news, self.memory = [], [], [], {}
        self.view, self.private = say("Done."), False

    def submit_nowait(self, message):
        self.messages.append(message)

    async def submit(self, messages):
        self.messages += messages

    async def store_held(self):
        """Nothing is held."""

    async def invoke(self, invocation):
        self.invocations.append(invocation)
        return Reply(self.view, self.private)

    def question(self, button):
        return REASON if button.line.startswith("appeal") else None

    async def suggest(self, invocation, argument, typed):
        return [(f"Case {typed}{number} " + "long " * 30, f"{typed}{number}") for number in range(40)]

    async def joined(self, chat, greet_in):
        self.news.append(("joined", chat.id, greet_in and greet_in.id))

    async def left(self, chat):
        self.news.append(("left", chat.id))

    async def moved(self, chat, new_id):
        self.news.append(("moved", chat.id, new_id))

    async def released(self, chat, member):
        self.news.append(("released", chat.id, member.id))

    async def missed(self, chat, since, until):
        self.news.append(("missed", chat.id))

    async def reacted(self, message, by, emoji):
        self.news.append(("reacted", message.id, message.author.id, by.id, emoji))

    async def deleted(self, chat, channel, message):
        self.news.append(("deleted", chat.id, message))
        return True

    async def chats(self, platform):
        return self.memory.get("chats", [])

    async def get_value(self, key):
        return self.memory.get(key)

    async def set_value(self, key, value):
        self.memory[key] = value

    def submitted(self, post, count=1):
        """Wait for a post to have been handed over so many times, and return the last."""

        def versions():
            return [m for m in self.messages if (m.id, m.channel.id) == (post.id, post.room.id)]

        eventually(lambda: len(versions()) >= count, "the message to be handed over")
        return versions()[-1]


class Adapter:
    """Lets synchronous tests call the platform, which runs in the fake's thread."""

    def __init__(self, fake, platform, notes):
        self.fake, self.platform, self.notes = fake, platform, notes

    def __getattr__(self, name):
        return lambda *arguments: self.fake.server.call(getattr(self.platform, name), *arguments)

    def community(self, name="Chess club", **options):
        community = self.fake.community(name, **options)
        community.chat = Chat(community.id, name, self.fake.platform)
        eventually(
            lambda: any(news[:2] == ("joined", community.id) for news in self.notes.news), "the bot to join"
        )
        if self.fake.platform == "discord":
            eventually(lambda: f"discord:bookmark:{community.id}" in self.notes.memory, "a bookmark")
        return community

    def settle(self, community):
        """Wait until everything that has happened so far has come through."""
        self.notes.submitted(community.owner.say("marker"))


def settings_for(fake, **changes):
    pointed = {name.removeprefix("UPSTANDER_").lower(): value for name, value in fake.environment.items()}
    return Settings(**pointed | changes)


@contextmanager
def attached(fake, platform, notes=None):
    adapter = Adapter(fake, platform, notes or Notes())
    adapter.task = fake.server.call(lambda: [asyncio.create_task(adapter.platform.run(adapter.notes))])[0]

    async def stop():
        adapter.task.cancel()
        with suppress(asyncio.CancelledError):
            await adapter.task

    try:
        eventually(lambda: adapter.task.done() or adapter.platform.connected, "the adapter to connect")
        yield adapter
    finally:
        fake.server.call(stop)
