"""The REST API's operations, with Discord's permissions, hierarchy and error codes."""

import re
import time
from datetime import datetime

from tests.fakes.discord.gateway import CONTENT, MEMBERS
from tests.fakes.discord.interactions import SLASH
from tests.fakes.discord.people import Said
from tests.fakes.discord.places import RANKS, VOICE
from tests.fakes.discord.screen import Screen
from tests.fakes.discord.wire import InvalidError, Permission, RefusalError, age, snowflake

DAY = 86_400
OPERATIONS = []


def operation(method, path, action="other"):
    def register(handler):
        OPERATIONS.append((method, path, action, handler))
        return handler

    return register


@operation("GET", "/users/@me")
def identity(fake, call):
    return fake.bot.user


@operation("GET", "/oauth2/applications/@me")
def application(fake, call):
    enabled = fake.gateway.privileged
    flags = (1 << 19 if enabled & CONTENT else 0) | (1 << 15 if enabled & MEMBERS else 0)
    fixed = {
        "description": "",
        "icon": None,
        "bot_public": True,
        "bot_require_code_grant": False,
        "verify_key": "",
    }
    return fixed | {"id": fake.bot.id, "name": fake.bot.name, "owner": fake.bot.user, "flags": flags}


@operation("GET", "/gateway/bot")
def gateway(fake, call):
    limit = {"total": 1000, "remaining": 1000 - fake.gateway.identified, "reset_after": DAY * 1000}
    return {"url": fake.gateway_url, "shards": 1, "session_start_limit": limit | {"max_concurrency": 1}}


@operation("GET", "/applications/{application_id}/commands")
def list_commands(fake, call):
    return fake.commands


@operation("PUT", "/applications/{application_id}/commands")
def set_commands(fake, call):
    for command in call.body:
        if command["type"] == SLASH:
            _check_command(command)
    own = {"application_id": fake.bot.id, "description": ""}
    fake.commands = [own | {"id": snowflake()} | command for command in call.body]
    return fake.commands


@operation("POST", "/interactions/{interaction_id}/{interaction_token}/callback")
def acknowledge(fake, call):
    fake.interactions[call.interaction_token].acknowledge(call.body, call.uploads)
    return {"interaction": {"id": call.interaction_id}}


@operation("PATCH", "/webhooks/{webhook_id}/{webhook_token}/messages/@original")
def answer(fake, call):
    interaction = fake.interactions[call.webhook_token]
    interaction.show(call.body, call.uploads)
    return Said(interaction.room, fake.bot, {"content": ""}).payload


@operation("GET", "/guilds/{guild_id}")
def get_server(fake, call):
    return _server(fake, call).payload()


@operation("GET", "/guilds/{guild_id}/channels")
def list_channels(fake, call):
    return [each for each in _server(fake, call).in_full()["channels"] if not each.get("flags")]


@operation("GET", "/guilds/{guild_id}/members/{user_id}")
def get_member(fake, call):
    server = _server(fake, call)
    if call.user_id not in server.ranks:
        raise RefusalError(404, 10007, "Unknown Member")
    return server.membership(fake.users[call.user_id])


@operation("PATCH", "/guilds/{guild_id}/members/{user_id}", "restrict")
def time_out(fake, call):
    get_member(fake, call)
    if "nick" in call.body:
        _over_member(fake, call, Permission.MANAGE_NICKNAMES)
        person = fake.users[call.user_id]
        person.rename(call.body["nick"] or person.user["username"])
        return get_member(fake, call)
    server = _over_member(fake, call, Permission.TIME_OUT)
    end = call.body["communication_disabled_until"]
    until = end and datetime.fromisoformat(end).timestamp()
    if until and until > time.time() + 28 * DAY:
        raise InvalidError("a timeout over 28 days")
    fake.users[call.user_id].time_out(server, until, by=fake.bot)
    return get_member(fake, call)


@operation("PUT", "/guilds/{guild_id}/bans/{user_id}", "restrict")
def ban(fake, call):
    server = _over_member(fake, call, Permission.BAN)
    server.bans.add(call.user_id)
    server.ranks.pop(call.user_id, None)


@operation("DELETE", "/guilds/{guild_id}/bans/{user_id}", "restrict")
def unban(fake, call):
    server = _over_member(fake, call, Permission.BAN)
    if call.user_id not in server.bans:
        raise RefusalError(404, 10026, "Unknown Ban")
    server.bans.remove(call.user_id)


@operation("POST", "/users/@me/channels")
def open_direct(fake, call):
    if (person := fake.users.get(str(call.body["recipient_id"]))) is None:
        raise RefusalError(400, 50033, "Invalid Recipient(s)")
    return fake.direct(person).payload()


@operation("GET", "/channels/{channel_id}")
def get_channel(fake, call):
    return _room(fake, call).payload()


@operation("PATCH", "/channels/{channel_id}")
def set_slow_mode(fake, call):
    needed = Permission.MANAGE_THREADS if _room(fake, call).parent else Permission.MANAGE_CHANNELS
    room = _room(fake, call, needed)
    room.slow_seconds = call.body["rate_limit_per_user"]
    room.announce("UPDATE")
    return room.payload()


@operation("GET", "/channels/{channel_id}/messages")
def history(fake, call):
    before = int(call.query.get("before", 2**63))
    needed = Permission.HISTORY | (Permission.CONNECT if _room(fake, call).type == VOICE else 0)
    posts = list(_room(fake, call, needed).posts.values())
    earlier = sorted((post for post in posts if int(post.id) < before), key=lambda post: -int(post.id))
    return [post.payload for post in earlier[: int(call.query.get("limit", 50))]]


@operation("GET", "/channels/{channel_id}/messages/{message_id}")
def get_message(fake, call):
    return _post(_room(fake, call, Permission.HISTORY), call).payload


@operation("POST", "/channels/{channel_id}/messages", "post")
def post_message(fake, call):
    needed = Permission.SEND_IN_THREADS if _room(fake, call).parent else Permission.SEND
    needed |= (Permission.EMBED if call.body.get("embeds") else 0) | (
        Permission.ATTACH if call.uploads else 0
    )
    room = _room(fake, call, needed)
    if not room.server:
        _check_direct(fake, room.owner)
    nonce = call.body.get("nonce")
    if call.body.get("enforce_nonce") and nonce in fake.nonces:
        return fake.nonces[nonce].payload
    post = Said(
        room, fake.bot, {"content": call.body.get("content") or "", "embeds": call.body.get("embeds", [])}
    )
    post.screen = Screen(post.id, public=room.public, room=room)
    post.screen.update(call.body, call.uploads)
    fake.nonces[nonce] = post
    room.add(post)
    room.shown.append(post.screen)
    return post.payload


@operation("PATCH", "/channels/{channel_id}/messages/{message_id}")
def edit_message(fake, call):
    post = _post(_room(fake, call), call)
    post.screen.update(call.body, call.uploads)
    return post.payload


@operation("DELETE", "/channels/{channel_id}/messages/{message_id}", "remove")
def delete_message(fake, call):
    _post(_room(fake, call, Permission.MANAGE_MESSAGES), call).delete()


@operation("POST", "/channels/{channel_id}/messages/bulk-delete", "remove")
def delete_messages(fake, call):
    room, ids = _room(fake, call, Permission.MANAGE_MESSAGES), list(map(str, call.body["messages"]))
    if not 2 <= len(set(ids)) == len(ids) <= 100 or max(map(age, ids)) > 14 * DAY:
        raise InvalidError("bulk deletion takes 2 to 100 distinct messages under two weeks old")
    for each in ids:
        if post := room.posts.pop(each, None):
            post.removed_at = time.monotonic()


def _server(fake, call):
    server = fake.servers.get(call.guild_id)
    if server is None or not server.has_bot:
        raise RefusalError(404, 10004, "Unknown Guild")
    return server


def _over_member(fake, call, needed):
    server = _server(fake, call)
    rank = server.ranks.get(call.user_id, "member")
    if not server.permissions("bot") & needed or RANKS.index(rank) >= RANKS.index("bot"):
        raise RefusalError(403, 50013, "Missing Permissions")
    return server


def _room(fake, call, needed=0):
    if (room := fake.rooms.get(call.channel_id)) is None:
        raise RefusalError(404, 10003, "Unknown Channel")
    if room.server and not (room.server.has_bot and room.permissions("bot") & Permission.VIEW):
        raise RefusalError(403, 50001, "Missing Access")
    if room.server and room.permissions("bot") & needed != needed:
        raise RefusalError(403, 50013, "Missing Permissions")
    return room


def _post(room, call):
    if call.message_id not in room.posts:
        raise RefusalError(404, 10008, "Unknown Message")
    return room.posts[call.message_id]


def _check_direct(fake, person):
    if not any(server.has_bot and person.id in server.ranks for server in list(fake.servers.values())):
        raise RefusalError(403, 50278, "Cannot send messages to this user due to having no mutual guilds")
    if not person.accepts_private_messages:
        raise RefusalError(403, 50007, "Cannot send messages to this user")


def _check_command(command):
    options = command.get("options", ())
    required = [option.get("required", False) for option in options]
    if not re.fullmatch(r"[-_a-z0-9]{1,32}", command["name"]) or not 0 < len(command["description"]) <= 100:
        raise InvalidError(f"the name or description of {command['name']}")
    if required != sorted(required, reverse=True) or (command.get("choices") and command.get("autocomplete")):
        raise InvalidError(f"the options of {command['name']}")
    for option in options:
        _check_command(option)
