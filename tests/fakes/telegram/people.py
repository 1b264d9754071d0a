"""People, and the messages that they write."""

import math
import time

from tests.fakes.platform import Person, Post
from tests.fakes.telegram import asking
from tests.fakes.telegram.wire import PERMISSIONS, next_id, units

GROUP_PLACEHOLDER = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}
CHANNEL_PLACEHOLDER = {"id": 136817688, "is_bot": True, "first_name": "Channel", "username": "Channel_Bot"}
TELEGRAM = {"id": 777000, "is_bot": False, "first_name": "Telegram"}


class Said(Post):
    def __init__(self, room, author, payload):
        self.room, self.author, self.payload, self.id = room, author, payload, str(payload["message_id"])
        self.said_at, self.removed_at = time.monotonic(), None
        self.removal_asked = self.reacted = False
        self.album = [self]

    @property
    def removed(self):
        return all(each.removed_at is not None for each in self.album)

    def remove(self):
        self.removed_at = time.monotonic()

    def edit(self, text):
        kept = {name: value for name, value in self.payload.items() if not name.endswith("entities")}
        self.payload = kept | {"text" if "text" in kept else "caption": text}
        self.change(edit_date=int(time.time()))

    def touch(self):
        self.change(edit_date=int(time.time()))

    def react(self, person, emoji):
        """The first reaction also comes as an edit, dated now."""
        if not self.reacted:
            self.reacted = True
            self.touch()
        reaction = {"chat": self.payload["chat"], "message_id": int(self.id), "user": person.user}
        change = {"old_reaction": [], "new_reaction": [{"type": "emoji", "emoji": emoji}]}
        self.room.chat.deliver("message_reaction", reaction | change | {"date": int(time.time())})

    def change(self, **fields):
        self.payload = self.payload | fields
        self.room.chat.deliver("edited_message", self.payload)


class User(Person):
    joins = True

    def __init__(self, fake, home, name):
        self.fake, self.home, self.id, self.name = fake, home, str(next_id()), name
        self.user = {"id": int(self.id), "is_bot": False, "first_name": name}
        self.inbox, self.accepts_private_messages = [], True
        fake.users[self.id] = self

    @property
    def private(self):
        """Their chat with the bot, as a place."""
        return self.fake.direct(self).general

    @property
    def muted_until(self):
        allowed, until = self.home.restriction(self) or ({"can_send_messages": True}, 0)
        return None if allowed["can_send_messages"] else until or math.inf

    @property
    def banned(self):
        return self.id in self.home.bans

    def say(self, text="", *, place=None, reply_to=None, mention=(), images=(), forwarded=False, **fields):
        """`fields` go into the message as Telegram would send it."""
        room = place or (reply_to.room if reply_to else self.home.general)
        text, entities = worded([*mention, text] if text else mention)
        if forwarded:
            fields["forward_origin"] = {"type": "hidden_user", "date": 1, "sender_user_name": "Sam"}
        elif reply_to:
            original = {name: v for name, v in reply_to.payload.items() if name != "reply_to_message"}
            fields["reply_to_message"] = original
            if not room.thread and room.chat.payload["type"] == "supergroup":
                fields["message_thread_id"] = original.get("message_thread_id", original["message_id"])
            if "text" in original:
                fields.setdefault("quote", {"text": original["text"][:1024], "position": 0})
        names = ("caption", "caption_entities") if images else ("text", "entities")
        words = {name: value for name, value in zip(names, (text, entities), strict=True) if value}
        if not images:
            return self.post(room, words | fields, checked=getattr(reply_to, "checked", True))
        if len(images) > 1:
            fields["media_group_id"] = str(next_id())
        bodies = [fields | {"photo": self.fake.photo(image)} for image in images]
        album = [self.post(room, body) for body in [bodies[0] | words, *bodies[1:]]]
        album[0].album = album
        return album[0]

    def post(self, room, fields, *, checked=True):
        room.chat.enter(self)
        post = Said(room, self, room.envelope() | self.signature(room.chat) | fields)
        post.checked, room.chat.messages[int(post.id)] = checked, post
        room.chat.deliver("message", post.payload, checked)
        return post

    def said_long_ago(self, text):
        room, fields = (
            self.home.general,
            {"from": self.user, "text": text, "date": int(time.time()) - 365 * 86_400},
        )
        post = Said(room, self, room.envelope() | fields)
        room.chat.messages[int(post.id)] = post
        return post

    def signature(self, chat):
        if self.id in getattr(chat, "anonymous", ()):
            return {"from": GROUP_PLACEHOLDER, "sender_chat": chat.payload}
        return {"from": self.user}

    def poll(self, question, *answers):
        options = [{"persistent_id": text, "text": text, "voter_count": 0} for text in answers]
        flags = ("is_closed", "is_anonymous", "allows_multiple_answers", "allows_revoting", "members_only")
        poll = {"id": str(next_id()), "question": question, "options": options, "total_voter_count": 0}
        return self.say(poll=poll | {"type": "regular"} | dict.fromkeys(flags, False))

    def command(self, name, /, *, on=None, place=None, community=None, **options):
        room = place or (on.room if on else (community or self.home).general)
        text, entities = worded([f"/{name}", *options.values()])
        entities.insert(0, {"type": "bot_command", "offset": 0, "length": units(text.split()[0])})
        return asking.command(self, text, place=room, reply_to=on, entities=entities)

    def press(self, shown, label, *, answer=None):
        return asking.press(self, shown, label, answer)

    def open(self, link):
        """Tap a deep link, and wait for the answer."""
        return asking.open_link(self, link)

    def rename(self, name):
        """Telegram tells a bot nothing until they next write."""
        self.name, self.user = name, self.user | {"first_name": name}

    def take_username(self, username):
        self.user = self.user | {"username": username}

    def set_rank(self, rank):
        self.home.change(self, lambda: self.home.ranks.update({self.id: rank}))

    def hide(self, group=None):
        """From now on they write in the group as an anonymous admin."""
        (group or self.home).anonymous.add(self.id)

    def restrict(self, until=0, **denied):
        """A moderator restricts them by hand."""
        allowed = dict.fromkeys(PERMISSIONS, True) | denied
        self.home.change(self, lambda: self.home.restrictions.update({self.id: (allowed, int(until))}))

    def release(self):
        self.home.change(self, lambda: self.home.restrictions.pop(self.id, None))


class Broadcaster(User):
    """A channel that posts in a group: someone's own, or the linked one whose posts are forwarded there."""

    def __init__(self, group, name, *, linked=False, chat=None):
        super().__init__(group.fake, group, name)
        self.chat = chat or {"id": -(10**12) - next_id(), "type": "channel", "title": name}
        self.id, self.linked = str(self.chat["id"]), linked

    def signature(self, chat):
        if not self.linked:
            return {"from": CHANNEL_PLACEHOLDER, "sender_chat": self.chat}
        origin = {"type": "channel", "date": 1, "chat": self.chat, "message_id": 1}
        return {
            "from": TELEGRAM,
            "sender_chat": self.chat,
            "is_automatic_forward": True,
            "forward_origin": origin,
        }


def worded(pieces):
    """Text and entities from words, people and places."""
    text, entities = "", []
    for piece in pieces:
        text += " " if text else ""
        word = str(getattr(piece, "id", piece))
        if isinstance(piece, User):
            word = f"@{piece.user['username']}" if "username" in piece.user else piece.name
            kind = (
                {"type": "mention"}
                if "username" in piece.user
                else {"type": "text_mention", "user": piece.user}
            )
            entities.append(kind | {"offset": units(text), "length": units(word)})
        text += word
    return text, entities
