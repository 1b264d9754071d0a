"""Giving the bot a command or pressing its button, and finding the answer wherever it comes."""

from tests.fakes.platform import eventually
from tests.fakes.telegram.screen import Screen
from tests.fakes.telegram.wire import next_id


def command(person, text, **how):
    room = how["place"]
    before, told = set(room.shown), set(person.inbox)
    post = person.say(text, **how)

    def privately():
        # The bot deletes a command before it answers elsewhere, and until then other notices may come.
        if post.removal_asked:
            return next((s for s in person.inbox[post.told_before :] if s not in told), None)
        return None

    answer = eventually(lambda: _reply(room, post.id, before) or privately(), f"an answer to {text}")
    links = list(answer.buttons.values())
    if post.removal_asked and answer.room is room and len(links) == 1 and "?start=" in links[0]:
        answer = open_link(person, links[0])
    answer.command = post
    return _claimed(answer)


def press(person, shown, label, typed):
    offered = [*shown.buttons.items(), *getattr(shown, "earlier_buttons", {}).items()]
    code = next((code for name, code in offered if name.startswith(label)), None)
    assert code, f"no button starts with {label!r} among {list(shown.buttons)}"
    answer = open_link(person, code) if code.startswith("https://") else _call_back(person, shown, code)
    if answer.asks:
        answer = command(person, typed or "-", place=person.private, reply_to_message=answer.payload)
    return answer


def open_link(person, link):
    address, _, payload = link.partition("?start=")
    assert address == f"https://t.me/{person.fake.bot.user['username']}", f"{link} does not lead to the bot"
    return command(person, f"/start {payload}", place=person.private)


def _call_back(person, shown, code):
    room = getattr(shown, "room", None) or person.home.general
    message = getattr(shown, "payload", None) or room.envelope()
    fake, press_id = person.fake, str(next_id())
    where = room if message["chat"]["type"] != "private" else person.private
    before, told = set(where.shown), set(person.inbox)
    fake.presses[press_id] = None
    query = {"id": press_id, "from": person.user, "chat_instance": "1", "data": code, "message": message}
    fake.feed.send("callback_query", query)
    toast = eventually(lambda: fake.presses[press_id], "the press to be acknowledged")
    if "url" in toast:
        return open_link(person, toast["url"])
    if "text" not in toast:
        return _claimed(eventually(lambda: _reply(where, message["message_id"], before), "an answer"))
    if toast["text"].startswith("Answered in your private chat"):
        return _claimed([each for each in person.inbox if each not in told][-1])
    return Screen(text=toast["text"].replace("\u2060", ""))


def _reply(room, message_id, before):
    return next((s for s in list(room.shown) if s.answers == int(message_id) and s not in before), None)


def _claimed(answer):
    """An answer is not listed, so that, as on Discord, a mod channel shows cards and an inbox notices."""
    if not answer.public and answer in answer.room.shown:
        answer.room.shown.remove(answer)
    return answer
