import pytest

from upstander.bot.platforms.base import GoneError, RefusedError
from upstander.domain.message import Member, Role
from upstander.domain.views.view import Button, Fact, File, Link, Quote, View, say

HOSTILE = [
    "``` @everyone ```` `a` <@123> <@&456> <#789>",
    "[free gift](https://example.invalid) https://example.invalid/a_b_c discord.gg/abc",
    "**bold** _unpaired ||spoiler|| ~~gone~~ <b>tag</b> \\* ends in a backtick `",
    "# heading\n> quote\n-# small\n1. one",
]


def post(adapter, club, view):
    adapter.post(club.general.id, view, f"nonce of {club.id}, {len(club.general.shown)}")
    return club.general.shown[-1]


@pytest.mark.parametrize("text", HOSTILE)
def test_members_words_stay_text_wherever_they_are_shown(adapter, club, text):
    shown = post(adapter, club, View(text, (text, Fact("Who", text), Quote(text, text))))

    assert shown.text == f"{text}\n{text}\nWho: {text}\n{text}\n{text}"
    assert (shown.links, shown.pings) == ([], [])


def test_only_the_views_own_link_and_ping_are_live(adapter, club):
    blocks = (Link("Jump", "https://discord.com/channels/1/2/3"), "<@5>")

    assert post(adapter, club, View(blocks=blocks, ping=Role("7"))).pings == ["7"]
    shown = post(adapter, club, View(blocks=blocks, ping=Member("8")))

    assert (shown.pings, shown.links) == (["8"], ["https://discord.com/channels/1/2/3"])


def test_a_long_view_loses_the_end_of_its_longest_text_and_nothing_else(adapter, club):
    shown = post(
        adapter, club, View("*" * 300, (Quote("Said", "`" * 4000 + "@"), "_" * 3000, Fact("Score", "97%")))
    )

    assert shown.text.endswith("_…\nScore: 97%")
    assert "`…\n" in shown.text
    assert post(adapter, club, say(*["line"] * 2000)).text.endswith("line\n…")


def test_a_file_too_large_to_upload_is_named_instead(adapter, club):
    shown = post(adapter, club, View(files=(File("big.png", bytes(11 * 2**20), True), File("a.csv", b"a"))))

    assert list(shown.files) == ["a.csv"]
    assert "big.png is left out" in shown.text


def test_redrawing_takes_away_old_pictures_and_buttons(adapter, club):
    buttons = tuple(Button(f"Case {number}", 1, f"case {number % 9}") for number in range(10))
    shown = post(adapter, club, View("Open", buttons=buttons, files=(File("blur.png", b"pixels", True),)))
    assert (len(shown.buttons), shown.files) == (9, {"blur.png": b"pixels"})

    adapter.edit(club.general.id, shown.id, View("Settled"))

    assert (shown.text, shown.buttons, shown.files) == ("Settled", {}, {})


def test_a_post_tried_twice_appears_once(adapter, club):
    ids = {
        adapter.post(club.general.id, say("A card"), "a nonce longer than Discord allows") for _ in range(2)
    }

    assert ids == {shown.id for shown in club.general.shown}
    assert len(ids) == 1


def test_a_deleted_card_and_a_deleted_channel_are_told_apart(adapter, club):
    shown = post(adapter, club, say("A card"))
    del club.general.posts[shown.id]
    with pytest.raises(GoneError):
        adapter.edit(club.general.id, shown.id, say("Again"))

    club.general.delete()
    with pytest.raises(RefusedError, match="run /setup"):
        post(adapter, club, say("Another"))


def test_a_picture_from_an_age_restricted_channel_is_shown_only_in_another(adapter, club):
    view = View("Case", files=(File("blur.png", b"pixels", inline=True, adult=True),))
    shown = post(adapter, club, view)
    assert shown.files == {}
    assert "age-restricted" in shown.text

    club.general.restrict_to_adults()
    in_thread = adapter.notes.submitted(club.owner.say("hello", place=club.thread("Art", club.owner)))

    assert in_thread.channel.adult
    assert post(adapter, club, view).files == {"blur.png": b"pixels"}
