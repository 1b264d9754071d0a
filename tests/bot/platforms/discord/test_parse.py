import pytest

from tests.fakes.discord.wire import snowflake
from tests.fakes.platform import eventually
from upstander.domain.message import Sender, Source


def parts(message):
    return {part.source: part.text for part in message.parts}


def test_a_reply_is_aimed_at_the_one_replied_to_and_then_those_mentioned(adapter, club):
    ana, ben, cy = club.member("Ana", "moderator"), club.member("Ben"), club.member("Cy")
    post = ana.say("well <:smug_face:123>", reply_to=ben.say("hello"), mention=[cy, ben, ana])

    message = adapter.notes.submitted(post)

    assert [target.name for target in message.targets] == ["Ben", "Cy"]
    assert (message.author.id, message.author.roles) == (ana.id, (club.roles["moderator"],))
    assert (message.chat, message.channel.id) == (club.chat, club.general.id)
    assert parts(message) == {
        Source.OWN: f"<@{cy.id}> <@{ben.id}> <@{ana.id}> well :smug_face:",
        Source.QUOTE: "hello",
    }


def test_a_forward_is_not_the_forwarders_own_words(adapter, club):
    message = adapter.notes.submitted(club.owner.say("look at this", images=[b"pixels"], forwarded=True))

    assert parts(message) == {Source.FORWARD: "look at this"}
    assert adapter.download(message.attachments[0], 100) == b"pixels"
    assert not message.targets


def test_words_are_found_in_polls_stickers_file_names_and_components(adapter, club):
    files = [
        adapter.fake.files.attach(club.general, b"") | {"filename": name, "content_type": kind}
        for name, kind in (("SPOILER_ben_is-slow.txt", "text/plain"), ("IMG_2041.jpg", "image/jpeg"))
    ]
    files[1]["description"] = "alt text"
    button = {"type": 2, "style": 1, "label": "a label", "custom_id": "x"}
    section = {"type": 9, "components": [{"type": 10, "content": "nested"}], "accessory": button}
    post = club.owner.say(
        attachments=files,
        sticker_items=[{"id": snowflake(), "name": "a sticker", "format_type": 3}],
        components=[{"type": 17, "components": [section]}],
    )

    message = adapter.notes.submitted(post)

    assert parts(message)[Source.OWN].split("\n") == [
        "ben is slow",
        "alt text",
        "a sticker",
        "nested",
        "a label",
    ]
    assert [picture.locator for picture in message.attachments] == [file["url"] for file in files]
    assert parts(adapter.notes.submitted(club.owner.poll("Who?", "you", "me"))) == {
        Source.OWN: "Who?\nyou\nme"
    }


def test_a_preview_that_comes_later_is_an_edit_whose_picture_is_discords_copy(adapter, club):
    post = club.owner.say("https://example.invalid")
    copy = f"{adapter.fake.server.url}/external/picture"
    for signature in "ab":
        picture = {"url": "https://example.invalid/a.png", "proxy_url": f"{copy}?hm={signature}"}
        post.change(embeds=[{"type": "rich", "title": "A page", "thumbnail": picture}])

    message = adapter.notes.submitted(post, 3)

    assert message.edited
    assert parts(message) == {Source.OWN: "https://example.invalid", Source.EMBED: "A page"}
    assert [picture.locator for picture in message.attachments] == [f"{copy}?hm=b"]
    assert message.attachments[0].key == adapter.notes.messages[-2].attachments[0].key


def test_a_webhook_is_a_relay_and_its_embeds_are_its_own_words(adapter, club):
    hook = snowflake()
    author = club.owner.user | {"id": hook, "username": "Bridge", "bot": True}
    embed = {"type": "rich", "description": "one", "fields": [{"name": "two", "value": "three"}]}

    message = adapter.notes.submitted(club.owner.say(webhook_id=hook, author=author, embeds=[embed]))

    assert (message.author.id, message.author.name, message.author.kind) == (hook, "Bridge", Sender.WEBHOOK)
    assert parts(message) == {Source.OWN: "one\ntwo\nthree"}


def app_message(person, installed_by):
    app = snowflake()
    used = {"id": snowflake(), "type": 2, "user": person.user, "authorizing_integration_owners": installed_by}
    return {
        "type": 20,
        "webhook_id": app,
        "author": person.user | {"id": app, "bot": True},
        "interaction_metadata": used,
    }


def test_an_app_that_a_member_brought_speaks_for_that_member(adapter, club):
    ana = club.member("Ana")

    message = adapter.notes.submitted(ana.say("hello", **app_message(ana, {"1": ana.id})))

    assert (message.author.id, message.author.kind) == (ana.id, Sender.PERSON)


@pytest.mark.parametrize(
    "fields",
    [
        pytest.param(lambda ana: {"type": 24}, id="AutoMod's notice"),
        pytest.param(lambda ana: {"type": 18}, id="a notice of a new thread"),
        pytest.param(lambda ana: {"author": ana.user | {"id": snowflake(), "bot": True}}, id="another bot"),
        pytest.param(lambda ana: app_message(ana, {"0": ana.home.id}), id="a server's app"),
        pytest.param(lambda ana: {"webhook_id": snowflake(), "flags": 2}, id="a followed channel"),
        pytest.param(lambda ana: {"poll": {"question": None}}, id="a malformed event"),
    ],
)
def test_what_nobody_answers_for_is_passed_over(adapter, club, fields):
    ana = club.member("Ana")
    post = ana.say("words", **fields(ana))

    adapter.settle(club)

    assert post.id not in [message.id for message in adapter.notes.messages]
    assert adapter.fake.gateway.identified == 1


def test_a_threads_title_is_its_owners_when_made_renamed_and_written_in(adapter, club):
    ana, ben = club.member("Ana"), club.member("Ben")
    titled = lambda text: [each for each in adapter.notes.messages if each.title and each.title.text == text]  # noqa: E731

    thread = club.thread("first title", ana)
    assert eventually(lambda: titled("first title"))[0].title.author.name == "Ana"
    thread.rename("second title")
    assert eventually(lambda: titled("second title"))[0].id == ""
    message = adapter.notes.submitted(ben.say("hello", place=thread))

    assert (message.title.text, message.title.author.id, message.author.id) == (
        "second title",
        ana.id,
        ben.id,
    )
    assert message.channel.parent == club.general.id


def test_a_new_nickname_is_news_even_of_someone_who_never_wrote(adapter, club):
    lurker = club.member("Lurker")

    lurker.rename("A new name")

    news = eventually(lambda: [each for each in adapter.notes.messages if each.author.id == lurker.id])
    assert (news[0].id, news[0].author.name) == ("", "A new name")


def test_earlier_messages_come_oldest_first(adapter, club):
    posts = [club.owner.say(text) for text in "abcd"]

    earlier = adapter.before(club.chat, club.general.id, posts[-1].id, 2)

    assert [message.parts[0].text for message in earlier] == ["b", "c"]
