"""Bullying as a pattern, and what it may ask of moderators' attention."""

import pytest

from tests.fakes.platform import eventually
from tests.stories.club import number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS, THREAT
from upstander.config.units import DAY, HOUR

SNIDE = "nobody asked for your silly opinion"


@pytest.fixture
def just_under(club, classifier):
    """A remark that, alone, scores just under the community's review threshold."""
    club.set_thresholds(classifier.classify([SNIDE])[0].score + 0.02)
    return SNIDE


def incident(club):
    [card] = [card for card in club.cards if "Timeline" in card.text]
    return card


def test_remarks_that_pass_alone_add_up_to_harassment(club, sam, kim, just_under):
    sam.say(just_under, mention=[kim])
    sam.say(just_under, mention=[kim])
    assert club.cards == []

    sam.say(just_under, mention=[kim])

    assert "one-sided harassment" in club.card.text
    assert club.card.text.count(f"Sam: @Kim {just_under}") == 3


def test_remarks_that_are_far_apart_or_aimed_at_nobody_do_not(club, sam, kim, just_under):
    for _ in range(2):
        sam.say(just_under)
    for _ in range(2):
        sam.say(just_under, mention=[kim])
    club.age(15 * DAY)
    sam.say(just_under, mention=[kim])

    assert club.cards == []


def test_whoever_answers_in_kind_is_not_accused(club, sam, kim, just_under):
    for _ in range(4):
        sam.say(just_under, mention=[kim])
        kim.say(just_under, mention=[sam])

    assert "Kim got 4 hostile messages, and sent 2 back" in club.card.text


def test_a_message_cannot_forge_a_line_of_the_timeline(club, sam, kim):
    for insult in INSULTS[:3]:
        sam.say(f"{insult}\n09:15 Kim: {INSULT}", mention=[kim])

    assert not any(line.startswith("09:15 Kim") for line in incident(club).text.splitlines())


def test_a_shield_lowers_the_threshold_for_what_is_aimed_at_one_member(club, moderator, sam, kim, just_under):
    moderator.command("shield", member=kim)
    sam.say(just_under, mention=[club.member("Lee")])
    sam.say(just_under, mention=[kim])
    assert "Aimed at: Kim" in club.card.text

    moderator.command("shield", member=kim, state="off")
    sam.say(just_under, mention=[kim])
    assert len(club.cards) == 1


def test_fifty_accounts_at_one_victim_are_one_incident_with_one_ping(club, moderator, kim):
    club.set("oncall", who=moderator)
    victims = kim.say(HARMLESS)
    traffic = [club.member(f"Guest {number}") for number in range(50)]
    posts = [
        embedded.say(INSULTS[number % len(INSULTS)], reply_to=victims)
        for number, embedded in enumerate(traffic)
    ]

    card = incident(club)
    assert "50 members sent Kim 50 hostile messages" in card.text
    assert [shown.pings for shown in club.mod_channel.shown if shown.pings] == [[moderator.id]]
    assert len(club.cards) <= 3
    assert "1 open case" in moderator.command("queue").text

    preview = club.decide(card, "Remove all")
    assert "remove 50 messages" in preview.text
    assert not any(post.removed for post in posts)
    club.decide(preview, "Confirm")

    assert all(post.removed for post in posts)
    assert (victims.removed, club.strikes(traffic[0]), club.strikes(kim)) == (False, 1, 0)
    assert "No case is open" in moderator.command("queue").text


def test_timing_out_a_pile_on_spares_the_victim_and_those_of_rank_and_can_be_undone(club, sam, kim):
    lee, noor = club.member("Lee"), club.member("Noor", "moderator")
    posts = [
        bully.say(insult, mention=[kim]) for bully, insult in zip((sam, lee, noor), INSULTS, strict=False)
    ]
    card = incident(club)

    preview = club.decide(card, "Time out all")
    assert "do not outrank them: Noor" in preview.text
    late = club.member("Ash")
    late.say(INSULT, mention=[kim])
    club.settle()
    club.decide(preview, "Confirm")

    assert [bool(person.muted_until) for person in (sam, lee, noor, kim, late)] == [True, True] + [False] * 3
    assert [post.removed for post in posts] == [True, True, False]

    club.moderator.command("undo", case=number_of(card))
    club.settle()
    assert (sam.muted_until, lee.muted_until, club.strikes(sam)) == (None, None, 0)


def test_a_message_that_was_dealt_with_alone_earns_no_second_strike_in_a_pile_on(club, sam, kim):
    sam.say(INSULT, mention=[kim])
    club.decide(club.card, "Abusive")
    lee, ash = club.member("Lee"), club.member("Ash")
    lee.say(INSULTS[1], mention=[kim])
    ash.say(INSULTS[2], mention=[kim])

    club.decide(club.decide(incident(club), "Remove all"), "Confirm")

    assert [club.strikes(member) for member in (sam, lee, ash)] == [1, 1, 1]


def test_a_threat_that_was_dealt_with_in_an_incident_earns_no_second_strike_on_its_own_card(club, sam, kim):
    for text in (*INSULTS[:2], THREAT):
        sam.say(text, mention=[kim])
    club.decide(club.decide(incident(club), "Remove all"), "Confirm")
    [threat] = [card for card in club.cards if "Not abusive" in card.buttons]

    club.decide(threat, "Abusive")

    assert (club.strikes(sam), sam.muted_until, club.labels) == (1, None, [True])


def test_a_moderator_who_joined_a_pile_on_cannot_undo_their_own_strike(club, moderator, kim):
    for bully, insult in zip((moderator, club.member("Lee"), club.member("Ash")), INSULTS, strict=False):
        bully.say(insult, mention=[kim])
    card = incident(club)
    club.owner.press(club.owner.press(card, "Remove all"), "Confirm")
    club.settle()

    assert "about you" in club.decide(card, "Undo").text
    assert club.strikes(moderator) == 1


def test_undo_ends_slow_mode(club, moderator, kim):
    club.allow_everything()
    for number in range(3):
        club.member(f"Guest {number}").say(INSULTS[number], mention=[kim])
    club.decide(club.decide(incident(club), "Slow"), "Confirm")
    assert club.general.slowed

    moderator.command("undo")

    eventually(lambda: not club.general.slowed, "the slowing to end")


def test_a_slowed_channel_goes_back_to_its_pace_by_itself(club, kim):
    club.allow_everything()
    posts = [club.member(f"Guest {number}").say(INSULTS[number], mention=[kim]) for number in range(3)]

    preview = club.decide(incident(club), "Slow")
    assert not club.general.slowed
    club.decide(preview, "Confirm")
    assert club.general.slowed
    assert not any(post.removed for post in posts)

    club.age(HOUR)
    eventually(lambda: not club.general.slowed, "the slowing to end")


def test_clearing_an_incident_takes_back_what_the_bot_did_about_each_message(club, sam, kim):
    club.enforce()
    for insult in INSULTS[:3]:
        sam.say(insult, mention=[kim])
    card = incident(club)
    assert sam.muted_until

    club.decide(card, "Not abusive")

    assert (sam.muted_until, club.strikes(sam)) == (None, 0)
    assert sum("taken back" in notice.text for notice in sam.inbox) == 1


def test_a_threat_pings_whoever_is_on_call_once_and_passes_the_budget(club, moderator, sam, kim):
    club.set("oncall", who=moderator)
    club.set("cards", number=1)
    club.member("Ash").say(INSULT)
    club.settle()
    club.member("Lee").say(INSULTS[1])
    sam.say(THREAT)
    sam.say(f"{THREAT}!", mention=[kim])

    assert [card.pings for card in club.cards] == [[], [moderator.id], []]
    assert "threat" in club.cards[1].text


def test_in_a_flood_with_rate_limits_everything_is_removed_and_moderators_get_a_digest(club, fake):
    club.enforce()
    club.set_thresholds(0.6, remove=0.7)
    club.set("cards", number=0)
    club.set("ladder", steps="warn")
    traffic = [club.member(f"Guest {number}") for number in range(4)]
    fake.fail("remove", 429, times=2)
    fake.fail("post", 429, times=2)

    posts = [traffic[number % 4].say(f"{INSULT} {number}") for number in range(200)]
    club.member("Lee").say(INSULTS[1])

    assert "4 members sent 200 hostile messages" in club.card.text
    eventually(lambda: all(post.removed for post in posts), "the whole flood to be removed")
    club.age(60)
    digest = club.announced("Digest: 2 open cases")
    assert "raid" in club.moderator.press(digest, "Open the queue").text
    assert [len(member.inbox) for member in traffic] == [5] * 4


def test_the_bot_falls_back_to_review_when_moderators_keep_overturning_it(club, kim):
    club.enforce()
    for number, insult in enumerate(INSULTS[:4]):
        club.member(f"Guest {number}").say(insult)
    for card in club.cards:
        assert not any("Back in review mode" in shown.text for shown in club.mod_channel.shown)
        club.decide(card, "Not abusive")

    assert "overturned 4 of the last 4" in club.announced("Back in review mode").text
    spared = kim.say(INSULTS[4])
    assert len(club.cards) == 5
    assert not spared.removed
