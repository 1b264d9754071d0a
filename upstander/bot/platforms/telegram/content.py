"""Every place in a Telegram message where words and pictures can sit."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from upstander.bot.platforms.content import words_in_file_name
from upstander.bot.platforms.telegram.api import Json
from upstander.domain.message import Attachment, Part, Source

DOWNLOAD_LIMIT = 20 * 2**20

# Whatever Telegram nests under these, its words are under `_WORDS` and its pictures under `_PICTURES`.
_CARRIERS = frozenset(
    {"animation", "audio", "checklist", "contact", "document", "game", "invoice", "live_photo", "paid_media"}
    | {"photo", "poll", "reply_markup", "rich_message", "sticker", "venue", "video", "video_note"}
)
_WORDS = frozenset(
    {"address", "alternative_text", "credit", "description", "explanation", "expression", "first_name"}
    | {"last_name", "performer", "question", "summary", "text", "title"}
)
_PICTURES = frozenset({"animation", "cover", "document", "photo", "sticker", "video", "video_note"})
_PEOPLE = frozenset({"added_by_chat", "added_by_user", "completed_by_chat", "completed_by_user", "user"})
# Notices of what someone added to another's poll or checklist, and where their own words are in each.
_ADDITIONS = {"poll_option_added": "option_text", "checklist_tasks_added": "tasks"}


def parts_of(message: Json) -> tuple[Part, ...]:
    parts = [_part(Source.OWN if "forward_origin" not in message else Source.FORWARD, _words(message))]
    if (checklist := message.get("checklist")) and _has_unsigned_tasks(message):
        parts.append(_part(Source.FORWARD, (task["text"] for task in checklist["tasks"])))
    if origin := message.get("forward_origin"):
        parts.append(_part(Source.FORWARD, [_name_of(origin)]))
    quoted = [message["quote"]["text"]] if "quote" in message else []
    # Only a quote from this chat has been judged as its own author's message. Any other is brought in.
    if external := message.get("external_reply"):
        parts.append(_part(Source.FORWARD, [*quoted, *_words(external)]))
        parts.append(_part(Source.FORWARD, [_name_of(external["origin"])]))
    elif quoted:
        parts.append(_part(Source.QUOTE, quoted))
    return tuple(part for part in parts if part.text)


def attachments_of(message: Json) -> tuple[Attachment, ...]:
    found: dict[str, Attachment] = {}
    for body in (message, message.get("external_reply", {})):
        for name, value in _fields(body):
            for file in _readable(name, value) if name in _PICTURES else ():
                key = f"telegram-{file['file_unique_id']}"
                found[key] = Attachment(key, str(file["file_id"]), int(file.get("file_size", 0)))
    return tuple(found.values())


def written_in(message: Json) -> str:
    return message.get("text") or message.get("caption") or ""


def text_of(message: Json, mention: Callable[[Json, str], str]) -> str:
    """The text or caption, with each mention of someone who has no username reworded by `mention`."""
    text = written_in(message)
    for entity in reversed(entities_of(message)):
        if entity["type"] == "text_mention":
            before, words, after = split(text, entity)
            text = before + mention(entity["user"], words) + after
    return text


def entities_of(message: Json) -> list[Json]:
    return message.get("entities") or message.get("caption_entities") or []


def split(text: str, entity: Json) -> tuple[str, str, str]:
    """The text before, within and after an entity, whose offsets count UTF-16 units."""
    units = text.encode("utf-16-le", "replace")
    start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
    before, within, after = (
        p.decode("utf-16-le", "replace") for p in (units[:start], units[start:end], units[end:])
    )
    return before, within, after


def full_name(user: Json) -> str:
    name: str = user["first_name"]
    return f"{name} {user['last_name']}" if "last_name" in user else name


def _part(source: Source, lines: Iterable[str]) -> Part:
    return Part(source, "\n".join(dict.fromkeys(filter(None, lines))))


def _words(body: Json) -> Iterator[str]:
    yield text_of(body, _without_name)
    yield from (entity["url"] for entity in entities_of(body) if entity["type"] == "text_link")
    for name, value in _fields(body):
        if name in _WORDS:
            yield _run_together(value)
        elif name == "file_name":
            yield words_in_file_name(value)
    for notice in _ADDITIONS.keys() & body.keys():
        added = body[notice][_ADDITIONS[notice]]
        yield from [added] if isinstance(added, str) else (task["text"] for task in added)


def _without_name(user: Json, words: str) -> str:
    """Replaces a mention by an id, so that nobody is accused of another's name. Other labels stay."""
    return f"@{user['id']}" if words in (user["first_name"], full_name(user)) else words


def _fields(body: Json) -> Iterator[tuple[str, Any]]:
    if _CARRIERS.isdisjoint(body):
        return iter(())
    carried = {name: value for name, value in body.items() if name in _CARRIERS}
    if _has_unsigned_tasks(body):
        carried["checklist"] = {"title": body["checklist"]["title"]}
    return _nested(carried)


def _nested(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _nested(item)
    # An option that someone else added to a poll is judged in the notice of it, as theirs.
    elif isinstance(value, dict) and "addition_date" not in value:
        # The order of the fields is not promised, and a changed order would pass for an edit.
        for name, inner in sorted(value.items(), key=lambda field: (field[0] not in _WORDS, field[0])):
            yield name, inner
            if name not in _WORDS and name not in _PEOPLE:
                yield from _nested(inner)


def _run_together(rich: Any) -> str:
    """Flattens rich text: a string, a list, or a style around either, which may fall inside a word."""
    if isinstance(rich, list):
        return "".join(map(_run_together, rich))
    if isinstance(rich, dict):
        return "".join(_run_together(inner) for name, inner in rich.items() if name in _WORDS)
    return str(rich)


def _has_unsigned_tasks(message: Json) -> bool:
    """Whether others may have added to a checklist. Telegram does not say who added each task."""
    return "edit_date" in message and "others_can_add_tasks" in message.get("checklist", ())


def _readable(kind: str, media: Any) -> Iterator[Json]:
    if isinstance(media, list):
        yield from sorted(media, key=lambda size: size["width"] * size["height"])[-1:]
        return
    visual = kind != "document" or media.get("mime_type", "").startswith(("image/", "video/"))
    undecodable = media.get("is_animated")
    whole = visual and not undecodable and media.get("file_size", 0) <= DOWNLOAD_LIMIT
    if whole or (visual and not undecodable and "thumbnail" not in media):
        yield media
    # A video's thumbnail is the sender's choice, and need not be one of its frames.
    if "thumbnail" in media and (kind == "video" or not whole):
        yield media["thumbnail"]


def _name_of(origin: Json) -> str:
    if "sender_user" in origin:
        return full_name(origin["sender_user"])
    chat = origin.get("sender_chat") or origin.get("chat") or {}
    return str(origin.get("sender_user_name") or chat.get("title", ""))
