import asyncio

import pytest

from tests.fakes.discord.wire import Permission, snowflake
from tests.fakes.platform import eventually
from upstander.bot.platforms.discord.catch_up import HOURS, MESSAGES_PER_CHANNEL


@pytest.fixture
def away(fake, running):
    """A server that the bot has read up to now, and the notes of a bot that has since stopped."""
    with running(fake) as adapter:
        club = adapter.community()
        adapter.settle(club)
    adapter.notes.messages.clear()
    return club, adapter.notes


def missed(notes):
    return [each for each in notes.news if each[0] == "missed"]


def test_channels_and_threads_are_read_in_order_with_their_authors_roles(fake, running, away):
    club, notes = away
    ana = club.member("Ana", "moderator")
    posts = [ana.say("one"), ana.say("two"), ana.say("three", place=club.thread("Openings", ana))]
    club.channel("quiet")

    with running(fake, notes):
        notes.submitted(posts[-1])

    assert [message.id for message in notes.messages] == [post.id for post in posts]
    assert notes.messages[0].author.roles == (club.roles["moderator"],)
    assert (fake.requests["history"], missed(notes)) == (2, [])


def test_what_was_posted_before_the_bot_first_came_is_not_read(fake, running):
    club = fake.community("Club")
    club.owner.say("long before")

    with running(fake) as adapter:
        eventually(lambda: f"discord:bookmark:{club.id}" in adapter.notes.memory)

    assert not adapter.notes.messages


def test_past_the_bound_the_newest_are_read_and_the_rest_is_reported(fake, running, away):
    club, notes = away
    posts = [club.owner.say("chatter") for _ in range(MESSAGES_PER_CHANNEL + 1)]

    with running(fake, notes):
        eventually(lambda: missed(notes))

    assert [message.id for message in notes.messages] == [post.id for post in posts[1:]]


def test_what_is_too_old_is_reported(fake, running, away):
    club, notes = away
    club.founded, club.general.posts = "2020-01-01T00:00:00+00:00", {}
    notes.memory[f"discord:bookmark:{club.id}"] = snowflake((HOURS + 2) * 3600)
    club.owner.say("stale", id=snowflake((HOURS + 1) * 3600))
    fresh = club.owner.say("fresh")

    with running(fake, notes):
        eventually(lambda: missed(notes))

    assert [message.id for message in notes.messages] == [fresh.id]


def test_history_that_may_not_be_read_is_reported(fake, running, away):
    club, notes = away
    club.general.overwrite("bot", deny=Permission.HISTORY)
    club.owner.say("unseen")

    with running(fake, notes):
        eventually(lambda: missed(notes))

    assert not fake.forbidden


def test_the_bookmark_never_passes_what_was_not_stored(fake, running, away):
    club, notes = away
    during_the_gap, asked = club.owner.say("one"), []

    async def database_away(messages):
        asked.append(messages)
        await asyncio.Future()

    notes.submit = database_away
    with running(fake, notes) as adapter:
        eventually(lambda: asked)
        adapter.settle(club)
    del notes.submit

    with running(fake, notes):
        notes.submitted(during_the_gap)
