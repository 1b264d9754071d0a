"""Each setting, by its effect."""

from datetime import datetime
from zoneinfo import ZoneInfo

from tests.stories.lines import HARMLESS, INSULT, INSULTS
from upstander.config.thresholds import PRESETS

MILD = "that was a silly thing to say, you fool"


def test_exact_thresholds_are_previewed_before_they_apply(club, classifier, sam):
    club.enforce()
    score = classifier.classify([MILD])[0].score
    club.set_thresholds(score + 0.005)
    allowed = sam.say(MILD)
    assert club.cards == []

    preview = club.set("thresholds", review=round(score - 0.005, 3), remove=1)
    assert "1 message flagged, 0 of them for removal" in preview.text
    sam.say(MILD)
    assert club.cards == []

    club.owner.press(preview, "Apply")
    reviewed = sam.say(MILD)
    assert len(club.cards) == 1

    club.set_thresholds(score - 0.005, score - 0.005)
    removed = sam.say(MILD)
    assert len(club.cards) == 2
    assert (allowed.removed, reviewed.removed, removed.removed) == (False, False, True)


def test_presets_are_previewed_on_last_weeks_messages(club, moderator, sam):
    sam.say(INSULT)
    sam.say(HARMLESS)
    club.settle()

    preview = club.set("sensitivity")
    assert preview.text.count("1 message flagged") == len(PRESETS)
    club.owner.press(preview, "Strict")

    assert f"review from {PRESETS['strict'].review}" in moderator.command("check", text=HARMLESS).text


def test_categories_can_be_switched_on_and_off(club, classifier, sam):
    swearing = "this fucking rain never stops"
    sam.say(swearing)
    assert club.cards == []
    club.set("category", category="profanity", state="on")
    sam.say(swearing)
    assert "profanity" in club.card.text

    club.set("category", category="profanity", state="off")
    club.set("category", category=classifier.classify([INSULT])[0].category, state="off")
    sam.say(INSULT)
    assert len(club.cards) == 1


def test_a_thread_inherits_its_channels_rule_unless_it_has_its_own(club, sam):
    inheriting, own = club.thread("Openings", by=sam), club.thread("Endgames", by=sam)
    club.set("channel", rule="enforce")
    club.set("channel", rule="exempt", place=own)
    posts = [sam.say(INSULT, place=place) for place in (club.general, inheriting, own)]

    assert len(club.cards) == 2
    assert [post.removed for post in posts] == [True, True, False]

    assert "except in" in club.owner.command("mode", mode="review").text

    club.set("channel", rule="reset")
    assert "except in" not in club.owner.command("status").text
    reviewed = sam.say(INSULT, place=inheriting)
    assert len(club.cards) == 3
    assert not reviewed.removed


def test_an_exempt_member_is_not_judged_but_can_be_reported(club, sam, kim):
    club.enforce()
    club.set("exempt", who=sam)
    insult = sam.say(INSULT)
    assert club.cards == []

    kim.command("report", on=insult)
    assert INSULT in club.card.text
    assert not insult.removed

    club.set("exempt", who=sam, state="off")
    judged = sam.say(INSULTS[1])
    club.settle()
    assert judged.removed


def test_a_named_moderator_can_decide_until_that_is_taken_away(club, sam, kim):
    sam.say(INSULT)
    card = club.card
    club.set("moderator", who=kim)

    assert "marked abusive" in kim.press(card, "Abusive").text
    assert "no right to ban" in kim.command("ban", member=sam).text
    assert "Only an admin" in kim.command("mode", mode="enforce").text

    club.set("moderator", who=kim, state="off")
    assert "Only a moderator" in kim.command("undo").text


def test_blocked_words_are_found_in_disguise_but_not_inside_others(club, sam):
    club.enforce()
    club.set("block", words="zorble, go home")
    disguises = ("what a Z0RBLE", "z o r b l e", "zо\u200brrrble", "just GO HOME")
    blocked = [club.member(f"Guest {n}").say(text) for n, text in enumerate(disguises)]
    passed = [sam.say(text) for text in ("the zorbleton road", "I will go homewards")]
    assert all("a word that this community blocks" in card.text for card in club.cards)

    club.set("unlist", words="zorble")
    passed.append(sam.say("Have you seen my zorble?"))
    club.settle()

    assert [post.removed for post in blocked + passed] == [True] * 4 + [False] * 3


def test_a_card_shows_the_passage_of_a_long_message_that_holds_the_blocked_word(club, sam):
    club.set("block", words="zorble")
    sam.say(f"{HARMLESS}. " * 40 + "Bring the Zorble along.")

    assert "Bring the Zorble along" in club.card.text
    assert "this community blocks: zorble" in club.card.text


def test_an_allowed_word_is_not_held_against_a_message_but_the_rest_is(club, sam):
    sam.say("hello moron")
    assert len(club.cards) == 1

    club.set("allow", words="moron")
    sam.say("hello m0ron")
    assert len(club.cards) == 1
    sam.say(f"moron, {INSULT}")
    assert len(club.cards) == 2


def test_moderators_are_not_accused_of_the_words_that_they_give_the_bot(club, moderator):
    club.enforce()
    club.set("block", words=INSULT)
    moderator.command("check", text=INSULTS[1])
    moderator.command("teach", label="abusive", text=INSULTS[2])

    assert club.cards == []


def test_every_change_is_shown_and_recorded_with_who_made_it(club, moderator, sam):
    club.member("Ada", "admin").command("settings cards", number=50)
    club.set("report", day="friday", timezone="asia/tokyo")
    sam.say(INSULT)

    assert f"{datetime.now(ZoneInfo('Asia/Tokyo')):%Z}" in club.card.text
    shown = moderator.command("settings show").text
    assert "50 a day" in shown and "Friday, Asia/Tokyo" in shown
    _, latest, earlier, *_ = moderator.command("settings log").text.splitlines()
    assert "Chess club owner" in latest and "Friday" in latest
    assert "Ada" in earlier and "50 cards" in earlier


def test_a_moderators_example_counts_at_once_until_it_is_retracted(club, moderator, sam):
    slang = "the zorble will be at the library on Friday"
    assert "be allowed" in moderator.command("check", text=slang).text
    taught = moderator.command("teach", label="abusive", text=slang)
    sam.say(slang)
    assert (len(club.cards), club.labels) == (1, [True])

    moderator.press(taught, "Retract")
    assert "be allowed" in moderator.command("check", text=slang).text

    question = moderator.press(club.card, "Write an example", answer="zorble is our cat")
    moderator.press(question, "Not abusive")
    assert club.labels == [False]
