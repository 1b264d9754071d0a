import json
import signal

from tests.fakes.platform import eventually
from tests.stories.club import number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS
from upstander.bot.platforms.telegram import expiring
from upstander.config.units import DAY


def test_buttons_edits_and_lifted_timeouts_all_hold_across_a_restart(club, bot, moderator, sam, kim):
    insult, harmless = sam.say(INSULT), sam.say(HARMLESS)
    card = club.card
    moderator.command("timeout", member=kim, duration="7d")
    club.age(DAY)
    assert kim.muted_until

    bot.stop(signal.SIGKILL)
    kim.release()
    meanwhile = club.member("Lee").say(INSULTS[1])
    bot.start()
    eventually(lambda: (meanwhile.id,) in club.rows("message", "verdicts"), "the bot to catch up")
    harmless.edit(INSULTS[2])
    club.decide(card, "Abusive")

    assert insult.removed
    assert "by Morgan" in card.text
    assert [insult in card.text for insult, card in zip(INSULTS, club.cards, strict=False)] == [True] * 3
    assert kim.muted_until is None
    assert sum("Upstander is here" in shown.text for shown in club.general.shown) == 1


def test_what_is_stored_is_gone_when_its_time_is_up(club, found, bot, moderator, sam, kim):
    sam.say(INSULT, mention=[kim])
    old = club.card
    club.decide(old, "Abusive")
    copy = moderator.command("case", case=number_of(old))
    club.age(31 * DAY)
    kim.say(INSULTS[1], forwarded=True)
    recent = club.cards[1]

    ancient, left = found("Choir").set_up(), found("Quiz night")
    ancient.member("Lee").say(INSULT)
    ancient.decide(ancient.card, "Abusive")
    assert ancient.rows("sealed IS NULL", "labels") == [(False,)]
    ancient.age(366 * DAY)
    left.kick_bot()
    ageing = "UPDATE communities SET left_at = left_at - ? WHERE id = ? AND left_at RETURNING id"
    eventually(lambda: bot.sql(ageing, 31 * DAY, left.number), "the bot to notice that it was removed")

    bot.stop()
    for (noted,) in bot.sql("SELECT value FROM notes WHERE key = ?", expiring.NOTE):
        aged = [(due - DAY, *answer) for due, *answer in json.loads(noted)]
        bot.sql("UPDATE notes SET value = ? WHERE key = ?", json.dumps(aged), expiring.NOTE)
    bot.start()
    eventually(lambda: not bot.sql("SELECT 1 FROM communities WHERE id = ?", left.number), "its data to go")
    club.settle()

    assert INSULT not in old.text + moderator.command("case", case=number_of(old)).text
    assert INSULTS[1] in recent.text
    # Discord drops an answer by itself.
    if club.fake.platform == "telegram":
        eventually(lambda: INSULT not in copy.text, "the copy of the card to lapse")
    assert (sam.id,) not in club.rows("author", "verdicts") + club.rows("author", "remarks")
    assert club.rows("sealed IS NULL", "labels") == [(False,)]
    assert ancient.rows("sealed IS NULL", "labels") == [(True,)]
    ancient.settle()
    assert not any(INSULT in shown.text for shown in ancient.mod_channel.shown)


def test_a_restore_blanks_the_cards_that_erasure_could_no_longer_reach(club, bot, sam, kim, tmp_path):
    sam.say(INSULT)
    older = club.card
    assert bot.cli("backup", tmp_path / "backup.db").returncode == 0
    kim.say(INSULTS[1])
    newer = club.cards[1]

    assert "will blank: 1." in bot.cli("restore", tmp_path / "backup.db").stdout
    club.settle()

    assert INSULT in older.text
    assert INSULTS[1] not in newer.text and "restored from a backup" in newer.text
