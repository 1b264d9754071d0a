"""The methods of the Bot API that the bot uses, with the refusals that Telegram gives."""

import re
import time

from tests.fakes.telegram.access import (
    find_chat,
    find_own,
    find_user,
    place_message,
    restrictable,
    sanctionable,
)
from tests.fakes.telegram.screen import Screen, Upload
from tests.fakes.telegram.wire import PERMISSIONS, RefusalError, require, units

DAY = 86_400
METHODS = {}


def method(name, action=""):
    def register(handler):
        METHODS[name] = (action, handler)
        return handler

    return register


@method("getMe")
def get_me(fake):
    return fake.bot.user | {"can_join_groups": fake.joins_groups, "can_read_all_group_messages": False}


@method("getWebhookInfo")
def get_webhook_info(fake):
    url, waiting = (fake.feed.webhook or {}).get("url", ""), len(fake.feed.unconfirmed)
    info = {"url": url, "has_custom_certificate": False, "pending_update_count": waiting}
    return info | fake.webhook_error


@method("setMyCommands")
def set_my_commands(fake, commands, scope=None):
    require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
    for each in commands:
        require(re.fullmatch("[a-z0-9_]{1,32}", each["command"]), "BOT_COMMAND_INVALID")
        require(0 < len(each["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
    fake.menus[scope["type"] if scope else "default"] = {c["command"]: c["description"] for c in commands}
    return True


@method("getChat")
def get_chat(fake, chat_id):
    group = find_chat(fake, chat_id, tells_of_move=False)
    gifts = (
        "unlimited_gifts",
        "limited_gifts",
        "unique_gifts",
        "premium_subscription",
        "gifts_from_channels",
    )
    fixed = {
        "accent_color_id": 0,
        "max_reaction_count": 11,
        "accepted_gift_types": dict.fromkeys(gifts, False),
    }
    return group.payload | fixed | {"permissions": group.permissions} | group.details


@method("getChatMember")
def get_chat_member(fake, chat_id, user_id):
    return find_chat(fake, chat_id, tells_of_move=str(user_id) != fake.bot.id).membership(
        find_user(fake, user_id)
    )


@method("getChatAdministrators")
def get_chat_administrators(fake, chat_id):
    group = find_chat(fake, chat_id)
    return [
        group.membership(fake.users[user]) for user, rank in list(group.ranks.items()) if rank != "member"
    ]


@method("getFile")
def get_file(fake, file_id):
    # The same words stand for an outage and for a rate limit.
    if file_id not in fake.files:
        raise RefusalError(400, "wrong file_id or the file is temporarily unavailable")
    if len(fake.files[file_id]) > 20 * 2**20:
        raise RefusalError(400, "file is too big")
    path = fake.file_paths.get(file_id, f"photos/{file_id}")
    return {"file_id": file_id, "file_unique_id": file_id, "file_path": path}


@method("sendMessage", "post")
def send_message(fake, chat_id, text, entities=(), reply_markup=None, **options):
    room, payload, answers, uploads = place_message(fake, chat_id, **options)
    screen = Screen(str(payload["message_id"]), public=room.chat.public, room=room, payload=payload)
    screen.write(text, entities, reply_markup)
    screen.answers, screen.uploads = answers, uploads
    for upload in uploads:
        upload.screen = screen
    screen.gather_files()
    room.chat.messages[payload["message_id"]] = screen
    room.shown.append(screen)
    return screen.payload


@method("sendDocument", "post")
def send_document(fake, chat_id, document, **options):
    room, payload, answers, earlier = place_message(fake, chat_id, **options)
    upload = Upload(document.filename, document.file.read(), payload, answers, earlier)
    room.chat.messages[payload["message_id"]] = upload
    return payload


@method("sendPhoto", "post")
def send_photo(fake, chat_id, photo, **options):
    if not photo.file.read(4).startswith((b"\xff\xd8", b"\x89PNG", b"GIF8", b"RIFF")):
        raise RefusalError(400, "IMAGE_PROCESS_FAILED")
    photo.file.seek(0)
    return send_document(fake, chat_id, photo, **options)


@method("editMessageText", "edit")
def edit_message_text(fake, chat_id, message_id, text, entities=(), reply_markup=None, **options):
    screen = find_own(fake, chat_id, message_id, Screen)
    screen.write(text, entities, reply_markup)
    return screen.payload


@method("editMessageMedia", "edit")
def edit_message_media(fake, chat_id, message_id, media):
    upload = find_own(fake, chat_id, message_id, Upload)
    upload.data = media["file"].file.read()
    upload.screen.gather_files()
    return upload.payload


@method("deleteMessages", "remove")
def delete_messages(fake, chat_id, message_ids):
    require(0 < len(message_ids) <= 100, "not 1 to 100 messages")
    chat = find_chat(fake, chat_id)
    # When its lookup of the messages fails, it answers as if it had deleted them.
    if getattr(chat, "lookups_fail", False):
        return True
    return _delete(chat, chat_id, message_ids)


@method("deleteMessage", "remove")
def delete_message(fake, chat_id, message_id):
    chat = find_chat(fake, chat_id)
    if message_id not in chat.messages or chat.messages[message_id].removed_at is not None:
        raise RefusalError(400, "message to delete not found")
    return _delete(chat, chat_id, [message_id])


def _delete(chat, chat_id, message_ids):
    found = [post for each in message_ids if (post := chat.messages.get(each)) and post.removed_at is None]
    for post in found:
        theirs = hasattr(post, "author")
        if theirs:
            post.told_before, post.removal_asked = len(post.author.inbox), True
        too_old = post.payload["date"] < time.time() - 2 * DAY
        if too_old or (theirs and chat_id < 0 and not chat.may("can_delete_messages")):
            raise RefusalError(400, "message can't be deleted for everyone")
    for post in found:
        post.remove()
    return True


@method("restrictChatMember", "restrict")
def restrict_chat_member(fake, chat_id, user_id, permissions, until_date=0, **options):
    require(options.get("use_independent_chat_permissions"), "permissions that imply one another")
    if find_chat(fake, chat_id).payload["type"] != "supergroup":
        raise RefusalError(400, "method is available only for supergroups")
    group, person = sanctionable(fake, chat_id, user_id)
    allowed = {name: permissions.get(name, False) for name in PERMISSIONS}
    until = until_date if 30 <= until_date - fake.now() <= 366 * DAY else 0

    def restrict():
        group.bans.discard(person.id)
        group.restrictions[person.id] = None if all(allowed.values()) else (allowed, until)

    group.change(person, restrict, by=fake.bot)
    return True


@method("banChatMember", "restrict")
def ban_chat_member(fake, chat_id, user_id):
    group, person = sanctionable(fake, chat_id, user_id)
    group.change(person, lambda: (group.bans.add(person.id), group.ranks.pop(person.id, None)), by=fake.bot)
    return True


@method("unbanChatMember", "restrict")
def unban_chat_member(fake, chat_id, user_id, only_if_banned=False):
    require(only_if_banned, "an unban that would eject a member")
    restrictable(fake, chat_id).bans.discard(str(user_id))
    return True


@method("banChatSenderChat", "restrict")
def ban_chat_sender_chat(fake, chat_id, sender_chat_id):
    restrictable(fake, chat_id).bans.add(str(sender_chat_id))
    return True


@method("unbanChatSenderChat", "restrict")
def unban_chat_sender_chat(fake, chat_id, sender_chat_id):
    restrictable(fake, chat_id).bans.discard(str(sender_chat_id))
    return True


@method("setChatPermissions", "restrict")
def set_chat_permissions(fake, chat_id, permissions, use_independent_chat_permissions=False):
    require(use_independent_chat_permissions, "permissions that imply one another")
    group, allowed = (
        restrictable(fake, chat_id),
        {name: permissions.get(name, False) for name in PERMISSIONS},
    )
    if allowed == group.permissions:
        raise RefusalError(400, "CHAT_NOT_MODIFIED")
    group.permissions = allowed
    return True


@method("answerCallbackQuery")
def answer_callback_query(fake, callback_query_id, **answer):
    require(units(answer.get("text", "")) <= 200, "MESSAGE_TOO_LONG")
    if fake.presses.get(callback_query_id, "unknown") is not None:
        raise RefusalError(400, "query is too old and response timeout expired or query ID is invalid")
    fake.presses[callback_query_id] = answer | {"answered": True}
    return True
