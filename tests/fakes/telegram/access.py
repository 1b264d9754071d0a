"""Finding what a request is about, or refusing it as Telegram does when the bot may not reach it."""

from tests.fakes.telegram.screen import Upload
from tests.fakes.telegram.wire import RefusalError, require


def find_user(fake, user_id):
    require(user_id not in (1087968824, 136817688, 777000), "a placeholder taken for a member")
    if str(user_id) not in fake.users:
        raise RefusalError(400, "user not found")
    return fake.users[str(user_id)]


def find_chat(fake, chat_id, *, tells_of_move=True):
    if person := fake.users.get(str(chat_id)):
        if not person.accepts_private_messages:
            raise RefusalError(403, "bot can't initiate conversation with a user")
        return fake.direct(person)
    chat = fake.chats.get(str(chat_id))
    if chat is None:
        raise RefusalError(400, "chat not found")
    if chat.moved_to and not tells_of_move:
        return chat.as_it_was
    if chat.moved_to:
        raise RefusalError(
            400, "group chat was upgraded to a supergroup chat", migrate_to_chat_id=int(chat.moved_to.id)
        )
    if fake.bot.id not in chat.ranks:
        raise RefusalError(403, f"bot was kicked from the {chat.payload['type']} chat")
    return chat


def place_message(fake, chat_id, message_thread_id=None, reply_parameters=None, **options):
    """The room, a new message's fields, what it answers, and the files that lead up to it."""
    chat = find_chat(fake, chat_id)
    room = chat.rooms.get(message_thread_id)
    if room is None or room.deleted:
        raise RefusalError(400, "message thread not found")
    if chat_id < 0 and room.slowed and chat.ranks[fake.bot.id] != "bot":
        raise RefusalError(400, "not enough rights to send text messages to the chat")
    fake.count_post(chat)
    payload, answers = room.envelope() | {"from": fake.bot.user}, (reply_parameters or {}).get("message_id")
    # Only a reply to a live message enters a thread of comments.
    if (replied := chat.messages.get(answers)) and replied.removed_at is None and not room.thread:
        head = (
            answers
            if replied.payload.get("is_automatic_forward")
            else replied.payload.get("message_thread_id")
        )
        payload |= {"message_thread_id": head} if head else {}
    if isinstance(upload := chat.messages.get(answers), Upload):
        return room, payload, upload.answers, [*upload.earlier, upload]
    return room, payload, answers, []


def find_own(fake, chat_id, message_id, kind):
    chat = find_chat(fake, chat_id)
    found = chat.messages.get(message_id)
    if found is None or found.removed_at is not None:
        raise RefusalError(400, "message to edit not found")
    if not isinstance(found, kind):
        raise RefusalError(400, "message can't be edited")
    fake.count_post(chat)
    return found


def restrictable(fake, chat_id):
    if not (group := find_chat(fake, chat_id)).may("can_restrict_members"):
        raise RefusalError(400, "not enough rights to restrict/unrestrict chat member")
    return group


def sanctionable(fake, chat_id, user_id):
    group, person = restrictable(fake, chat_id), find_user(fake, user_id)
    if (rank := group.ranks.get(person.id, "member")) != "member":
        fault = "can't remove chat owner" if rank == "owner" else "user is an administrator of the chat"
        raise RefusalError(400, fault)
    return group, person
