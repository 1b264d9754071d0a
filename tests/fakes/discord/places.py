"""Servers and their channels, with Discord's roles and permission overwrites."""

import time

import discord
from tests.fakes.discord.gateway import MESSAGES
from tests.fakes.discord.people import User
from tests.fakes.discord.wire import Permission, iso, snowflake
from tests.fakes.platform import Community, Place
from upstander.bot.platforms.discord.permissions import INVITED

TEXT, DIRECT, VOICE, THREAD = 0, 1, 2, 11
OBFUSCATED = 1 << 17
INVITATION = discord.Permissions(**dict.fromkeys(INVITED, True)).value
RANKS = ("member", "moderator", "bot", "admin")


class Room(Place):
    def __init__(self, fake, server, name, *, parent=None, owner=None):
        self.fake, self.server, self.name, self.parent, self.owner = fake, server, name, parent, owner
        self.id, self.shown, self.posts, self.last_message_id = snowflake(), [], {}, None
        self.type = THREAD if parent else TEXT if server else DIRECT
        self.slow_seconds, self.adult = 0, False
        self.overwrites = {}
        """A rank, to the permissions that it is allowed and denied here."""
        fake.rooms[self.id] = self

    @property
    def slowed(self):
        return self.slow_seconds > 0

    @property
    def public(self):
        return bool(self.server and self.permissions("member") & Permission.VIEW)

    def permissions(self, rank):
        held = self.server.permissions(rank)
        if not held & Permission.ADMINISTRATOR:
            for each in ("member", rank):
                allowed, denied = (self.parent or self).overwrites.get(each, (0, 0))
                held = held & ~int(denied) | allowed
        return held

    def overwrite(self, rank, *, allow=0, deny=0):
        self.overwrites[rank] = (allow, deny)
        self.announce("UPDATE")

    def rename(self, name):
        self.name = name
        self.announce("UPDATE")

    def restrict_to_adults(self):
        self.adult = True
        self.announce("UPDATE")

    def delete(self):
        del self.fake.rooms[self.id]
        self.server.rooms.remove(self)
        self.announce("DELETE")

    def announce(self, what, **extra):
        self.server.send(f"{'THREAD' if self.parent else 'CHANNEL'}_{what}", self.as_bot_sees() | extra)

    def add(self, post):
        self.posts[post.id], self.last_message_id = post, post.id
        if self.server:
            self.send("MESSAGE_CREATE", post)

    def send(self, event, post):
        if self.permissions("bot") & Permission.VIEW:
            self.server.send(event, post.payload | post.live, MESSAGES)

    def as_bot_sees(self):
        """The gateway obfuscates a channel that the bot cannot view."""
        if self.parent or self.permissions("bot") & Permission.VIEW:
            return self.payload()
        denied = {"id": self.server.id, "type": 0, "allow": "0", "deny": str(int(Permission.VIEW))}
        hidden = {"name": "___hidden___", "flags": OBFUSCATED, "permission_overwrites": [denied]}
        return self.payload() | hidden | {"last_message_id": None}

    def payload(self):
        if not self.server:
            return {"id": self.id, "type": self.type, "recipients": [self.owner.user]}
        common = {
            "id": self.id,
            "guild_id": self.server.id,
            "type": self.type,
            "name": self.name,
            "rate_limit_per_user": self.slow_seconds,
            "last_message_id": self.last_message_id,
        }
        if self.parent:
            metadata = {
                "archived": False,
                "auto_archive_duration": 1440,
                "archive_timestamp": iso(time.time()),
            }
            counts = {"message_count": len(self.posts), "member_count": 1}
            origin = {"parent_id": self.parent.id, "owner_id": self.owner.id}
            return common | counts | origin | {"thread_metadata": metadata}
        overwrites = [
            {"id": self.server.roles[rank], "type": 0, "allow": str(int(allow)), "deny": str(int(deny))}
            for rank, (allow, deny) in list(self.overwrites.items())
        ]
        common |= {"bitrate": 64_000, "user_limit": 0} if self.type == VOICE else {}
        return common | {"position": 0, "nsfw": self.adult, "permission_overwrites": overwrites}


class Server(Community):
    """The bot's role is above the moderators', and has what the invitation asks for."""

    def __init__(self, fake, name):
        self.fake, self.id, self.name = fake, snowflake(), name
        self.has_bot, self.founded = False, iso(time.time() - 1)
        self.roles = {rank: snowflake() for rank in RANKS} | {"member": self.id}
        self.granted = {
            "member": int(Permission.TALK),
            "moderator": int(Permission.MANAGE_MESSAGES | Permission.TIME_OUT | Permission.BAN),
            "bot": INVITATION,
            "admin": int(Permission.ADMINISTRATOR),
        }
        self.positions, self.mentionable = {rank: RANKS.index(rank) for rank in RANKS}, set()
        self.ranks, self.timeouts, self.bans, self.rooms = {fake.bot.id: "bot"}, {}, set(), []
        self.owner = self.member(f"{name} owner", "admin")
        self.general = self.channel("general")

    def member(self, name, rank="member"):
        person = User(self.fake, self, name)
        self.ranks[person.id] = rank
        return person

    def channel(self, name, *, private=False, voice=False):
        room = Room(self.fake, self, name)
        room.type = VOICE if voice else TEXT
        if private:
            let_in = (Permission.VIEW, 0)
            room.overwrites = {"member": (0, Permission.VIEW), "moderator": let_in, "bot": let_in}
        self.rooms.append(room)
        room.announce("CREATE")
        return room

    def thread(self, title, by):
        room = Room(self.fake, self, title, parent=self.general, owner=by)
        self.rooms.append(room)
        room.announce("CREATE", newly_created=True)
        return room

    def set_up(self):
        mod_channel = self.channel("cards", private=True)
        self.owner.command("setup", place=mod_channel)
        return mod_channel

    def allow(self, *, remove=True, restrict=True):
        withheld = (0 if remove else Permission.MANAGE_MESSAGES) | Permission.ADMINISTRATOR
        withheld |= 0 if restrict else Permission.TIME_OUT | Permission.BAN
        self.grant("bot", INVITATION & ~int(withheld))

    def allow_everything(self):
        self.grant("bot", Permission.ALL & ~Permission.ADMINISTRATOR)

    def grant(self, rank, permissions):
        self.granted[rank] = int(permissions)
        self.send("GUILD_ROLE_UPDATE", {"guild_id": self.id, "role": self.role(rank)})

    def add_bot(self):
        self.has_bot = True
        self.send("GUILD_CREATE", self.in_full())

    def kick_bot(self):
        self.send("GUILD_DELETE", {"id": self.id})
        self.has_bot = False

    def send(self, event, data, *intent):
        if self.has_bot:
            self.fake.gateway.send(self.id, event, data, *intent)

    def permissions(self, rank):
        held = self.granted["member"] | self.granted[rank]
        return int(Permission.ALL) if held & Permission.ADMINISTRATOR else held

    def role(self, rank):
        return {
            "id": self.roles[rank],
            "name": "@everyone" if rank == "member" else rank,
            "position": self.positions[rank],
            "mentionable": rank in self.mentionable,
            "permissions": str(self.granted[rank]),
        } | ({"managed": True, "tags": {"bot_id": self.fake.bot.id}} if rank == "bot" else {})

    def membership(self, person):
        rank = self.ranks.get(person.id, "member")
        return {
            "user": person.user,
            "nick": None if person.name == person.user["username"] else person.name,
            "roles": [] if rank == "member" else [self.roles[rank]],
            "joined_at": self.founded,
            "flags": 0,
            "communication_disabled_until": iso(self.timeouts.get(person.id)),
        }

    def payload(self):
        roles = [self.role(rank) for rank in RANKS]
        return {"id": self.id, "name": self.name, "owner_id": self.owner.id, "roles": roles}

    def in_full(self):
        return self.payload() | {
            "member_count": len(self.ranks),
            "members": [self.membership(self.fake.bot)],
            "channels": [room.as_bot_sees() for room in list(self.rooms) if not room.parent],
            "threads": [room.payload() for room in list(self.rooms) if room.parent],
            "system_channel_id": self.general.id,
        }
