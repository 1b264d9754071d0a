"""Working a case from a phone: what a card shows, what it offers, and who hears what."""

from tests.stories.club import number_of
from tests.stories.lines import DESPAIR, HARMLESS, INSULT, INSULTS, THREAT


def test_a_card_shows_what_was_answered_and_how_often_its_target_was_targeted(club, sam, kim):
    sam.say(INSULTS[1], mention=[kim])
    asked = kim.say(HARMLESS)
    club.member("Lee").say("Bring the spare boards")
    sam.say(INSULT, reply_to=asked)

    card = club.cards[-1]
    assert f"In reply to\n{HARMLESS}" in card.text
    assert "Just before" in card.text and "Lee: Bring the spare boards" in card.text
    assert "Kim was targeted 2 times this week, all by Sam." in card.text
    assert list(card.buttons)[:2] == ["Abusive: remove", "Not abusive"]

    kim.press(kim.command("forget"), "Erase")
    assert not any(HARMLESS in card.text or "Kim" in card.text.replace("@Kim", "") for card in club.cards)


def test_history_and_a_concerns_card_show_what_was_done_to_a_member(club, moderator, sam, kim):
    club.set("helpline", text="The school counsellor, room 12")
    sam.say(INSULT, mention=[kim])
    club.member("Lee").say(INSULTS[1], mention=[kim])
    kim.say(DESPAIR)

    concern = club.cards[-1]
    for expected in ("targeted 2 times this week, by 2 members", "Next: ", "Then: ", "counsellor, room 12"):
        assert expected in concern.text
    for history in (moderator.command("history", member=kim), moderator.press(concern, "History")):
        assert all(words in history.text for words in ("Aimed at them: 2", INSULT, INSULTS[1]))
        assert not history.public
    assert "Aimed at them: none" in moderator.command("history", member=sam).text


def test_the_queue_has_excerpts_and_puts_severity_before_score(club, moderator, sam, kim):
    sam.say(INSULT)
    kim.say(THREAT)
    club.member("Lee").say(DESPAIR)
    club.settle()

    queue = moderator.command("queue").text

    assert queue.index(DESPAIR) < queue.index(THREAT) < queue.index(INSULT)


def test_telling_someone_to_die_is_urgent_and_above_any_insult(club, moderator, sam, kim):
    club.set("oncall", who=moderator)
    club.member("Lee").say(INSULT)
    sam.say("kys", mention=[kim])

    card = club.cards[-1]
    assert card.pings == [moderator.id] and "tells someone to die" in card.text and "Next: " in card.text
    queue = moderator.command("queue").text
    assert queue.index("kys") < queue.index(INSULT)


def test_setup_asks_who_is_on_call_and_status_warns_until_someone_is(club, sam):
    assert "Nobody is on call" in club.owner.command("status").text
    setup = club.owner.command("setup", place=club.mod_channel)
    assert "Who should be pinged" in setup.text

    club.owner.press(setup, "Put me on call")
    sam.say(THREAT)

    assert club.card.pings == [club.owner.id]
    assert "Nobody is on call" not in club.owner.command("status").text


def test_closing_teaches_nothing_and_removing_without_a_strike_gives_none(club, sam, kim):
    left, removed = sam.say(INSULT), kim.say(INSULTS[1])
    first, second = club.cards

    club.decide(first, "Close")
    assert (left.removed, club.labels, sam.inbox) == (False, [], [])

    club.decide(second, "Remove, no strike")
    assert (removed.removed, club.labels, club.strikes(kim)) == (True, [True], 0)
    assert "removed" in kim.inbox[-1].text and "strike" not in kim.inbox[-1].text


def test_no_strike_withdraws_the_strike_and_timeout_of_an_automatic_removal(club, sam):
    club.enforce()
    club.set("ladder", steps="1h")
    insult = sam.say(INSULT)

    club.decide(club.card, "No strike")

    assert (insult.removed, sam.muted_until, club.strikes(sam)) == (True, None, 0)
    assert "stays removed" in sam.inbox[-1].text


def test_a_ban_from_a_card_is_previewed_and_only_for_those_who_may_ban(club, moderator, sam, kim):
    club.set("moderator", who=kim)
    threat = sam.say(THREAT)
    card = club.card
    assert "Ban" not in kim.command("case", case=number_of(card)).buttons
    assert "no right to ban" in kim.press(card, "Ban").text

    preview = club.decide(card, "Ban")
    assert not sam.banned
    assert "no right to ban" in kim.press(preview, "Confirm").text
    club.decide(preview, "Confirm")

    assert (sam.banned, threat.removed, club.labels) == (True, True, [True])
    assert "ban you" in sam.inbox[-1].text and "Ban" not in card.buttons
    assert "no right to ban" in kim.press(card, "Undo").text
    club.decide(card, "Undo")
    assert not sam.banned


def test_notes_are_for_moderators_and_nobody_deletes_one_on_themselves(club, moderator, sam):
    sam.say(INSULT)
    noted = moderator.command("note", member=sam, text="Promised to stop @everyone")
    club.decide(club.card, "Note", answer="Spoke to both")

    assert "Note by Morgan" in club.card.text and "Spoke to both" in club.card.text
    assert "History has 1 note on Sam" in club.card.text
    assert "Promised to stop @everyone" in moderator.command("history", member=sam).text
    assert not any(words in sam.command("record").text for words in ("Promised", "Spoke"))
    assert (
        "about you" in moderator.press(club.owner.command("note", member=moderator, text="Late"), "Del").text
    )

    moderator.press(noted, "Delete")
    assert "Promised" not in moderator.command("history", member=sam).text


def test_a_member_reports_without_a_message_and_hears_back_once(club, fake, moderator, kim):
    club.set("oncall", who=moderator)
    assert "say what happened" in kim.command("report").text
    thanks = kim.command("report", reason=f"Sam keeps writing to me in private: {THREAT}")

    card = club.card
    assert not thanks.public and card.pings == [moderator.id]
    assert f"Kim ({kim.id})" in card.text and "keeps writing to me" in card.text
    assert list(card.buttons) == ["Dealt with", "Note"]
    assert "waiting for a moderator" in kim.command("record").text

    for label in ("Dealt with", "Undo", "Dealt with"):
        club.decide(card, label)

    assert sum("has read your report" in shown.text for shown in kim.inbox) == 1
    assert ": dealt with" in kim.command("record").text


def test_a_reporter_hears_back_in_private_or_not_at_all(club, sam, kim):
    lee = club.member("Lee")
    club.set("oncall", who=club.moderator)
    insult = sam.say(INSULT)
    assert club.card.pings == []
    for reporter in (kim, lee):
        reporter.command("report", on=insult)
    assert club.card.pings == [club.moderator.id]
    lee.accepts_private_messages = False
    public = len(club.general.shown)

    club.decide(club.card, "Abusive")

    assert "acted on it" in kim.inbox[-1].text and "Sam" not in kim.inbox[-1].text
    assert len(club.general.shown) == public
    assert "Could not" not in club.card.text
