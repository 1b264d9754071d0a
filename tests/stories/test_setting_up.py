from tests.stories.lines import HARMLESS, INSULT, INSULTS


def test_the_bot_says_once_how_to_set_it_up(found):
    club = found()
    club.settle()
    club.kick_bot()
    club.add_bot()
    club.settle()

    [greeting] = club.general.shown
    assert "/setup" in greeting.text
    assert club.bot.sql("SELECT left_at FROM communities WHERE id = ?", club.number) == [(None,)]


def test_removal_works_before_setup_and_the_waiting_case_then_gets_its_card(found):
    club = found()
    club.enforce()
    insult = club.member("Sam").say(INSULT)
    club.settle()

    assert insult.removed
    assert "/setup" in club.moderator.command("status").text
    assert not any(INSULT in shown.text for shown in club.general.shown)
    assert INSULT in club.set_up().card.text


def test_cards_never_go_where_members_can_read_them(found):
    club = found()
    code = {"code": club.code()} if club.fake.platform == "telegram" else {}

    assert "private" in club.owner.command("setup", **code).text
    club.member("Sam").say(INSULT)
    club.settle()

    assert not any(INSULT in shown.text for shown in club.general.shown)
    assert "1 open case" in club.moderator.command("queue").text


def test_status_says_what_the_bot_is_doing_and_what_it_lacks(club, sam):
    sam.say(HARMLESS)
    sam.say(INSULT)
    club.allow(restrict=False)
    club.settle()

    status = club.owner.command("status", place=club.mod_channel).text

    for expected in ("Mode: review", "Learning: content", "1 flagged", "Open cases: 1", "To fix: "):
        assert expected in status


def test_moderators_can_quote_abuse_at_their_mod_channel(club):
    club.enforce()
    quoted = club.owner.say(INSULT, place=club.mod_channel)

    assert club.cards == []
    assert not quoted.removed


def test_with_the_mod_channel_gone_moderation_goes_on_and_a_new_mod_channel_gets_the_cards(
    club, moderator, sam
):
    club.enforce()
    sam.accepts_private_messages = False
    club.mod_channel.delete()
    insults = [sam.say(insult) for insult in INSULTS[:2]]
    club.settle()

    assert all(insult.removed for insult in insults)
    assert ["cannot be posted" in shown.text for shown in club.owner.inbox] == [True]
    assert "cannot be posted" in moderator.command("status").text
    assert "2 open cases" in moderator.command("queue").text

    assert len(club.set_up().cards) == 2
    assert "cannot be posted" not in moderator.command("status").text
