"""What happens on Discord alone."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.fakes.discord.wire import Permission, snowflake
from tests.fakes.platform import eventually
from tests.pictures import encoded, screenshot
from tests.stories.lines import HARMLESS, INSULT, INSULTS

PLATFORMS = ["discord"]
AUTOMOD_NOTICE, NEWER_THAN_THE_LIBRARY = 24, 240


def preview(description):
    return [{"type": "link", "url": "https://example.com", "description": description}]


def test_a_preview_that_comes_later_is_judged_but_earns_no_strike(club, sam):
    club.enforce()
    link = sam.say("https://example.com")
    assert club.cards == []

    link.change(embeds=preview(INSULT))

    assert f"Link preview\n{INSULT}" in club.card.text
    assert (link.removed, club.strikes(sam)) == (True, 0)


def test_a_harmless_preview_does_not_reopen_a_dismissed_case(club, moderator, sam):
    post = sam.say(f"{INSULT} https://example.com")
    club.settle()
    club.decide(club.decide(moderator.command("queue"), "Dismiss"), "Confirm")

    post.change(embeds=preview(HARMLESS))

    assert "(closed)" in club.card.text


def test_a_message_of_an_unknown_type_can_be_reported_and_removed(club, sam, kim):
    novel = sam.say(type=NEWER_THAN_THE_LIBRARY)
    kim.command("report", on=novel)
    club.decide(club.card, "Abusive")

    assert novel.removed


def test_automods_notice_is_not_the_offenders_message(club, sam):
    club.enforce()
    notice = sam.say(type=AUTOMOD_NOTICE, embeds=[{"type": "auto_moderation_message", "description": INSULT}])

    assert club.cards == []
    assert not notice.removed


def test_abuse_through_a_webhook_is_removed_and_no_member_is_sanctioned(club, sam):
    club.enforce()
    club.set("ladder", steps="1h")
    relayed = sam.say(INSULT, webhook_id=snowflake())

    card = club.card
    assert "webhook" in card.text and "Time out" not in card.buttons
    club.decide(card, "Abusive")

    assert relayed.removed
    assert (sam.muted_until, sam.inbox, club.rows("member", "strikes")) == (None, [], [])


def test_a_card_shows_the_few_messages_before(club, sam, kim):
    for text in ("Who is playing white?", "I am", "Good luck", "That was a blunder"):
        kim.say(text)
    sam.say(INSULT)

    assert "Just before\nKim: I am\nKim: Good luck\nKim: That was a blunder\n" in club.card.text


def test_a_mod_channel_that_is_opened_to_everyone_gets_no_more_cards_until_it_is_closed_again(club, sam):
    club.mod_channel.overwrite("member", allow=Permission.VIEW)
    sam.say(INSULT)

    assert club.cards == []
    assert "can read #cards" in club.owner.inbox[-1].text

    club.mod_channel.overwrite("member", deny=Permission.VIEW)
    club.owner.command("setup", place=club.mod_channel)
    assert INSULT in club.card.text


def test_a_picture_from_an_age_restricted_channel_has_no_preview_at_an_unrestricted_mod_channel(club, sam):
    club.general.restrict_to_adults()
    sam.say(images=[encoded(screenshot(HARMLESS, INSULT))])

    assert club.card.files == {}
    assert "age-restricted" in club.card.text


def test_a_role_can_be_exempt_or_on_call_but_everyone_cannot_moderate(club, moderator, kim):
    club.set("exempt", who=club.roles["moderator"])
    club.set("oncall", who=club.roles["admin"])
    assert "everyone a moderator" in club.set("moderator", who=club.roles["member"]).text

    moderator.say(INSULT)
    assert club.cards == []
    for number in range(3):
        club.member(f"Guest {number}").say(INSULTS[number], mention=[kim])
    assert club.cards[-1].pings == [club.roles["admin"]]


def test_only_moderators_are_offered_cases_to_complete(club, moderator, sam):
    sam.say(INSULT)
    club.settle()

    assert ["Sam" in label for label in moderator.suggestions("case", "case")] == [True]
    assert sam.suggestions("case", "case") == {}


def test_a_press_is_acknowledged_before_any_work_is_done(club, fake, bot, moderator, sam):
    sam.say(INSULT)
    card, acknowledged = club.card, fake.requests["acknowledge"]

    with (
        closing(sqlite3.connect(bot.home / "upstander.db", timeout=30)) as lock,
        ThreadPoolExecutor() as hand,
    ):
        lock.execute("BEGIN IMMEDIATE")
        press = hand.submit(moderator.press, card, "Abusive")
        eventually(lambda: fake.requests["acknowledge"] > acknowledged, "the acknowledgement")
        assert not press.done()
        lock.rollback()

    assert "marked abusive" in press.result().text


@pytest.mark.parametrize("resumable", [True, False])
def test_what_was_said_while_the_connection_was_down_is_judged_once(club, fake, sam, resumable):
    club.enforce()
    eventually(lambda: club.bot.sql("SELECT 1 FROM notes WHERE key LIKE ?", f"%bookmark:{club.id}"))

    insult = fake.gateway.drop(resumable=resumable, meanwhile=lambda: sam.say(INSULT))
    eventually(lambda: insult.removed, "the bot to catch up")

    assert INSULT in club.card.text
    assert club.strikes(sam) == 1


def test_moderators_are_told_of_a_gap_that_cannot_be_read(club, bot, sam):
    club.general.overwrite("bot", deny=Permission.HISTORY)
    club.settle()

    bot.stop()
    sam.say(INSULT)
    bot.start()

    assert "Please look through it" in club.announced("Some messages were not checked").text


def test_the_timeout_of_a_member_who_has_left_is_lifted_when_they_come_back(club, moderator, sam):
    sam.say(INSULT)
    card = club.card
    club.decide(card, "Time out")
    del club.ranks[sam.id]

    club.decide(card, "Undo")

    assert "Waiting to lift the timeout of the member: They have left" in card.text
    assert "Could not lift" not in card.text and sam.muted_until

    sam.enter(club.community)
    club.bot.sql("UPDATE outbox SET due_at = 0 WHERE community_id = ? AND deed = 'lift'", club.number)
    eventually(lambda: "lifted the timeout" in card.text, "the bot to look again")
    assert sam.muted_until is None and "Waiting" not in card.text


def test_the_right_to_manage_the_server_is_no_right_to_ban(club, moderator, sam):
    club.grant("moderator", Permission.MANAGE_SERVER)
    club.settle()

    assert "enforce" in moderator.command("mode", mode="enforce").text
    assert "no right to ban" in moderator.command("ban", member=sam).text


def test_an_incident_is_reposted_where_each_message_was_and_once(club, sam, kim):
    back_room = club.channel("back-room")
    sam.say(INSULTS[0], mention=[kim])
    sam.say(INSULTS[1], mention=[kim], place=back_room)
    club.settle()
    club.enforce()
    sam.say(INSULTS[2], mention=[kim])
    incident = club.cards[-1]
    club.decide(club.decide(incident, "Remove all"), "Confirm")
    club.decide(incident, "Undo")

    offer = club.decide(incident, "Not abusive")
    for label in offer.buttons:
        club.decide(offer, label)

    def reposted(place):
        return ["".join(shown.text for shown in place.shown).count(insult) for insult in INSULTS[:3]]

    assert (reposted(club.general), reposted(back_room)) == ([1, 0, 1], [0, 1, 0])


def test_what_automod_blocks_counts_and_is_not_punished_again(club, sam, kim):
    club.allow_everything()
    club.enforce()

    sam.trip_automod(INSULT, mention=[kim])

    eventually(lambda: club.rows("id", "cases"), "the case")
    assert club.cards == [] and not (sam.inbox or club.strikes(sam))
    assert "Cases about them: 1" in club.owner.command("history", member=sam).text
    for insult in INSULTS[1:3]:
        sam.trip_automod(insult, mention=[kim])
    assert "Aimed at: Kim" in club.announced("harassment").text


@pytest.mark.parametrize("own", [False, True], ids=["nickname", "account's name"])
def test_an_abusive_name_can_be_reset_from_its_card(club, own):
    name = "Kim_is_a_stupid_ugly_bitch"
    sam = club.member(name if own else "Sam")
    sam.rename(name)
    sam.say(HARMLESS)

    club.decide(club.card, "Reset the nickname")

    assert sam.name == (f"Member {sam.id[-4:]}" if own else "Sam")
    assert "reset the nickname" in club.card.text and not club.strikes(sam)


def test_a_message_that_its_author_deletes_stays_as_evidence(club, sam):
    sam.say(INSULT).delete()

    card = club.announced("Deleted: by its author")

    assert INSULT in card.text
    club.decide(card, "Abusive")
    assert club.strikes(sam) == 1 and "removed" not in sam.inbox[-1].text


@pytest.mark.parametrize(("name", "strikes"), [("message.txt", 1), ("log.txt", 0)])
def test_text_files_are_read_and_only_a_long_message_is_the_authors_own(club, sam, name, strikes):
    club.enforce()
    file = club.fake.files.attach(club.general, INSULT.encode())
    sam.say(attachments=[file | {"filename": name, "content_type": "text/plain; charset=utf-8"}])

    assert INSULT in club.card.text
    assert club.strikes(sam) == strikes


def test_status_names_what_is_off_and_slow_mode_is_refused_at_once(club, kim):
    status = club.owner.command("status").text
    assert (
        "Slowing a channel: needs Manage Channels" in status
        and "AutoMod blocks: needs Manage Server" in status
    )
    assert "Bans" not in status
    for number in range(3):
        club.member(f"Guest {number}").say(INSULTS[number], mention=[kim])

    assert "lacks the Manage Channels" in club.decide(club.cards[-1], "Slow").text

    club.allow_everything()
    assert "needs" not in club.owner.command("status").text


def test_a_role_on_call_that_cannot_be_pinged_is_said_to_be(club):
    club.mod_channel.overwrite("bot", allow=Permission.VIEW, deny=Permission.MENTION_EVERYONE)

    assert "cannot be pinged" in club.set("oncall", who=club.roles["admin"]).text
    assert "cannot be pinged" in club.owner.command("status").text

    club.mentionable.add("admin")
    club.grant("admin", club.granted["admin"])
    assert "cannot be pinged" not in club.owner.command("status").text
