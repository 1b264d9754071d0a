"""What only happens on Telegram."""

import math
import re
import time

import pytest

from tests.fakes.platform import eventually
from tests.fakes.telegram.people import Broadcaster
from tests.stories.club import number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS
from upstander.bot.routing.router import ASKED_AT_ONCE

PLATFORMS = ["telegram"]


def mode_of(club):
    return re.search("review|enforce", club.owner.command("mode").text.lower())[0]


def test_a_forwarded_caption_a_poll_and_rich_text_each_make_a_case(club):
    sam, kim, lee = (club.member(name) for name in ("Sam", "Kim", "Lee"))
    sam.say(INSULTS[0], images=[b"not a picture"], forwarded=True)
    kim.poll("Which is true?", INSULTS[1], INSULTS[2])
    lee.say(rich_message={"blocks": [{"type": "paragraph", "text": INSULTS[3]}]})
    cards = "\n".join(card.text for card in club.cards)
    assert len(club.cards) == 3 and all(insult in cards for insult in INSULTS[:4])


def test_a_message_of_an_unknown_kind_can_be_reported_and_removed(club):
    post = club.member("Sam").post(club.general, {"hologram": {"id": 1}}, checked=False)
    assert "Thank you" in club.member("Kim").command("report", on=post).text
    club.decide(club.card, "Abusive")
    assert post.removed


def test_anonymous_admins_and_the_linked_channel_are_exempt(club):
    club.enforce()
    admin = club.member("Ada", "admin")
    admin.hide()
    posts = [admin.say(INSULT), Broadcaster(club.community, "Club news", linked=True).say(INSULT)]
    assert club.cards == [] and not any(post.removed for post in posts)


def test_each_channel_has_its_own_history_and_can_be_banned(club):
    club.enforce()
    gossip, rumours = (Broadcaster(club.community, name) for name in ("Gossip", "Rumours"))
    posts = [gossip.say(INSULTS[0]), gossip.say(INSULTS[1]), rumours.say(INSULTS[2])]
    club.settle()
    assert all(post.removed for post in posts)
    assert [club.strikes(channel.id) for channel in (gossip, rumours)] == [2, 1]

    club.owner.command("ban", on=gossip.say(HARMLESS))
    club.settle()
    assert club.bans == {gossip.id}


def test_an_anonymous_admin_has_power_at_home_and_nowhere_else(club, found):
    other = found("Go club")
    other.owner.hide()
    other.enforce()
    assert mode_of(other) == "enforce"
    assert "No case is open" in other.owner.command("queue").text

    visitor = Broadcaster(club.community, "Go club", chat=other.payload)
    assert "Only an admin" in visitor.command("mode", mode="enforce").text
    club.owner.hide(club.mod_channel.chat)
    assert "Only an admin" in club.owner.command("mode", place=club.mod_channel, mode="enforce").text
    assert mode_of(club) == "review"


def test_a_report_in_a_topic_needs_a_real_reply(club):
    topic, kim = club.thread("Openings", by=club.member("Sam")), club.member("Kim")
    assert "as a reply" in kim.command("report", place=topic).text
    assert club.cards == []
    kim.command("report", on=club.member("Lou").say(HARMLESS, place=topic))
    assert "Lou" in club.card.text and "Sam" not in club.card.text


def test_a_command_hides_no_abuse_but_reporting_what_was_said_is_not_punished(club):
    club.enforce()
    sam, kim = club.member("Sam"), club.member("Kim")
    kim.command("report", on=sam.say(HARMLESS), reason=f"he wrote to me {INSULTS[0]}")
    posts = [sam.say(f"/help {INSULTS[2]}"), sam.say(f"/report@other_bot {INSULTS[4]}")]
    club.settle()
    assert all(post.removed for post in posts), [card.text for card in club.cards]
    assert (club.strikes(sam), club.strikes(kim)) == (2, 0)
    assert kim.inbox == []
    assert any("In a command" in card.text for card in club.cards)


def test_a_report_in_a_screenshots_caption_is_not_punished(club, sam, kim):
    club.enforce()
    kim.say(f"/report he wrote {INSULT}", images=[b"not a picture"], reply_to=sam.say(HARMLESS))
    eventually(lambda: len(club.cards) == 2, "the report, and the words in it")

    assert club.strikes(kim) == 0


def test_an_id_in_a_reply_names_its_owner_and_not_whoever_is_replied_to(club, moderator, sam, kim):
    complaint = kim.say("Sam keeps writing to me")
    moderator.command("ban", on=complaint, member=sam.id, reason="Harassment")
    moderator.command("warn", on=complaint, reason="3 complaints are enough")
    club.settle()

    assert (sam.banned, kim.banned, club.strikes(kim)) == (True, False, 1)


def test_another_bots_command_is_left_alone_if_only_a_button_of_ours_has_its_name(club, moderator):
    command = moderator.say("/mute 12")
    moderator.command("help")
    club.settle()

    assert not command.removed and moderator.inbox == []


def test_a_moderators_command_hides_no_abuse_by_a_member(club, sam):
    sam.command("check", text=INSULT)

    assert INSULT in club.card.text


def test_a_supergroup_keeps_the_groups_settings_and_cases_and_loses_no_innocent_message(found):
    club = found(basic=True).set_up()
    sam = club.member("Sam")
    club.set("exempt", who=(trusted := club.member("Tess")))
    old = sam.say(INSULT)
    card = club.card
    club.upgrade()
    namesake = eventually(lambda: (post := sam.say(HARMLESS)).id == old.id and post)
    club.decide(card, "Abusive")
    assert not namesake.removed and "by hand" in card.text

    club.enforce()
    posts = [sam.say(INSULTS[1]), trusted.say(INSULTS[2])]
    club.settle()
    assert [post.removed for post in posts] == [True, False]
    assert club.strikes(sam) == 2
    assert club.bot.sql("SELECT id FROM communities WHERE chat = ?", club.id) == [(club.number,)]


def test_a_short_timeout_that_is_retried_late_still_ends(club):
    sam = club.member("Sam")
    club.fake.fail("restrict", 429, retry_after=2)
    club.owner.command("timeout", member=sam, duration="1m")
    waiting = "community_id = ? AND deed = 'time out' AND outcome = 'pending' AND attempts = 1"
    nearly_over = f"UPDATE outbox SET until = ? WHERE {waiting} RETURNING id"
    eventually(lambda: club.bot.sql(nearly_over, time.time() + 20, club.number), "the first try")
    assert eventually(lambda: sam.muted_until, "the timeout") < math.inf


@pytest.mark.parametrize("released", [False, True])
def test_restrictions_come_back_after_a_timeout_unless_a_moderator_lifted_all(club, released):
    sam = club.member("Sam")
    sam.restrict(can_send_photos=False)
    earlier = club.restriction(sam)
    club.owner.command("timeout", member=sam, duration="1h")
    eventually(lambda: sam.muted_until, "the timeout")
    if released:
        sam.release()
    club.restrictions.clear()
    club.age(3601)
    eventually(lambda: ("restore", "pending") not in club.rows("deed, outcome", "outbox"), "the restoring")
    assert club.restriction(sam) == (None if released else earlier)


def test_a_timeout_whose_outcome_was_lost_is_not_taken_for_an_earlier_restriction(club):
    sam = club.member("Sam")
    club.owner.command("timeout", member=sam, duration="1h")
    club.settle()
    first = sam.muted_until
    # As after a kill between Telegram's answer and the writing of it.
    lost = (
        "UPDATE outbox SET outcome = 'pending', due_at = until WHERE community_id = ? AND deed = 'time out'"
    )
    club.bot.sql(lost, club.number)

    club.owner.command("timeout", member=sam, duration="2h")
    eventually(lambda: sam.muted_until > first, "the second timeout")

    assert [memo for kind, memo in club.rows("deed, memo", "outbox") if kind == "time out"] == ["", ""]


def test_a_muted_member_who_never_started_the_bot_can_appeal(club):
    sam = club.member("Sam")
    sam.accepts_private_messages = False
    sam.say(INSULT)
    club.decide(club.card, "Time out")
    (pointer,) = [shown for shown in club.general.shown if sam.id in shown.pings]
    assert sam.muted_until and INSULT not in pointer.text
    assert "someone else's" in club.member("Kim").press(pointer, "Read").text

    notice = sam.press(pointer, "Read")
    assert "with the moderators" in sam.press(notice, "Appeal", answer="We were quoting a film").text
    assert "We were quoting a film" in club.cards[-1].text


def test_nothing_private_is_answered_in_the_group(club):
    sam, kim = club.member("Sam"), club.member("Kim")
    post = sam.say(INSULT)
    case = number_of(club.card)
    club.general.shown.clear()
    answers = [
        club.moderator.command("queue"),
        club.moderator.command("case", case=case),
        club.moderator.command("history", member=sam),
        club.owner.command("settings"),
        kim.command("report", on=post),
        kim.command("case", case=case),
    ]
    assert all(answer.command.removed and not answer.public for answer in answers)
    assert club.general.shown == []

    club.moderator.accepts_private_messages = False
    assert INSULT in club.moderator.command("case", case=case).text
    assert not re.search("Sam|Morgan|idiot", "".join(shown.text for shown in club.general.shown))


def test_among_many_communities_a_private_command_assumes_none_and_can_reach_each(club, found):
    *_, last = [found(f"Group {number}") for number in range(ASKED_AT_ONCE)]
    ada = club.owner
    last.ranks[ada.id] = "admin"

    question = ada.command("mode", place=ada.private, mode="enforce")
    assert list(question.buttons) == ["Chess club", "Look further"]
    while "Look further" in question.buttons:
        question = ada.press(question, "Look further")
    assert (list(question.buttons), mode_of(last)) == ([last.name], "review")

    ada.press(question, last.name)
    assert (mode_of(club), mode_of(last)) == ("review", "enforce")


def test_a_private_command_asks_which_community(found):
    chess, go, bridge = map(found, ("Chess club", "Go club", "Bridge club"))
    ada = chess.set_up().owner
    go.ranks[ada.id], bridge.ranks[ada.id] = "admin", "member"
    for club in (chess, go, bridge):
        ada.say(HARMLESS, place=club.general)
    ada.command("warn", community=go.community, member=go.member("Sam"))
    go.settle()
    question = ada.command("mode", place=ada.private, mode="enforce")
    assert set(question.buttons) - {"Look further"} == {"Chess club", "Go club"}
    ada.press(question, "Go club")
    assert [mode_of(club) for club in (chess, go)] == ["review", "enforce"]


def test_a_commenter_who_never_joined_finds_their_notice_under_the_post(club):
    club.enforce()
    post, guest = Broadcaster(club.community, "News", linked=True).say("Results"), club.commenter("Guest")
    guest.accepts_private_messages = False

    guest.say(INSULT, reply_to=post)
    club.settle()

    (pointer,) = [shown for shown in club.general.shown if guest.id in shown.pings]
    assert pointer.payload["message_thread_id"] == int(post.id)
