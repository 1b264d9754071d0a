"""People, and the messages that they write."""

import time

from tests.fakes.discord import interactions
from tests.fakes.discord.gateway import AUTOMOD, MEMBERS, MESSAGES, MODERATION, REACTIONS
from tests.fakes.discord.wire import Permission, iso, snowflake
from tests.fakes.platform import Person, Post

REPLY, MEMBER_UPDATE = 19, 24


class Said(Post):
    def __init__(self, room, author, fields):
        self.room, self.author = room, author
        self.said_at, self.removed_at = time.monotonic(), None
        self.payload = {"id": snowflake(), "channel_id": room.id, "type": 0, "author": author.user} | fields
        self.id = self.payload["id"]
        self.live = {}
        """What only the gateway tells of a message."""
        if room.server:
            self.live["guild_id"] = room.server.id
            if "webhook_id" not in fields:
                self.live["member"] = room.server.membership(author)

    @property
    def removed(self):
        return self.removed_at is not None

    @property
    def link(self):
        return f"https://discord.com/channels/{self.room.server.id}/{self.room.id}/{self.id}"

    def edit(self, text):
        self.change(content=text, edited_timestamp=iso(time.time()))

    def touch(self):
        self.change(pinned=not self.payload.get("pinned"))

    def react(self, person, emoji):
        reaction = {
            "user_id": person.id,
            "member": self.room.server.membership(person),
            "message_author_id": self.author.id,
            "emoji": {"id": None, "name": emoji},
            "burst": False,
            "type": 0,
        }
        self.room.server.send(
            "MESSAGE_REACTION_ADD", self._place | {"message_id": self.id} | reaction, REACTIONS
        )

    def delete(self):
        """Whoever does it, the event is the same."""
        self.room.posts.pop(self.id).removed_at = time.monotonic()
        self.room.server.send("MESSAGE_DELETE", self._place | {"id": self.id}, MESSAGES)

    @property
    def _place(self):
        return {"channel_id": self.room.id, "guild_id": self.room.server.id}

    def change(self, **fields):
        self.payload = self.payload | fields
        self.room.send("MESSAGE_UPDATE", self)


class User(Person):
    def __init__(self, fake, home, name):
        self.fake, self.home, self.id, self.name = fake, home, snowflake(), name
        self.user = {"id": self.id, "username": name, "discriminator": "0", "avatar": None}
        self.inbox, self.accepts_private_messages, self.direct = [], True, None
        fake.users[self.id] = self

    @property
    def muted_until(self):
        until = self.home.timeouts.get(self.id)
        return until if until and until > time.time() else None

    @property
    def banned(self):
        return self.id in self.home.bans

    def say(self, text="", *, place=None, reply_to=None, mention=(), images=(), forwarded=False, **fields):
        """`fields` go into the message as Discord would send it."""
        room = place or (reply_to.room if reply_to else self.home.general)
        self.enter(room.server)
        body = {
            "content": "".join(f"<@{person.id}> " for person in mention) + text,
            "attachments": [self.fake.files.attach(room, image) for image in images],
            "embeds": [],
            "mentions": [person.user | {"member": room.server.membership(person)} for person in mention],
        }
        if forwarded:
            original = body | {"type": 0, "timestamp": iso(time.time()), "edited_timestamp": None}
            origin = {"type": 1, "channel_id": snowflake(), "message_id": snowflake()}
            body = {"content": "", "message_snapshots": [{"message": original}], "message_reference": origin}
        elif reply_to:
            origin = {"type": 0, "channel_id": room.id, "message_id": reply_to.id}
            replied = None if reply_to.removed else reply_to.payload
            body |= {"type": REPLY, "message_reference": origin, "referenced_message": replied}
        post = Said(room, self, body | fields)
        self.fake.files.belong_to(post, body)
        room.add(post)
        return post

    def said_long_ago(self, text):
        post = Said(self.home.general, self, {"id": snowflake(365 * 86_400), "content": text})
        post.room.posts[post.id] = post
        return post

    def trip_automod(self, text, mention=()):
        """AutoMod blocks a message and sends an alert. Each action is an event, for those who manage."""
        execution = {
            "guild_id": self.home.id,
            "channel_id": self.home.general.id,
            "user_id": self.id,
            "rule_id": snowflake(),
            "rule_trigger_type": 1,
            "content": "".join(f"<@{person.id}> " for person in mention) + text,
            "matched_keyword": None,
        }
        if self.home.permissions("bot") & Permission.MANAGE_SERVER:
            for action in ({"type": 1, "metadata": {}}, {"type": 2, "metadata": {"channel_id": snowflake()}}):
                self.home.send("AUTO_MODERATION_ACTION_EXECUTION", execution | {"action": action}, AUTOMOD)

    def poll(self, question, *answers):
        options = [
            {"answer_id": number, "poll_media": {"text": text}} for number, text in enumerate(answers, 1)
        ]
        return self.say(
            poll={"question": {"text": question}, "answers": options, "expiry": iso(time.time() + 3600)}
        )

    def command(self, name, /, *, on=None, place=None, community=None, **options):
        room = place or (on.room if on else (community or self.home).general)
        return interactions.command(self, room, name, on, options)

    def suggestions(self, name, option, typed=""):
        return interactions.suggestions(self, self.home.general, name, option, typed)

    def press(self, shown, label, *, answer=None):
        room = getattr(shown, "room", None)
        if room is None or (self.id not in room.server.ranks if room.server else room.owner is not self):
            room = self.home.general
        return interactions.press(self, room, shown, label, answer)

    def enter(self, server):
        if server and self.id not in server.bans:
            server.ranks.setdefault(self.id, "member")

    def rename(self, name):
        self.name = name
        self.announce(self.home)

    def set_rank(self, rank):
        self.home.ranks[self.id] = rank
        self.announce(self.home)

    def release(self):
        self.time_out(self.home, None, by=self.home.owner)

    def time_out(self, server, until, *, by):
        change = {"old_value": iso(server.timeouts.get(self.id)), "new_value": iso(until)}
        server.timeouts[self.id] = until
        self.announce(server)
        entry = {
            "id": snowflake(),
            "guild_id": server.id,
            "action_type": MEMBER_UPDATE,
            "user_id": by.id,
            "target_id": self.id,
            "changes": [{"key": "communication_disabled_until"} | {k: v for k, v in change.items() if v}],
        }
        if server.permissions("bot") & Permission.VIEW_AUDIT_LOG:
            server.send("GUILD_AUDIT_LOG_ENTRY_CREATE", entry, MODERATION)

    def announce(self, server):
        server.send("GUILD_MEMBER_UPDATE", server.membership(self) | {"guild_id": server.id}, MEMBERS)
