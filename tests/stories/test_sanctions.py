"""Strikes, the ladder, moderators' own sanctions, and what happens when the platform refuses one."""

import re
import time

import pytest

from tests.fakes.platform import eventually
from tests.stories.club import number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS
from upstander.config.units import DAY, HOUR


def lasting(seconds):
    return pytest.approx(time.time() + seconds, abs=300)


def test_strikes_climb_the_ladder_and_never_to_a_ban(club, sam):
    club.enforce()
    for insult, timeout in zip(INSULTS, (None, HOUR, DAY, DAY), strict=False):
        sam.say(insult)
        club.settle()
        assert sam.muted_until == (timeout and lasting(timeout))

    assert (club.strikes(sam), sam.banned) == (4, False)
    assert "4 strikes" in sam.inbox[-1].text


def test_strikes_expire_when_the_community_says(club, moderator, sam):
    club.set("strikes", days=2)
    moderator.command("warn", member=sam, reason="No name-calling")
    club.age(DAY)
    assert club.strikes(sam) == 1

    club.age(DAY)
    moderator.command("warn", member=sam)
    club.settle()

    assert (club.strikes(sam), sam.muted_until) == (1, None)


def test_a_warning_gives_the_reason_and_the_communitys_own_words(club, moderator, sam):
    club.set("notice", text="Read the club's rules, pinned above.")
    club.set("ladder", steps="10m 2h")

    answer = moderator.command("warn", member=sam, reason="No name-calling")
    club.settle()

    assert "timeout of 10 minutes" in answer.text
    assert sam.muted_until == lasting(600)
    [notice] = sam.inbox
    assert "No name-calling" in notice.text
    assert "Read the club's rules" in notice.text


def test_a_pardon_clears_strikes_and_lifts_a_timeout(club, moderator, sam):
    moderator.command("timeout", member=sam, duration="2h", reason="Cool down")
    moderator.command("warn", member=sam)
    club.settle()
    assert (sam.muted_until, club.strikes(sam)) == (lasting(2 * HOUR), 1)

    moderator.command("pardon", member=sam)
    club.settle()

    assert (sam.muted_until, club.strikes(sam)) == (None, 0)
    assert "taken back" in sam.inbox[-1].text


def test_a_shorter_timeout_is_not_said_to_replace_a_longer_one(club, moderator, sam):
    moderator.command("timeout", member=sam, duration="1d")
    club.settle()

    assert "does not shorten" in moderator.command("timeout", member=sam, duration="10m").text
    club.settle()
    assert sam.muted_until == lasting(DAY)
    [end] = {re.search(r"timed out until (.*?)\.", notice.text)[1] for notice in sam.inbox}

    moderator.command("undo")
    club.settle()
    assert (sam.muted_until, len(sam.inbox)) == (lasting(DAY), 3)
    assert f"goes on until {end}" in sam.inbox[-1].text


def test_a_notice_does_not_speak_of_a_timeout_that_was_undone(club, sam):
    sam.say(INSULT)
    card = club.card
    club.decide(card, "Time out")
    assert "stays removed" in club.decide(card, "Undo").text
    club.decide(card, "Abusive")

    assert "1 strike" in sam.inbox[-1].text
    assert "timed out" not in sam.inbox[-1].text


def test_a_moderators_own_sanction_gets_a_card_if_it_fails_and_is_told_once_it_works(club, moderator, sam):
    club.allow(restrict=False)
    moderator.command("timeout", member=sam, duration="2h")

    assert "Could not time out" in club.card.text
    assert (sam.muted_until, sam.inbox) == (None, [])
    club.decide(club.card, "Try again")
    assert sam.inbox == []

    club.allow()
    club.decide(club.card, "Try again")

    assert ["timed out until" in notice.text for notice in sam.inbox] == [True]


def test_a_ban_is_told_first_and_only_those_who_may_ban_can_lift_it(club, moderator, sam, kim):
    club.set("moderator", who=kim)
    ban = moderator.command("ban", member=sam, reason="Repeated threats")
    club.settle()
    assert sam.banned
    assert "Repeated threats" in sam.inbox[-1].text

    assert "no right to ban" in kim.command("pardon", member=sam).text
    assert "no right to ban" in kim.command("undo", case=number_of(ban)).text
    moderator.command("pardon", member=sam)
    club.settle()
    assert (sam.banned, club.labels) == (False, [])


def test_nobody_acts_on_someone_of_their_own_rank_or_above(club, moderator):
    peer = club.member("Noor", "moderator")
    insult = peer.say(INSULT)
    card = club.card

    answers = [moderator.press(card, "Abusive"), moderator.press(card, "Time out")]
    for person in (peer, club.owner):
        answers += [moderator.command(name, member=person) for name in ("warn", "ban", "pardon")]
        answers += [moderator.command("timeout", member=person, duration="1h")]
        answers += [moderator.command("flag", on=person.say(HARMLESS))]

    assert all("at or above your rank" in answer.text for answer in answers)
    assert "about you" in peer.press(card, "Not abusive").text
    assert club.card and not (insult.removed or club.labels or club.strikes(peer))


def test_an_offender_who_outranks_the_bot_is_not_recorded_as_timed_out(club):
    admin = club.member("Ada", "admin")
    insult = admin.say(INSULT)
    card = club.card

    club.owner.press(card, "Time out")
    club.settle()

    assert insult.removed and not admin.muted_until
    assert "Could not time out" in card.text
    assert "timed out" not in card.text + admin.inbox[-1].text


def test_a_missing_permission_is_on_the_card_with_its_remedy_and_can_be_tried_again(club, sam):
    club.enforce()
    club.allow(remove=False)
    insult = sam.say(INSULT)

    card = club.card
    [failure] = [line for line in card.text.splitlines() if line.startswith("Could not remove")]
    assert "messages" in failure.partition(": ")[2].lower()
    assert not insult.removed
    assert "removed" not in card.text + "".join(notice.text for notice in sam.inbox)

    club.allow()
    club.decide(card, "Try again")

    assert insult.removed
    assert "Could not" not in card.text
    assert club.strikes(sam) == 1


def test_an_outage_delays_a_sanction_and_does_not_double_it(club, fake, sam):
    club.enforce()
    club.set("ladder", steps="1h")
    fake.fail("remove", 503)
    fake.fail("restrict", 503)
    insult = sam.say(INSULT)

    assert "Could not" not in club.card.text
    assert insult.removed
    assert (sam.muted_until, club.strikes(sam), len(sam.inbox)) == (lasting(HOUR), 1, 1)


def test_a_timeout_that_is_lifted_by_hand_is_not_put_back_by_undoing_a_later_one(club, moderator, sam):
    club.allow_everything()  # On Discord this takes View Audit Log, which the invitation does not ask for.
    moderator.command("timeout", member=sam, duration="1h")
    club.settle()
    moderator.command("timeout", member=sam, duration="1d")
    club.settle()
    sam.release()
    eventually(lambda: ("lift",) in club.rows("deed", "outbox"), "the bot to notice")

    moderator.command("undo")
    club.settle()

    assert sam.muted_until is None
