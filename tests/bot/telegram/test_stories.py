"""What only happens on Telegram, through the real `upstander run`."""

import math
import re
import time

import pytest

from tests.stand_ins.bot_process import BotProcess
from tests.stand_ins.stage import eventually
from tests.stand_ins.stages import stage_for
from tests.stand_ins.telegram.people import Broadcaster
from tests.stories.club import Club, number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    with stage_for("telegram") as stage, BotProcess(tmp_path_factory.mktemp("home"), stage) as bot:
        bot.stage, bot.lobby = stage, stage.community("Lobby")
        yield bot
        assert "ERROR" not in bot.log and stage.token not in bot.log


@pytest.fixture
def found(bot):
    return lambda name="Chess club", **options: Club(bot, bot.lobby, name, **options)


@pytest.fixture
def club(found):
    return found().set_up()


def desk_of(club):
    return club.bot.sql("SELECT desk FROM communities WHERE id = ?", club.number)[0][0]


def test_a_forwarded_caption_a_poll_and_rich_text_each_make_a_case(club):
    sam = club.member("Sam")
    sam.say(INSULTS[0], images=[b"not a picture"], forwarded=True)
    sam.poll("Which is true?", INSULTS[1], INSULTS[2])
    sam.say(rich_message={"blocks": [{"type": "paragraph", "text": INSULTS[3]}]})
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
    assert "enforce" in other.owner.command("mode", mode="enforce").text
    assert "No case is open" in other.owner.command("queue").text

    visitor = Broadcaster(club.community, "Go club", chat=other.payload)
    assert "Only an admin" in visitor.command("mode", mode="enforce").text
    club.owner.hide(club.desk.chat)
    assert "Only an admin" in club.owner.command("mode", place=club.desk, mode="enforce").text
    assert "review" in club.owner.command("mode").text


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
    posts = [sam.say(f"/help {INSULTS[1]}"), sam.say(f"/report@other_bot {INSULTS[2]}")]
    club.settle()
    assert all(post.removed for post in posts)
    assert (club.strikes(sam), club.strikes(kim)) == (2, 0)
    assert kim.inbox == []
    assert any("In a command" in card.text for card in club.cards)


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


def test_cards_follow_a_moderators_group_that_becomes_a_supergroup(found):
    club = found()
    club.desk = club.moderators_group(basic=True).general
    club.owner.command("setup", place=club.desk, code=club.code())
    post = club.member("Sam").say(INSULT)
    card = club.card
    club.desk.chat.upgrade()
    club.decide(card, "Abusive")
    club.member("Lou").say(INSULTS[1])
    assert post.removed and len(club.cards) == 2 and desk_of(club) == club.desk.id


def test_a_short_timeout_that_is_retried_late_still_ends(club):
    sam = club.member("Sam")
    club.stage.fail("restrict", 429, retry_after=2)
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


def test_a_private_command_asks_which_community(found):
    chess, go, bridge = map(found, ("Chess club", "Go club", "Bridge club"))
    ada = chess.owner
    go.ranks[ada.id], bridge.ranks[ada.id] = "admin", "member"
    question = ada.command("mode", place=ada.private, mode="enforce")
    assert sorted(question.buttons) == ["Chess club", "Go club"]
    ada.press(question, "Go club")
    assert ["enforce:" in club.owner.command("mode").text for club in (chess, go)] == [False, True]


def test_a_code_works_once_and_not_after_it_has_lapsed(found):
    club = found()
    first, second = (club.moderators_group().general for _ in range(2))
    lapsed = club.code()
    club.bot.sql("UPDATE tickets SET expires_at = 0 WHERE code = ?", lapsed)
    assert "lapsed" in club.owner.command("setup", place=first, code=lapsed).text
    assert desk_of(club) == ""

    code = club.code()
    assert "will come here" in club.owner.command("setup", place=first, code=code).text
    assert "was used" in club.owner.command("setup", place=second, code=code).text
    assert desk_of(club) == first.id


def test_only_the_named_admin_who_asked_can_redeem_a_code(found):
    club = found()
    desk, code, ada = club.moderators_group(), club.code(), club.member("Ada", "admin")
    desk.ranks[ada.id] = "admin"
    assert "not yours" in ada.command("setup", place=desk.general, code=code).text
    club.owner.hide(desk)
    assert "anonymously" in club.owner.command("setup", place=desk.general, code=code).text
    club.owner.hide()
    assert "anonymously" in club.owner.command("setup").text
    desk.ranks[ada.id] = "member"
    assert "admin" in ada.command("setup", place=desk.general, code=club.code(by=ada)).text
    assert desk_of(club) == ""


def test_a_group_that_members_can_read_is_refused_as_the_desk(found):
    club, managed, chatty = found(), found("Go club"), found("Bridge club")
    public = club.moderators_group()
    public.details = {"username": "open_to_all"}
    managed.enforce()
    chatty.member("Sam").say(HARMLESS)
    chatty.settle()
    managed.ranks[club.owner.id] = chatty.ranks[club.owner.id] = "admin"
    for group in (club, public, managed, chatty):
        assert " read " in club.owner.command("setup", place=group.general, code=club.code()).text
    assert desk_of(club) == ""


def test_cards_stop_when_the_desk_is_made_public(club):
    club.desk.chat.details = {"username": "open_to_all"}
    club.member("Sam").say(INSULT)
    assert club.cards == []
    assert "Anyone can read" in club.owner.inbox[-1].text
