"""Groups, their topics and private chats, with Telegram's admin rights and restrictions."""

import copy
import itertools
import re
import time

from tests.fakes.platform import Community, Place, eventually
from tests.fakes.telegram.people import User
from tests.fakes.telegram.wire import PERMISSIONS, RIGHTS, next_id

_MODERATING = {"can_manage_chat", "can_delete_messages", "can_restrict_members"}
_GRANTED = {"titled": {"can_manage_chat"}, "moderator": _MODERATING, "admin": set(RIGHTS)}


class Room(Place):
    """A group's main chat, a topic, or a private chat."""

    def __init__(self, chat, creation=None):
        self.chat, self.creation, self.shown, self.deleted = chat, creation, [], False
        self.thread = creation["message_id"] if creation else None

    @property
    def id(self):
        return f"{self.chat.id}/{self.thread}" if self.thread else self.chat.id

    @property
    def slowed(self):
        return not self.chat.permissions["can_send_messages"]

    def delete(self):
        self.deleted = True
        if not self.thread:
            self.chat.kick_bot()

    def rename(self, name, by=None):
        (by or self.chat.owner).post(self, {"forum_topic_edited": {"name": name}})

    def envelope(self):
        """The fields that any new message here has."""
        fields = {"message_id": self.chat.next_message(), "date": int(time.time()), "chat": self.chat.payload}
        if self.thread:
            fields |= {"message_thread_id": self.thread, "is_topic_message": True}
            fields["reply_to_message"] = self.creation
        return fields


class Direct:
    """The private chat between a person and the bot."""

    public, moved_to = False, None

    def __init__(self, person):
        self.fake, self.person, self.id, self.messages = person.fake, person, person.id, {}
        self.payload = {"id": int(person.id), "type": "private", "first_name": person.name}
        self.next_message = itertools.count(1).__next__
        self.general = Room(self)
        self.general.shown, self.rooms = person.inbox, {None: self.general}

    def deliver(self, kind, message, checked=True):
        self.person.accepts_private_messages = True
        self.fake.feed.send(kind, message, checked=checked)

    def enter(self, person):
        assert person is self.person


class Group(Community):
    def __init__(self, fake, name, *, owner=None, basic=False, public=True):
        """`public` is whether it has ordinary members."""
        self.fake, self.name, self.public, self.moved_to = fake, name, public, None
        self._become("group" if basic else "supergroup")
        self.ranks, self.anonymous, self.restrictions, self.bans = {}, set(), {}, set()
        self.permissions = dict.fromkeys(PERMISSIONS, True) | {"can_change_info": False}
        self.bot_rights, self.details = set(_MODERATING), {}
        self.general = Room(self)
        self.rooms = {None: self.general}
        self.owner = owner or User(fake, self, f"{name} owner")
        self.ranks[self.owner.id] = "owner"

    def member(self, name, rank="member"):
        """Also "titled": an admin with no rights."""
        person = User(self.fake, self, name)
        self.ranks[person.id] = rank
        return person

    def thread(self, title, by):
        self.payload = self.payload | {"is_forum": True}
        creation = self.general.envelope() | {"from": by.user, "is_topic_message": True}
        creation["message_thread_id"] = creation["message_id"]
        creation["forum_topic_created"] = {"name": title, "icon_color": 0x6FB9F0}
        self.rooms[creation["message_id"]] = room = Room(self, creation)
        self.deliver("message", creation)
        return room

    def moderators_group(self, **options):
        """A private group of the owner's, in which the bot is an ordinary member and has said hello."""
        group = Group(self.fake, f"{self.name} moderators", owner=self.owner, public=False, **options)
        group.add_bot("member")
        eventually(lambda: group.general.shown, "the bot's greeting")
        group.general.shown.clear()
        return group

    def code(self, by=None):
        answer = (by or self.owner).command("setup", community=self)
        return re.search(r"/\S*setup\S* ([A-Z0-9]{8})\b", answer.text)[1]

    def set_up(self):
        mod_channel = self.moderators_group().general
        self.owner.command("setup", place=mod_channel, code=self.code())
        return mod_channel

    def allow(self, *, remove=True, restrict=True):
        wanted = {"can_manage_chat": True, "can_delete_messages": remove, "can_restrict_members": restrict}
        self.change(self.fake.bot, lambda: setattr(self, "bot_rights", {r for r in wanted if wanted[r]}))

    def add_bot(self, rank="bot"):
        self.change(self.fake.bot, lambda: self.ranks.update({self.fake.bot.id: rank}))

    def kick_bot(self):
        self.change(self.fake.bot, lambda: self.ranks.pop(self.fake.bot.id, None))

    def upgrade(self, *, announced=True):
        """Become a supergroup, in which messages are numbered anew."""
        last, old = self.general.envelope() | {"from": self.owner.user}, _Former(self)
        self.fake.chats[old.id] = old
        self._become("supergroup")
        if announced:
            self.add_bot(self.ranks[self.fake.bot.id])
            self.deliver("message", last | {"migrate_to_chat_id": int(self.id)})
            self.owner.post(self.general, {"migrate_from_chat_id": int(old.id)})

    def commenter(self, name):
        """Someone who writes under the linked channel's posts, and never joins."""
        person = User(self.fake, self, name)
        person.joins = False
        return person

    def enter(self, person):
        if person.joins:
            self.ranks.setdefault(person.id, "member")

    def deliver(self, kind, message, checked=True):
        """A bot that is no admin hears only commands and notices."""
        rank = self.ranks.get(self.fake.bot.id)
        if rank == "bot" or (rank and message.get("text", "/").startswith("/")):
            self.fake.feed.send(kind, message, checked=checked)

    def may(self, right):
        return self.ranks.get(self.fake.bot.id) == "bot" and right in self.bot_rights

    def restriction(self, person):
        """What they are allowed and until when, 0 being for ever; None if they are not restricted."""
        found = self.restrictions.get(person.id)
        return found if found and not 0 < found[1] <= time.time() else None

    def membership(self, person):
        rank, found = self.ranks.get(person.id), {"user": person.user}
        if person.id in self.bans:
            return found | {"status": "kicked", "until_date": 0}
        if restriction := self.restriction(person):
            facts = {"status": "restricted", "is_member": bool(rank), "until_date": restriction[1]}
            return found | facts | restriction[0]
        if rank in (None, "member"):
            return found | {"status": "member" if rank else "left"}
        found["is_anonymous"] = person.id in self.anonymous
        if rank == "owner":
            return found | {"status": "creator"}
        held = self.bot_rights if rank == "bot" else _GRANTED[rank]
        return found | {"status": "administrator", "can_be_edited": False} | {r: r in held for r in RIGHTS}

    def change(self, person, make, by=None):
        """Make a change to someone's membership, and tell the bot."""
        old = self.membership(person)
        make()
        news = {"chat": self.payload, "from": (by or self.owner).user, "date": int(time.time())}
        news |= {"old_chat_member": old, "new_chat_member": self.membership(person)}
        if person is self.fake.bot:
            self.fake.feed.send("my_chat_member", news)
        elif self.ranks.get(self.fake.bot.id) == "bot":
            self.fake.feed.send("chat_member", news)

    def _become(self, kind):
        self.id = str(-next_id() - (10**12 if kind == "supergroup" else 0))
        self.payload = {"id": int(self.id), "type": kind, "title": self.name}
        self.messages, self.next_message = {}, itertools.count(1).__next__
        self.fake.chats[self.id] = self


class _Former:
    def __init__(self, group):
        self.id, self.moved_to = group.id, group
        self.as_it_was = copy.copy(group)
