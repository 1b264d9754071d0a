"""Who is bullied, by whom and for how long, as the running bot sees it."""

import signal

import pytest

from tests.fakes.discord.wire import snowflake
from tests.fakes.platform import eventually
from tests.pictures import encoded, sticker
from tests.stories.lines import DESPAIR, HARMLESS, INSULT, INSULTS
from upstander.config.units import DAY

PRAISE = (
    "you are fucking amazing, well done",
    "holy shit, that is fucking brilliant, love it",
    "so damn proud of you, you fucking legend",
)


def incident(club):
    [card] = [card for card in club.cards if "Timeline" in card.text]
    return card


def open_cases(club):
    club.settle()
    return club.bot.sql(
        "SELECT kind, category FROM cases WHERE community_id = ? AND state = 'open' AND parent_id IS NULL",
        club.number,
    )


def test_an_insult_a_day_is_one_incident_across_a_restart_and_an_erasure(club, bot, sam, kim):
    kim.say(HARMLESS)
    for day, insult in enumerate(INSULTS[:5]):
        sam.say(f"kim {insult}")
        club.age(DAY)
        if day == 0:
            sam.press(sam.command("forget"), "Erase")
        if day == 1:
            bot.stop(signal.SIGKILL)
            bot.start()

    assert open_cases(club) == [("incident", "harassment")]
    assert "Kim got 5 hostile messages" in incident(club).text


def test_abuse_by_name_is_a_pile_on_and_hitting_back_is_not_part_of_it(club, kim):
    club.member("Lee").say(HARMLESS)
    kim.say(HARMLESS)
    bullies = [club.member(name) for name in ("Sam", "Ash", "Noor", "Jax", "Vic")]
    posts = [bully.say(f"Kim {insult}") for bully, insult in zip(bullies, INSULTS, strict=False)]
    answer = kim.say(INSULTS[5], reply_to=posts[0])

    assert open_cases(club) == [("incident", "pile-on")]
    assert "5 members sent Kim 5 hostile messages" in incident(club).text
    club.decide(club.decide(incident(club), "Remove all"), "Confirm")

    assert [post.removed for post in (*posts, answer)] == [True] * 5 + [False]
    assert club.strikes(kim) == 0


def test_a_raid_of_nearly_the_same_line_is_one_case_and_one_decision(club):
    posts = [club.member(f"Guest {n}").say(f"{INSULT} {'!' * (n % 3)} {n}") for n in range(25)]

    assert open_cases(club) == [("incident", "raid")]
    assert len(club.cards) <= 3
    assert "25 members" in incident(club).text
    club.decide(club.decide(incident(club), "Remove all"), "Confirm")

    assert all(post.removed for post in posts)
    assert open_cases(club) == []


def test_one_members_run_is_one_case_and_one_strike(club, sam):
    posts = [sam.say(insult) for insult in INSULTS]

    assert open_cases(club) == [("incident", "run")]
    club.decide(club.decide(incident(club), "Remove all"), "Confirm")

    assert all(post.removed for post in posts)
    assert club.strikes(sam) == 1


def test_a_threat_sent_a_word_at_a_time_is_read_whole(club, sam, kim):
    club.enforce()
    posts = [sam.say(word) for word in ("I", "am", "going", "to", "burn", "your", "house", "down")]
    bystander = kim.say("ok")

    assert "I am going to burn your" in club.card.text
    assert not any(post.removed for post in posts)
    club.decide(club.card, "Abusive")

    assert all(post.removed for post in posts[:6])
    assert (bystander.removed, club.strikes(sam)) == (False, 1)


def test_a_proxy_bots_repost_counts_once_and_goes_with_its_original(club, sam, kim):
    if club.fake.platform != "discord":
        pytest.skip("Only Discord has webhooks.")
    webhook, reposts = snowflake(), []
    for member, insult in ((sam, INSULTS[0]), (club.member("Lee"), INSULTS[1])):
        member.say(f"{insult} -p", mention=[kim])
        reposts.append(member.say(insult, mention=[kim], webhook_id=webhook))

    assert [kind for kind, _ in open_cases(club)] == ["message"] * 2
    club.decide(club.cards[0], "Abusive")

    assert [post.removed for post in reposts] == [True, False]
    assert club.strikes(sam) == 1


def test_an_exempt_member_still_raises_a_concern(club, sam):
    club.set("exempt", who=sam)
    sam.say(INSULT)
    sam.say(DESPAIR)

    assert open_cases(club) == [("concern", "")]


def test_praise_with_swearing_and_friends_teasing_remove_nothing_and_are_no_incident(club, sam, kim):
    club.enforce()
    posts = [kim.say(HARMLESS)]
    posts += [club.member(f"Fan {n}").say(line, mention=[kim]) for n, line in enumerate(PRAISE)]
    assert open_cases(club) == []

    for _ in range(3):
        posts += [sam.say("ur so dumb ily", mention=[kim]), kim.say("hahaha ily too", mention=[sam])]

    assert "incident" not in dict(open_cases(club))
    assert not any(post.removed for post in posts)
    assert (club.strikes(sam), sam.muted_until) == (0, None)


def test_telling_someone_to_die_is_urgent_and_heads_the_queue(club, moderator, sam, kim):
    club.set("oncall", who=moderator)
    kim.say(INSULT)
    sam.say("kys", mention=[club.member("Lee")])

    assert [card.pings for card in club.cards] == [[], [moderator.id]]
    assert "suicide" in moderator.command("queue").text.splitlines()[1]


def test_showing_or_reporting_abuse_is_not_punished_even_with_a_blocked_word(club, sam, kim):
    club.enforce()
    club.set("block", words="kys")
    posts = [
        kim.say("he sent me this", images=[encoded(sticker(INSULT))]),
        sam.say("mods, he told Lee to kys"),
    ]

    eventually(lambda: len(club.cards) == 2, "a card for each")
    assert [post.removed for post in posts] == [False, False]
    assert club.strikes(sam) == club.strikes(kim) == 0


def test_despair_does_not_shelter_an_abusive_picture(club, sam):
    club.enforce()
    post = sam.say(DESPAIR, images=[encoded(sticker(INSULT))])

    [card] = eventually(lambda: [one for one in club.cards if "Not abusive" in one.buttons], "its card")
    assert "concern" in dict(open_cases(club))
    assert not post.removed
    club.decide(card, "Abusive")
    assert post.removed
