"""Telegram's messages, people and places, as the bot's records. Plain JSON is read: it is several times
quicker than the library's objects, and holds the fields that the library does not know yet."""

from cachetools import FIFOCache, LRUCache

from upstander.bot.platforms.telegram.addresses import PLATFORM, Address
from upstander.bot.platforms.telegram.api import Json
from upstander.bot.platforms.telegram.content import (
    attachments_of,
    entities_of,
    full_name,
    parts_of,
    split,
    written_in,
)
from upstander.domain.message import Channel, Chat, Member, Message, Sender, Title

GROUPS = ("group", "supergroup")
REMEMBERED_USERNAMES = 50_000
REMEMBERED_TOPICS = 10_000
REMEMBERED_MESSAGES = 20_000

# Their sender wrote nothing, whatever message they carry along.
_NOTICES = frozenset(
    {"pinned_message", "left_chat_member", "new_chat_members", "new_chat_title", "new_chat_photo"}
    | {"delete_chat_photo", "group_chat_created", "supergroup_chat_created", "boost_added"}
    | {"migrate_to_chat_id", "migrate_from_chat_id", "message_auto_delete_timer_changed"}
    | {"forum_topic_created", "forum_topic_edited", "forum_topic_closed", "forum_topic_reopened"}
    | {"video_chat_scheduled", "video_chat_started", "video_chat_ended", "video_chat_participants_invited"}
)


def chat_of(chat: Json) -> Chat:
    return Chat(str(int(chat["id"])), chat.get("title", ""), PLATFORM)


def person_of(user: Json, tag: str = "") -> Member:
    name = full_name(user)
    return Member(str(int(user["id"])), f"{name} ({tag})" if tag else name)


def address_of(message: Json) -> Address:
    """Where an answer to it goes. Replies outside a forum have a thread too, which is no place to post."""
    thread = int(message["message_thread_id"]) if message.get("is_topic_message") else None
    return Address(int(message["chat"]["id"]), thread, int(message["message_id"]))


def sender_of(message: Json) -> Member | None:
    """Who sent a message; None for a bot. For a chat, `from` is a placeholder that all chats share."""
    if chat := message.get("sender_chat") or message.get("guest_bot_caller_chat"):
        house = chat["id"] == message["chat"]["id"] or message.get("is_automatic_forward")
        return Member(
            str(int(chat["id"])), chat.get("title", ""), Sender.COMMUNITY if house else Sender.CHANNEL
        )
    user = message.get("guest_bot_caller_user") or message.get("from")
    return person_of(user, message.get("sender_tag", "")) if user and not user["is_bot"] else None


def replied_to(message: Json) -> Json | None:
    """The message replied to. In a topic, one that replies to nothing comes as a reply to its creation."""
    original = message.get("reply_to_message")
    return original if original and "forum_topic_created" not in original else None


class Reader:
    """Remembers what a bot cannot ask Telegram: whose a username or a message is, and topics' names."""

    def __init__(self) -> None:
        self.usernames: LRUCache[str, tuple[Member, int]] = LRUCache(REMEMBERED_USERNAMES)
        """Each one's owner, and a chat in which they were seen."""
        self._topics: LRUCache[str, Title] = LRUCache(REMEMBERED_TOPICS)
        self.threads: LRUCache[tuple[int, str], int] = LRUCache(REMEMBERED_TOPICS)
        """For a chat and a member, the message at the head of the replies that they last wrote in."""
        self._authors: FIFOCache[tuple[int, int], tuple[Member, Channel, float]] = FIFOCache(
            REMEMBERED_MESSAGES
        )

    def messages_in(self, message: Json, *, edited: bool = False) -> list[Message]:
        """What there is to judge in a group's message: itself, or the names that it announces."""
        if found := self.message_of(message, edited=edited):
            return [found]
        chat, date = message["chat"], message["date"]
        news = [self.name_event_of(chat, user, date) for user in message.get("new_chat_members", ())]
        topic = message.get("forum_topic_created") or message.get("forum_topic_edited") or {}
        if "name" in topic and (author := sender_of(message)):
            title = Title(topic["name"], author)
            self._topics[address_of(message).channel] = title
            news.append(
                Message(chat_of(chat), self.channel_of(message), "", author, float(date), title=title)
            )
        return [each for each in news if each]

    def message_of(self, message: Json, *, edited: bool = False) -> Message | None:
        """Reads a message; None if nobody answers for it. One of an unknown kind has no parts."""
        author = sender_of(message)
        # A message that has been through the library's objects holds some of these, as False.
        if author is None or any(message[name] is not False for name in _NOTICES.intersection(message)):
            return None
        if author.kind is Sender.PERSON:
            self._note(message.get("guest_bot_caller_user") or message["from"], author, message["chat"])
        channel, chat = self.channel_of(message), message["chat"]["id"]
        self._authors[chat, message["message_id"]] = author, channel, float(message["date"])
        if "message_thread_id" in message and not message.get("is_topic_message"):
            self.threads[chat, author.id] = int(message["message_thread_id"])
        return Message(
            chat_of(message["chat"]),
            channel,
            str(int(message["message_id"])),
            author,
            sent_at=float(message["date"]),
            parts=parts_of(message),
            attachments=attachments_of(message),
            targets=self._targets(message, author),
            album=str(message.get("media_group_id", "")),
            title=self._title(message),
            edited=edited,
            maybe_unchanged=edited,
        )

    def reacted_to(self, reaction: Json) -> Message | None:
        """The message that a reaction is on, without its parts; None unless it was read lately."""
        if known := self._authors.get((reaction["chat"]["id"], reaction["message_id"])):
            author, channel, sent_at = known
            return Message(chat_of(reaction["chat"]), channel, str(reaction["message_id"]), author, sent_at)
        return None

    def name_event_of(self, chat: Json, user: Json, date: float, tag: str = "") -> Message | None:
        if user["is_bot"]:
            return None
        member = person_of(user, tag)
        self._note(user, member, chat)
        return Message(chat_of(chat), Channel(""), "", member, float(date))

    def channel_of(self, message: Json) -> Channel:
        address = address_of(message)
        if address.thread is None:
            return Channel(address.channel, message["chat"].get("title", ""))
        title = self._title(message)
        return Channel(address.channel, title.text if title else "", str(address.chat))

    def _title(self, message: Json) -> Title | None:
        if not message.get("is_topic_message"):
            return None
        channel, creation = address_of(message).channel, message.get("reply_to_message", {})
        unknown = self._topics.get(channel) is None
        if unknown and "forum_topic_created" in creation and (author := sender_of(creation)):
            self._topics[channel] = Title(creation["forum_topic_created"]["name"], author)
        return self._topics.get(channel)

    def _note(self, user: Json, member: Member, chat: Json) -> None:
        if username := user.get("username"):
            self.usernames[f"@{username.lower()}"] = member, chat["id"]

    def _targets(self, message: Json, author: Member) -> tuple[Member, ...]:
        original = replied_to(message)
        people = [sender_of(original)] if original else []
        for entity in entities_of(message):
            if entity["type"] == "text_mention" and not entity["user"]["is_bot"]:
                people.append(person_of(entity["user"]))
            elif entity["type"] == "mention":
                people.append(self._named(split(written_in(message), entity)[1].lower()))
        others = {
            one.id: one for one in people if one and one.id != author.id and one.kind is not Sender.COMMUNITY
        }
        return tuple(others.values())

    def _named(self, username: str) -> Member | None:
        """A username's owner. For one who has not been heard from, the username stands in."""
        if known := self.usernames.get(username):
            return known[0]
        return None if username.endswith("bot") else Member(username, username)
