import pytest

from tests.fakes.platform import eventually
from upstander.bot.platforms.base import RefusedError
from upstander.domain.message import Member
from upstander.domain.views.view import Button, say

ABUSIVE, APPEAL = Button("Abusive", 7, "abusive 12"), Button("Appeal", 7, "appeal 12")
BOT = "https://t.me/upstander_test_bot"


def card(adapter, place, *buttons):
    adapter.post(place.id, say("Case 12", buttons=buttons), "nonce")
    return place.shown[-1]


def test_a_command_carries_its_line_subject_and_mentions_and_is_still_judged(club, notes):
    ana, bo = club.member("Ana"), club.member("Bo Jones")
    post = bo.say("abuse")
    answer = ana.command("Report@Upstander_Test_Bot", on=post, who=bo, reason="did it\nagain")
    (invocation,) = notes.invocations
    assert (invocation.line, invocation.caller.id) == ("report @Bo_Jones did it\nagain", ana.id)
    assert (invocation.subject.id, invocation.subject.author.id) == (post.id, bo.id)
    assert invocation.mentioned == {"@Bo_Jones": Member(bo.id, "Bo Jones")}
    assert answer.text == "Done." and answer.public
    assert "again" in notes.submitted(answer.command).parts[0].text


def test_a_username_names_only_whoever_has_it_now(club, notes):
    bo = club.member("Bo")
    bo.take_username("bo_plays")
    bo.say("hello")
    club.owner.command("case", who="@Bo_Plays")
    bo.take_username("bo_rests")
    club.owner.command("case", who="@Bo_Plays")
    assert [each.mentioned for each in notes.invocations] == [{"@Bo_Plays": Member(bo.id, "Bo")}, {}]


def test_in_a_topic_only_a_real_reply_is_a_subject(club, notes):
    topic = club.thread("Openings", by=club.member("Ana"))
    post = club.member("Bo").say("abuse", place=topic)
    assert club.owner.command("report", place=topic).room is topic
    club.owner.command("report", on=post)
    assert [each.subject and each.subject.id for each in notes.invocations] == [None, post.id]


def test_edited_forwarded_and_other_bots_commands_do_not_run(club, notes):
    club.owner.say("hello").edit("/mode a")
    club.owner.say("/mode a", forwarded=True)
    for text in ("/mode@other_bot a", "/roll", "/start@upstander_test_bot true", "/", "/mode/a"):
        club.owner.say(text)
    club.owner.command("help")
    assert [each.line for each in notes.invocations] == ["help"]


@pytest.mark.parametrize("text", ["start", "start nonsense", "unknown"])
def test_the_private_chat_answers_anything_else_with_help(club, notes, text):
    club.owner.command(text, place=club.owner.private)
    assert [(each.line, each.chat) for each in notes.invocations] == [("help", None)]


def test_a_private_reply_goes_privately_and_the_command_is_deleted(club, notes):
    notes.private = True
    answer = club.owner.command("case", case=1)
    assert answer.room is club.owner.private and answer.command.removed
    assert club.general.shown == []

    club.allow(remove=False)
    assert "others can still see it" in club.owner.command("case", case=1).text


def test_a_held_answer_opens_only_for_its_caller_and_the_command_runs_once(club, notes):
    notes.view, notes.private = say("A secret"), True
    ana, bo = club.member("Ana"), club.member("Bo")
    ana.accepts_private_messages = False
    assert ana.command("report").text == "A secret"
    (pointer,) = club.general.shown
    assert not pointer.pings and not any(word in pointer.text for word in ("Ana", "report", "secret"))
    assert "someone else's" in bo.press(pointer, "Open").text
    assert len(notes.invocations) == 1


def test_an_anonymous_admins_answer_opens_only_for_anonymous_admins(club, notes):
    notes.view, notes.private = say("A secret"), True
    club.owner.hide()
    assert club.owner.command("case", case=1).text == "A secret"
    assert "someone else's" in club.member("Bo").press(club.general.shown[-1], "Open").text


def test_a_press_is_answered_by_a_toast_if_short_and_else_by_a_message(adapter, club, notes):
    shown = card(adapter, club.general, ABUSIVE)
    assert club.owner.press(shown, "Abusive").text == "Done."
    assert club.general.shown == [shown]
    invocation = notes.invocations[-1]
    assert (invocation.line, invocation.community, invocation.chat) == ("abusive 12", 7, club.chat)

    notes.view = say("long " * 50)
    assert club.owner.press(shown, "Abusive").room is club.general
    notes.private = True
    for started in (True, False):
        club.owner.accepts_private_messages = started
        answer = club.owner.press(shown, "Abusive")
        assert answer.room is club.owner.private and answer.text.startswith("long")


@pytest.mark.parametrize(("typed", "options"), [("It was a joke", {"reason": "It was a joke"}), (None, {})])
def test_a_buttons_question_is_asked_privately(adapter, club, notes, typed, options):
    club.owner.press(card(adapter, club.general, APPEAL), "Appeal", answer=typed)
    assert [(each.line, each.community, each.options) for each in notes.invocations] == [
        ("appeal 12", 7, options)
    ]
    assert len(club.general.shown) == 1


def test_a_question_outlives_the_process(fake, running):
    with running(fake) as adapter:
        ana = adapter.community().member("Ana")
        question = ana.open(f"{BOT}?start={APPEAL.code}")
    with running(fake) as adapter:
        ana.say("I was quoting", place=ana.private, reply_to_message=question.payload)
        (invocation,) = eventually(lambda: adapter.notes.invocations)
    assert (invocation.line, invocation.options) == ("appeal 12", {"reason": "I was quoting"})


def test_a_member_who_never_started_the_bot_is_pointed_to_their_notice(adapter, club, notes):
    bo = club.member("Bo")
    adapter.send_notice(club.chat, Member(bo.id), say("Warned"), None)
    assert [each.text for each in bo.inbox] == ["Warned"]

    bo.accepts_private_messages = False
    with pytest.raises(RefusedError, match="not started"):
        adapter.send_notice(club.chat, Member(bo.id), say("Timed out"), None)
    adapter.send_notice(
        club.chat, Member(bo.id, "Bo"), say("Timed out"), (club.id, Button("Read", 7, "notice 12"))
    )
    (pointer,) = club.general.shown
    assert pointer.pings == [bo.id] and "Timed out" not in pointer.text
    assert bo.press(pointer, "Read").text == "Done."
    assert [(each.line, each.caller.id) for each in notes.invocations] == [("notice 12", bo.id)]


def test_a_raid_does_not_fill_the_group_with_pointers(adapter, club):
    def send_notice(raider):
        raider.accepts_private_messages = False
        adapter.send_notice(
            club.chat, Member(raider.id), say("Removed"), (club.id, Button("Read", 7, "notice 1"))
        )

    for _ in range(5):
        send_notice(club.member("Raider"))
    with pytest.raises(RefusedError, match="/appeal"):
        send_notice(club.member("Raider"))
    assert len(club.general.shown) == 5


def test_a_link_that_the_bot_did_not_write_runs_nothing_unasked(club, notes):
    warning = club.owner.open(f"{BOT}?start={ABUSIVE.code}")
    assert "/abusive 12" in warning.text and notes.invocations == []
    club.owner.press(warning, "Run it")
    assert [each.line for each in notes.invocations] == ["abusive 12"]


def test_an_answer_waits_out_a_rate_limit(adapter, club, notes):
    adapter.fake.fail("post", 429)
    assert club.owner.command("help").text == "Done."
    assert len(notes.invocations) == 1


def test_menus_offer_each_audience_its_own_commands(adapter):
    menus = eventually(lambda: len(adapter.fake.menus) == 3 and adapter.fake.menus)
    assert list(menus["all_group_chats"]) == ["help", "report"]
    assert list(menus["all_chat_administrators"]) == ["help", "report", "case", "mode", "settings"]
    assert list(menus["all_private_chats"]) == ["help", "case", "mode", "settings"]
