"""Who is bullied, by whom and for how long, as the running bot sees it."""

import signal

import pytest

from tests.fakes.discord.wire import snowflake
from tests.stories.lines import DESPAIR, HARMLESS, INSULT, INSULTS
from upstander.config.units import DAY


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

    assert "I am going to burn your house" in club.card.text
    assert not any(post.removed for post in posts)
    club.decide(club.card, "Abusive")

    assert all(post.removed for post in posts[:7])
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
