"""The main job: a message, its verdict, a card, a moderator's decision, and a label."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stories.club import number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS


def test_abuse_gets_a_card_and_a_moderator_removes_it(club, sam, kim):
    greeting = kim.say(HARMLESS)
    insult = sam.say(INSULT, reply_to=greeting)

    card = club.card
    for expected in (f"Sam ({sam.id})", f"Kim ({kim.id})", "Chess club", INSULT, "Score: ", "Why: "):
        assert expected in card.text
    assert any(link.endswith(f"/{insult.id}") for link in card.links)
    assert not (card.public or card.pings or insult.removed or sam.inbox or club.labels)
    verdicts = dict(club.rows("message, decision", "verdicts"))
    assert (verdicts[greeting.id], verdicts[insult.id]) == ("allow", "remove")

    club.decide(card, "Abusive")

    assert insult.removed and not greeting.removed
    assert "abusive, by Morgan" in card.text
    assert "removed the message" in card.text
    assert (club.labels, club.strikes(sam)) == ([True], 1)
    [notice] = sam.inbox
    assert "Your message was removed" in notice.text
    assert INSULT in notice.text
    assert "Morgan" not in notice.text


def test_words_found_harmless_are_left_alone_and_not_flagged_again(club, sam):
    banter = sam.say(INSULT)
    club.decide(club.card, "Not abusive")
    sam.say(INSULT.upper())

    assert "not abusive, by Morgan" in club.card.text
    assert (banter.removed, sam.inbox, club.labels, club.strikes(sam)) == (False, [], [False], 0)


def test_time_out_also_removes(club, sam):
    insult = sam.say(INSULT)
    club.decide(club.card, "Time out")

    assert insult.removed
    assert sam.muted_until == pytest.approx(time.time() + 3600, abs=300)
    assert "timed out until" in sam.inbox[-1].text
    assert club.labels == [True]


def test_enforce_mode_removes_at_once_and_a_moderator_can_put_it_right(club, sam):
    club.enforce()
    club.set("ladder", steps="1h")
    insult = sam.say(INSULT)

    card = club.card
    assert insult.removed and sam.muted_until
    assert "The bot acted by itself" in card.text
    assert (club.strikes(sam), club.labels) == (1, [])

    offer = club.decide(card, "Not abusive")

    assert (sam.muted_until, club.strikes(sam), club.labels) == (None, 0, [False])
    assert "Sorry for the mistake" in sam.inbox[-1].text

    club.decide(offer, "Repost")

    assert "Sam" in club.general.shown[-1].text
    assert INSULT in club.general.shown[-1].text
    assert "once" in club.decide(offer, "Repost").text
    assert sum(INSULT in shown.text for shown in club.general.shown) == 1

    club.decide(card, "Undo")
    club.decide(card, "Abusive")
    assert "Delete that copy by hand" in card.text


def test_going_back_to_review_mode_stops_removals(club, sam):
    club.enforce()
    club.owner.command("mode", mode="review")
    insult = sam.say(INSULT)

    assert club.card and not insult.removed


def test_undo_takes_back_the_sanctions_and_the_label(club, moderator, sam):
    sam.say(INSULT)
    card = club.card
    club.decide(card, "Time out")

    assert "open again" in moderator.command("undo").text
    club.settle()

    assert (sam.muted_until, club.strikes(sam), club.labels) == (None, 0, [])
    assert "taken back" in sam.inbox[-1].text
    assert "Not abusive" in card.buttons
    assert "no decision to undo" in moderator.command("undo", case=number_of(card)).text


def test_of_two_moderators_who_press_at_once_one_wins_and_the_other_is_told(club, moderator, sam):
    insult, other = sam.say(INSULT), club.member("Noor", "moderator")
    card = club.card
    # Each has a copy of their own, so that each knows which answer is theirs.
    copies = [person.command("case", case=number_of(card)) for person in (moderator, other)]

    with ThreadPoolExecutor() as hands:
        presses = (
            hands.submit(moderator.press, copies[0], "Abusive"),
            hands.submit(other.press, copies[1], "Not"),
        )
    club.settle()

    lost = ["already decided" in press.result().text for press in presses]
    assert sorted(lost) == [False, True]
    assert (insult.removed, club.labels) == (lost[1], [lost[1]])
    assert f"by {'Morgan' if lost[1] else 'Noor'}" in card.text


def test_evidence_is_shown_as_text_and_pings_nobody(club):
    text = f"{INSULT} ``` @everyone @someone <b>bold</b> _unpaired [link](https://example.com) /ban `"
    club.member("**@everyone** <i>").say(text)

    card = club.card
    assert text in card.text
    assert "**@everyone** <i>" in card.text
    assert card.pings == []
    assert not any("example.com" in link for link in card.links)


def test_the_queue_is_paged_and_lesser_cases_can_be_dismissed_in_bulk(club, moderator, sam, kim):
    club.set("cards", number=0)
    posts = [club.member(f"Guest {n}").say(INSULTS[n % len(INSULTS)]) for n in range(9)]
    kim.command("report", on=sam.say(HARMLESS))
    club.settle()

    first = moderator.command("queue")
    assert "10 open cases" in first.text
    assert "reported message" in first.text.splitlines()[1]
    assert moderator.press(first, "Next page").text.count("Case ") == 2

    club.decide(club.decide(first, "Dismiss 9"), "Confirm")

    assert "1 open case" in moderator.command("queue").text
    assert not any(post.removed for post in posts)
    assert club.labels == []


def test_nothing_crosses_between_communities(club, found, sam):
    choir = found("Choir").set_up()
    choir.enforce()
    at_home = sam.say(INSULT)
    club.decide(club.card, "Not abusive")
    away = sam.say(INSULT, place=choir.general)

    assert choir.card and away.removed and not at_home.removed
    assert (club.strikes(sam), choir.strikes(sam)) == (0, 1)
    assert "There is no case" in choir.moderator.command("case", case=number_of(club.card)).text
