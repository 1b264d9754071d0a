"""Slash commands, message menus, buttons and forms, as a person's client sends them."""

import time

from tests.fakes.discord.screen import Screen
from tests.fakes.discord.wire import EPHEMERAL, InvalidError, RefusalError, snowflake
from tests.fakes.platform import Person, Place, eventually

COMMAND, PRESS, AUTOCOMPLETE, FORM = 2, 3, 4, 5
MESSAGE, DEFERRED, CHOICES, MODAL = 4, 5, 8, 9
SLASH, MESSAGE_MENU = 1, 3
SUBCOMMAND, STRING, USER, CHANNEL, MENTIONABLE = 1, 3, 6, 7, 9


class Interaction:
    def __init__(self, person, room, kind, data, **extra):
        self.fake, self.room, self.token = person.fake, room, f"interaction-{snowflake()}"
        self.callback = self.screen = None
        payload = {
            "id": snowflake(),
            "application_id": self.fake.bot.id,
            "type": kind,
            "token": self.token,
            "version": 1,
            "attachment_size_limit": 10 * 2**20,
            "channel": room.payload(),
            "data": data,
            **extra,
        }
        if server := room.server:
            person.enter(server)
            held = room.permissions(server.ranks.get(person.id, "member"))
            payload |= {
                "guild_id": server.id,
                "member": server.membership(person) | {"permissions": str(held)},
            }
        else:
            payload["user"] = person.user
        self.fake.interactions[self.token] = self
        self.sent_at = time.monotonic()
        self.fake.gateway.send(server and server.id, "INTERACTION_CREATE", payload, 0)

    def acknowledge(self, callback, uploads):
        if self.callback:
            raise RefusalError(400, 40060, "Interaction has already been acknowledged.")
        fake = self.fake
        fake.slowest_acknowledgement = max(fake.slowest_acknowledgement, time.monotonic() - self.sent_at)
        self.callback = callback
        if callback["type"] == MESSAGE:
            self.show(callback["data"], uploads)

    def show(self, message, uploads):
        if not self.callback:
            raise InvalidError("an answer before the acknowledgement")
        ephemeral = self.callback.get("data", {}).get("flags", 0) & EPHEMERAL
        screen = self.screen or Screen(snowflake(), public=self.room.public and not ephemeral, room=self.room)
        screen.update(message, uploads)
        self.screen = screen

    def acknowledgement(self):
        return eventually(lambda: self.callback, "the bot to acknowledge an interaction")

    def answer(self):
        return eventually(lambda: self.screen, "the bot to answer an interaction")


def command(person, room, name, on, options):
    """A command about a post comes from the post's menu, unless it has options to fill in."""
    fake = person.fake
    _definition(fake, name)
    menus = [each for each in fake.commands if each["type"] == MESSAGE_MENU and name in each["name"].lower()]
    if on and menus and not options:
        data = {"id": menus[0]["id"], "name": menus[0]["name"], "type": MESSAGE_MENU, "target_id": on.id}
        data["resolved"] = {"messages": {on.id: on.payload}}
    else:
        data = _slash(fake, room, name, ({"message": on.link} if on else {}) | options)
    return Interaction(person, room, COMMAND, data).answer()


def suggestions(person, room, name, option, typed):
    data = _slash(person.fake, room, name, {option: typed}, focused=True)
    choices = Interaction(person, room, AUTOCOMPLETE, data).acknowledgement()["data"]["choices"]
    return {choice["name"]: choice["value"] for choice in choices}


def press(person, room, shown, label, answer):
    buttons = [*shown.buttons.items(), *getattr(shown, "earlier_buttons", {}).items()]
    found = [(text, code) for text, code in buttons if text.startswith(label)]
    assert found, f"no button {label!r} among {list(shown.buttons)}"
    text, code = found[0]
    row = {"type": 1, "components": [{"type": 2, "style": 2, "label": text, "custom_id": code}]}
    author = person.fake.bot.user
    message = {"id": snowflake(), "channel_id": room.id, "type": 0, "content": "", "author": author}
    message["components"] = [row]
    pressed = Interaction(person, room, PRESS, {"component_type": 2, "custom_id": code}, message=message)
    if pressed.acknowledgement()["type"] != MODAL:
        return pressed.answer()
    form = pressed.callback["data"]
    field = {"type": 4, "custom_id": form["components"][0]["component"]["custom_id"], "value": answer or ""}
    filled = {"custom_id": form["custom_id"], "components": [{"type": 18, "component": field}]}
    return Interaction(person, room, FORM, filled, message=message).answer()


def _definition(fake, name):
    eventually(lambda: fake.commands, "the bot to register its commands")
    definition = {"options": [each for each in fake.commands if each["type"] == SLASH]}
    for word in name.split():
        offered = {each["name"]: each for each in definition["options"]}
        assert word in offered, f"no command {name!r} among {list(offered)}"
        definition = offered[word]
    return definition


def _slash(fake, room, name, values, focused=False):
    """Unlike Discord's client, this lets a wrong or missing value through."""
    kinds = {each["name"]: each["type"] for each in _definition(fake, name).get("options", ())}
    resolved = {"users": {}, "members": {}, "channels": {}, "roles": {}}
    options = []
    for option, value in values.items():
        assert option in kinds, f"/{name} has no option {option!r} among {list(kinds)}"
        key, kind = value.id if isinstance(value, Person | Place) else str(value), kinds[option]
        roles = {role: rank for rank, role in room.server.roles.items()} if room.server else {}
        if kind in (USER, MENTIONABLE) and key in fake.users:
            resolved["users"][key] = fake.users[key].user
            if room.server and key in room.server.ranks:
                resolved["members"][key] = room.server.membership(fake.users[key])
        elif kind == MENTIONABLE and key in roles:
            resolved["roles"][key] = room.server.role(roles[key])
        elif kind == CHANNEL and key in fake.rooms:
            resolved["channels"][key] = fake.rooms[key].payload() | {"permissions": "0"}
        else:
            kind = STRING
        options.append({"name": option, "type": kind, "value": key} | ({"focused": True} if focused else {}))
    first, *rest = name.split()
    if rest:
        options = [{"name": rest[0], "type": SUBCOMMAND, "options": options}]
    return {"id": snowflake(), "name": first, "type": SLASH, "options": options, "resolved": resolved}
