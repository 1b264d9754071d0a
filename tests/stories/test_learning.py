"""Moderators teach the bot, and it learns while it runs."""

import time

from tests.admin.learning_fixture import uses_of
from tests.fakes.platform import JOB_PATIENCE_SECONDS, eventually
from tests.stories.lines import HARMLESS, INSULTS, THREAT


def wait_for_jobs(club):
    def is_done():
        return all(due_at > time.time() for (due_at,) in club.rows("due_at", "jobs"))

    eventually(is_done, "the job to end", JOB_PATIENCE_SECONDS)


def after_job(club, words):
    wait_for_jobs(club)
    return club.announced(words)


def test_a_new_insult_is_taught_rolled_back_and_unlearnt(found, club, moderator, sam):
    elsewhere = found("Book club").set_up()
    assert "Retraining" in moderator.command("retrain").text
    assert "It needs 40 more labels" in after_job(club, "The model stays as it is").text

    kept = [moderator.command("teach", label="abusive", text=text) for text in uses_of("snorvel")]
    moderator.command("retrain")
    assert "snorvel" in after_job(club, "Version 1 is live").text
    sam.say("here comes the snorvel again")
    elsewhere.member("Ash").say("here comes the snorvel again")
    assert "snorvel" in club.card.text
    assert elsewhere.cards == []

    assert "base model alone" in club.owner.command("rollback").text
    sam.say("here comes the snorvel again")
    assert len(club.cards) == 1
    assert "version 1" in club.owner.command("rollback", version=1).text

    moderator.press(kept[0], "Retract")
    wait_for_jobs(club)
    versions = moderator.command("models").text
    assert "Version 2 (live)" in versions
    assert "Version 1 (withdrawn)" in versions
    assert "no longer be restored" in club.owner.command("rollback", version=1).text


def test_an_example_can_name_a_harm_or_distress_but_clear_no_serious_harm(club, moderator):
    assert "Kept as threat" in moderator.command("teach", label="threat", text="the owls are coming").text
    assert "raise a concern" in moderator.command("teach", label="distress", text="off to the long nap").text
    assert "no example can clear" in moderator.command("teach", label="ok", text=THREAT).text
    assert sorted(club.rows("abusive, origin", "labels")) == [(0, "written"), (1, "written")]


def test_people_are_named_only_on_request_and_not_once_erased(club, moderator, sam):
    for line in INSULTS[:2]:
        sam.say(line)
        moderator.press(club.cards[-1], "Abusive")
    assert "Sam (cases" in moderator.command("people").text
    assert "2 offences" not in sam.command("people").text

    sam.press(sam.command("forget"), "Erase")
    answer = moderator.command("people").text
    assert ("2 offences this week" in answer, "Sam" in answer) == (True, False)


def test_the_weekly_report_offers_an_uncertain_message_by_link(bot, club, moderator, sam):
    post = sam.say(HARMLESS)
    club.settle()
    bot.sql("UPDATE verdicts SET score = 0.4 * (message = ?) WHERE community_id = ?", post.id, club.number)
    bot.sql("DELETE FROM jobs WHERE community_id = ?", club.number)
    columns = "community_id, kind, due_at, claimed_until, attempts, slot"
    bot.sql(f"INSERT INTO jobs ({columns}) VALUES (?, 'weekly', 1, 0, 0, '')", club.number)

    offer = moderator.press(after_job(club, "Help it learn"), "Label them")
    assert f"/{post.id}" in offer.text
    assert HARMLESS not in offer.text
    sam.press(offer, "Harmless")
    assert club.labels == []

    noted = moderator.press(offer, "Abusive")
    assert club.rows("abusive, origin, sealed", "labels") == [(1, "offered", None)]
    assert "labelled" in club.owner.press(offer, "Harmless").text
    assert not post.removed

    moderator.press(noted, "Undo")
    assert club.labels == []
