"""Messages for a bot that runs in the test's own process."""

import itertools
import time

from upstander.domain.message import Channel, Chat, Member, Message, Part, Source

CHAT = Chat("1", "Chess club", "demo")
NUMBERS = itertools.count(10**6)


def message(text, chat=CHAT):
    number = next(NUMBERS)
    author = Member(str(number % 20), "Sam")
    return Message(chat, Channel(chat.id), str(number), author, time.time(), (Part(Source.OWN, text),))


def with_mod_channel(database):
    with database.writing() as store:
        here = store.communities.get_or_create(CHAT).id
        store.communities.update(here, mod_channel="mods")
    return here
