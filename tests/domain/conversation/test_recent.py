from itertools import count

import pytest

from upstander.domain.conversation.recent import RecentMessages
from upstander.domain.message import Channel, Chat, Member, Message, Part, Sender, Source

SAM, KIM, PERSONA = Member("1", "Sam"), Member("2", "Kim"), Member("9", "Robin", Sender.WEBHOOK)


@pytest.fixture
def say():
    recent, ids = RecentMessages(), count()

    def say(author, text, at=0, channel="a", **more):
        parts = (Part(Source.OWN, text),)
        return recent.with_context(
            Message(Chat("1"), Channel(channel), str(next(ids)), author, at, parts, **more)
        )

    return say


def joined(message):
    return [part.text for part in message.parts if part.source is Source.JOINED]


def test_one_members_short_messages_are_joined_across_those_of_others(say):
    for author, text in ((SAM, "that was a long sentence"), (SAM, "one"), (KIM, "what"), (SAM, "two three")):
        say(author, text)
    latest = say(SAM, "four")
    assert joined(latest) == ["one two three four"]
    assert [line.text for line in latest.before] == ["one", "what", "two three"]


@pytest.mark.parametrize("apart", [{"at": 300}, {"at": -1}, {"channel": "b"}, {"edited": True}])
def test_they_are_not_joined_across_a_pause_a_channel_or_an_edit(say, apart):
    say(SAM, "one")
    assert joined(say(SAM, "two", **apart)) == []


@pytest.mark.parametrize(
    ("text", "at", "is_repost"),
    [("good morning", 1, True), ("good morning, fool", 1, False), ("good morning", 60, False)],
)
def test_a_webhook_reposts_only_what_a_member_has_just_written(say, text, at, is_repost):
    original = say(SAM, "r: good morning")
    assert (say(PERSONA, text, at).repost_of == original.id) is is_repost
    assert say(KIM, "hello", at, targets=(PERSONA,)).targets == ((SAM,) if is_repost else (PERSONA,))
