import pytest

from tests.fakes.platform import eventually
from tests.fakes.telegram.people import Broadcaster
from upstander.domain.message import Channel, Member, Part, Sender, Source

WORDS = "nobody wants you here"
FILE = {"file_id": "a", "file_unique_id": "a"}
CLIP = FILE | {"width": 9, "height": 9, "duration": 1}
THUMBNAIL = {"file_id": "thumb", "file_unique_id": "thumb", "width": 320, "height": 320}
STICKER = FILE | {"type": "regular", "width": 512, "height": 512, "is_video": False, "thumbnail": THUMBNAIL}
PLACE = {"latitude": 1.0, "longitude": 1.0}
ELSEWHERE = {"type": "hidden_user", "date": 1, "sender_user_name": "Sam"}


def words(message, source):
    return "\n".join(part.text for part in message.parts if part.source is source)


def names_heard(notes, club):
    return [message for message in notes.messages if message.chat.id == club.id and not message.id]


def test_a_message_comes_with_its_chat_author_and_time(club, notes):
    ana = club.member("Ana")
    post = ana.say("good game")
    message = notes.submitted(post)
    assert (message.chat, message.channel) == (club.chat, Channel(club.id, "Chess club"))
    assert (message.author, message.sent_at) == (Member(ana.id, "Ana"), post.payload["date"])
    assert message.parts == (Part(Source.OWN, "good game"),)


@pytest.mark.parametrize(
    "fields",
    [
        {"caption": WORDS, "voice": FILE | {"duration": 1}},
        {"text": "see", "entities": [{"type": "text_link", "offset": 0, "length": 3, "url": WORDS}]},
        {"checklist": {"title": "Chores", "tasks": [{"id": 1, "text": WORDS}]}},
        {"checklist_tasks_added": {"tasks": [{"id": 1, "text": WORDS}]}},
        {"poll_option_added": {"option_persistent_id": "1", "option_text": WORDS}},
        {"contact": {"phone_number": "1", "first_name": WORDS}},
        {"venue": {"location": PLACE, "title": "Here", "address": WORDS}},
        {"document": FILE | {"file_name": "nobody_wants-you_here.pdf"}},
        {"audio": FILE | {"duration": 1, "performer": WORDS}},
        {"text": "hi", "reply_markup": {"inline_keyboard": [[{"text": WORDS, "callback_data": "x"}]]}},
    ],
    ids=lambda fields: list(fields)[-1],
)
def test_words_are_found_wherever_they_sit(club, notes, fields):
    assert WORDS in words(notes.submitted(club.owner.say(**fields)), Source.OWN)


def test_rich_text_is_run_together_across_styles_and_blocks(club, notes):
    styled = ["nobody wa", {"type": "bold", "text": {"type": "spoiler", "text": "n"}}, "ts you here"]
    inner = [{"type": "paragraph", "text": styled}, {"type": "photo", "photo": [THUMBNAIL]}]
    rich = {"blocks": [{"type": "details", "summary": "Open me", "blocks": inner}]}
    message = notes.submitted(club.owner.say(rich_message=rich))
    assert words(message, Source.OWN) == f"Open me\n{WORDS}"
    assert [each.locator for each in message.attachments] == ["thumb"]


def test_an_option_that_another_added_is_not_held_against_a_polls_author(club, notes):
    post = club.owner.poll("Lunch?", "Yes", "No")
    poll = post.payload["poll"]
    added = poll["options"][0] | {"text": WORDS, "added_by_user": club.member("Bo").user, "addition_date": 1}
    post.change(poll=poll | {"options": [*poll["options"], added]})
    assert words(notes.submitted(post, 2), Source.OWN) == "Lunch?\nYes\nNo"


def test_tasks_that_anyone_may_have_added_are_not_the_authors_own_words(club, notes):
    checklist = {"title": "Chores", "tasks": [{"id": 1, "text": "Sweep"}], "others_can_add_tasks": True}
    post = club.owner.say(checklist=checklist)
    post.change(checklist=checklist | {"tasks": [{"id": 2, "text": WORDS}]}, edit_date=1)
    assert notes.submitted(post, 2).parts == (Part(Source.OWN, "Chores"), Part(Source.FORWARD, WORDS))


def test_a_forward_and_its_origins_name_are_not_own_words(club, notes):
    message = notes.submitted(club.owner.say(WORDS, images=[b"picture"], forwarded=True))
    assert message.parts == (Part(Source.FORWARD, WORDS), Part(Source.FORWARD, "Sam"))
    assert len(message.attachments) == 1


def test_a_quote_from_this_chat_is_vouched_for_and_one_from_elsewhere_is_a_forward(club, notes):
    bully, ana = club.member("Bo"), club.member("Ana")
    reply = notes.submitted(ana.say("please stop", reply_to=bully.say(WORDS)))
    assert reply.parts == (Part(Source.OWN, "please stop"), Part(Source.QUOTE, WORDS))
    assert reply.targets == (Member(bully.id, "Bo"),)

    external = {"origin": ELSEWHERE, "photo": [THUMBNAIL]}
    brought = notes.submitted(
        bully.say("this", quote={"text": WORDS, "position": 0}, external_reply=external)
    )
    assert WORDS in words(brought, Source.FORWARD)
    assert [each.locator for each in brought.attachments] == ["thumb"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"sticker": STICKER | {"is_animated": False}}, ["a"]),
        ({"sticker": STICKER | {"is_animated": True}}, ["thumb"]),
        ({"animation": CLIP, "document": FILE | {"mime_type": "video/mp4"}}, ["a"]),
        ({"video": CLIP | {"thumbnail": THUMBNAIL}}, ["a", "thumb"]),
        ({"video": CLIP | {"thumbnail": THUMBNAIL, "file_size": 30 * 2**20}}, ["thumb"]),
        ({"video_note": FILE | {"length": 9, "duration": 1}}, ["a"]),
        ({"document": FILE | {"mime_type": "image/png"}}, ["a"]),
        ({"document": FILE | {"mime_type": "image/heic", "thumbnail": THUMBNAIL}}, ["a"]),
        ({"document": FILE | {"mime_type": "application/pdf", "thumbnail": THUMBNAIL}}, ["thumb"]),
        ({"document": FILE | {"mime_type": "application/zip"}}, []),
        ({"live_photo": CLIP | {"photo": [THUMBNAIL]}}, ["thumb"]),
        (
            {"paid_media": {"star_count": 1, "paid_media": [{"type": "photo", "photo": [THUMBNAIL]}]}},
            ["thumb"],
        ),
    ],
)
def test_pictures_are_found_wherever_they_sit(club, notes, fields, expected):
    assert [each.locator for each in notes.submitted(club.owner.say(**fields)).attachments] == expected


def test_an_albums_messages_share_its_id_and_give_their_largest_sizes(adapter, club, notes):
    post = club.owner.say("holiday", images=[b"one", b"two"])
    first, second = map(notes.submitted, post.album)
    assert first.album == second.album != ""
    assert [adapter.download(each.attachments[0], 99) for each in (first, second)] == [b"one", b"two"]


def test_mentions_are_found_past_emoji_and_the_name_is_not_the_writers_words(club, notes):
    ana, cy = club.member("🙂 Loser Ana"), club.member("Cy")
    cy.take_username("Cy_Plays")
    cy.say("hello")
    message = notes.submitted(club.owner.say("hi", mention=[ana, cy]))
    assert [target.id for target in message.targets] == [ana.id, cy.id]
    assert words(message, Source.OWN) == f"@{ana.id} @Cy_Plays hi"


def test_a_mentions_label_is_judged_when_it_is_not_the_name(club, notes):
    entity = {"type": "text_mention", "offset": 0, "length": len(WORDS), "user": club.member("Ana").user}
    assert words(notes.submitted(club.owner.say(WORDS, entities=[entity])), Source.OWN) == WORDS


def test_someone_never_heard_from_is_a_target_by_username_but_a_bot_is_not(club, notes):
    lurker, robot = club.member("Lee"), club.member("Dice")
    lurker.take_username("Lurker")
    robot.take_username("dice_bot")
    assert notes.submitted(club.owner.say("hi", mention=[lurker, robot])).targets == (
        Member("@lurker", "@lurker"),
    )


def test_a_topic_is_a_channel_whose_name_is_its_namers(adapter, club, notes):
    ana, bo = club.member("Ana"), club.member("Bo")
    topic = club.thread("Openings", by=ana)
    message = notes.submitted(bo.say("e4", place=topic))
    assert message.channel == Channel(f"{club.id}/{topic.thread}", "Openings", club.id)
    assert (message.title.author.id, message.targets) == (ana.id, ())

    topic.rename(WORDS, by=bo)
    assert notes.submitted(ana.say("e5", place=topic)).channel.name == WORDS
    titles = [(news.title.text, news.title.author.id) for news in names_heard(notes, club)]
    assert titles == [("Openings", ana.id), (WORDS, bo.id)]
    link = adapter.link(club.chat, topic.id, message.id)
    assert link == f"https://t.me/c/{club.id.removeprefix('-100')}/{topic.thread}/{message.id}"


def test_a_thread_of_replies_outside_a_forum_is_no_channel(club, notes):
    assert notes.submitted(club.owner.say("yes", message_thread_id=5)).channel.id == club.id


def test_a_chat_that_posts_is_never_taken_for_its_placeholder(club, notes):
    admin, gossip = club.member("Ada", "admin"), Broadcaster(club, "Gossip")
    linked = Broadcaster(club, "Club news", linked=True)
    admin.hide()
    assert [notes.submitted(each.say("hello")).author for each in (admin, gossip, linked)] == [
        Member(club.id, "Chess club", Sender.COMMUNITY),
        Member(gossip.id, "Gossip", Sender.CHANNEL),
        Member(linked.id, "Club news", Sender.COMMUNITY),
    ]


def test_a_pin_is_not_the_pinners_message(adapter, club, notes):
    pin = club.owner.say(pinned_message=club.member("Bo").say(WORDS).payload)
    adapter.settle(club)
    assert not [each for each in notes.messages if (each.chat.id, each.id) == (club.id, pin.id)]


def test_names_and_tags_are_heard(club, notes):
    newcomer = club.member(WORDS)
    club.owner.say(new_chat_members=[newcomer.user])
    assert notes.submitted(club.member("Bo").say("hi", sender_tag="champion")).author.name == "Bo (champion)"
    assert [news.author for news in names_heard(notes, club)] == [Member(newcomer.id, WORDS)]


def test_an_edit_is_marked(club, notes):
    post = club.owner.say("hello")
    post.edit(WORDS)
    edit = notes.submitted(post, 2)
    assert edit.edited and words(edit, Source.OWN) == WORDS


def test_leaving_moving_and_a_release_by_hand_are_news(adapter, notes):
    club = adapter.community(basic=True)
    old, bo = club.id, club.member("Bo")
    club.upgrade()
    bo.restrict(can_send_messages=False)
    bo.release()
    club.kick_bot()
    eventually(lambda: ("left", club.id) in notes.news)
    assert ("moved", old, club.id) in notes.news
    assert notes.news.count(("released", club.id, bo.id)) == 1
