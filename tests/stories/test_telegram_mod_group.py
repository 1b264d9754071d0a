"""Linking a Telegram group to its moderators' group, and keeping that one private."""

import pytest

from tests.stories.club import number_of
from tests.stories.lines import HARMLESS, INSULT, INSULTS

PLATFORMS = ["telegram"]


def mod_channel_of(club):
    return club.bot.sql("SELECT desk FROM communities WHERE id = ?", club.number)[0][0]


def test_a_code_works_once_and_not_after_it_has_lapsed(found):
    club = found()
    first, second = (club.moderators_group().general for _ in range(2))
    lapsed = club.code()
    club.bot.sql("UPDATE tickets SET expires_at = 0 WHERE code = ?", lapsed)
    assert "lapsed" in club.owner.command("setup", place=first, code=lapsed).text
    assert mod_channel_of(club) == ""

    code = club.code()
    assert "will come here" in club.owner.command("setup", place=first, code=code).text
    assert "was used" in club.owner.command("setup", place=second, code=code).text
    assert mod_channel_of(club) == first.id


def test_only_the_named_admin_who_asked_can_redeem_a_code(found):
    club = found()
    mod_channel, code, ada = club.moderators_group(), club.code(), club.member("Ada", "admin")
    mod_channel.ranks[ada.id] = "admin"
    assert "not yours" in ada.command("setup", place=mod_channel.general, code=code).text
    club.owner.hide(mod_channel)
    assert "anonymously" in club.owner.command("setup", place=mod_channel.general, code=code).text
    club.owner.hide()
    assert "anonymously" in club.owner.command("setup").text
    mod_channel.ranks[ada.id] = "member"
    assert "admin" in ada.command("setup", place=mod_channel.general, code=club.code(by=ada)).text
    assert mod_channel_of(club) == ""


def test_a_group_that_members_can_read_is_refused_as_the_mod_channel(found):
    club, managed, chatty = found(), found("Go club"), found("Bridge club")
    public = club.moderators_group()
    public.details = {"username": "open_to_all"}
    managed.enforce()
    chatty.member("Sam").say(HARMLESS)
    chatty.settle()
    managed.ranks[club.owner.id] = chatty.ranks[club.owner.id] = "admin"
    for group in (club, public, managed, chatty):
        assert " read " in club.owner.command("setup", place=group.general, code=club.code()).text
    assert mod_channel_of(club) == ""


def test_cards_stop_when_the_mod_channel_is_made_public(club):
    club.mod_channel.chat.details = {"username": "open_to_all"}
    club.member("Sam").say(INSULT)
    assert club.cards == []
    assert "Anyone can read" in club.owner.inbox[-1].text


@pytest.mark.parametrize("announced", [True, False])
def test_when_the_mod_channel_becomes_a_supergroup_cards_follow_and_the_old_ones_are_to_be_deleted(
    found, announced
):
    club = found()
    club.mod_channel = club.moderators_group(basic=True).general
    club.owner.command("setup", place=club.mod_channel, code=club.code())
    sam = club.member("Sam")
    post = sam.say(INSULT)
    old = club.card

    club.mod_channel.chat.upgrade(announced=announced)
    sam.say(INSULTS[1])

    new = [card for card in club.cards if card is not old]
    [request] = [shown for shown in club.mod_channel.shown if "Please delete the earlier cards" in shown.text]
    assert request.text.endswith(f"Cards of cases: {number_of(old)}")
    assert (len(new), mod_channel_of(club)) == (2, club.mod_channel.id)
    assert (
        club.bot.sql("SELECT id FROM communities WHERE chat = ? AND left_at IS NULL", club.mod_channel.id)
        == []
    )

    [second] = [card for card in new if number_of(card) != number_of(old)]
    club.decide(old, "Abusive")
    sam.press(sam.command("forget"), "Erase")
    club.settle()

    # The open case keeps its own evidence until it is decided, but not the line before it.
    assert INSULTS[1] in second.text
    assert INSULT not in second.text
    club.decide(second, "Abusive")
    club.settle()

    assert post.removed
    assert not any(insult in card.text for card in new for insult in INSULTS)
