import pytest

from upstander.bot.platforms.base import GoneError, RefusedError, TryLaterError
from upstander.domain.message import Attachment, Member
from upstander.domain.views.view import Button, Fact, File, Link, Quote, View, say

HOSTILE = "🙂 ``` @everyone <b>x</b> un_paired https://evil.com/a evil.com \u202e"
PREVIEW = File("preview.png", b"\x89PNG blurred", inline=True)


def posted(adapter, club, view):
    return adapter.post(club.id, view, "nonce"), club.general.shown[-1]


def test_members_words_stay_text_in_every_kind_of_block(adapter, club):
    blocks = (HOSTILE, Fact("Who", HOSTILE), Quote(HOSTILE, HOSTILE), Link(HOSTILE, "https://t.me/c/1/2"))
    _, shown = posted(adapter, club, View(HOSTILE, blocks))
    assert shown.text.count(HOSTILE.removesuffix("\u202e")) == 6
    assert (shown.pings, shown.links) == ([], ["https://t.me/c/1/2"])


def test_no_tap_sends_a_command_from_a_members_name_or_without_its_arguments(adapter, club):
    blocks = (Fact("Who", "/undo"), Quote("Reported by /undo", "/undo"), "First use /undo 12, and/or wait.")
    _, shown = posted(adapter, club, View("History of /rollback", blocks))
    assert shown.commands == []
    assert "First use /undo 12, and/or wait." in shown.text
    assert [each["length"] for each in shown.payload["entities"] if each["type"] == "code"] == [5, 8]


def test_only_the_one_on_call_is_pinged(adapter, club):
    _, shown = posted(adapter, club, View("Threat", ping=Member(club.owner.id, "@someone_else")))
    assert shown.pings == [club.owner.id]


@pytest.mark.parametrize("blocks", [(Quote("Said", "🙂" * 5000 + " @all"),), (Quote("Said", "@all"),) * 300])
def test_a_long_view_is_shortened_and_its_quotes_stay_inert(adapter, club, blocks):
    _, shown = posted(adapter, club, View("Case 1", (Fact("Who", "Bo"), *blocks)))
    assert "Who: Bo" in shown.text and "…" in shown.text
    assert shown.pings == []


def test_an_edit_redraws_and_may_change_nothing(adapter, club):
    message, shown = posted(adapter, club, say("Open", buttons=(Button("Abusive", 1, "abusive 1"),)))
    assert shown.buttons == {"Abusive": "up-1-abusive-1"}
    for _ in range(2):
        adapter.edit(club.id, message, say("Settled"))
    assert (shown.text, shown.buttons) == ("Settled", {})
    shown.remove()
    with pytest.raises(GoneError):
        adapter.edit(club.id, message, say("Undone"))


@pytest.mark.parametrize("days", [0, 3])
def test_a_picture_goes_when_the_view_loses_it_however_old_it_is(adapter, club, days):
    message, shown = posted(adapter, club, View("Case 1", files=(PREVIEW,)))
    adapter.edit(club.id, message, View("Case 1, settled", files=(PREVIEW,)))
    assert shown.files == {"preview.png": PREVIEW.data}
    shown.uploads[0].payload["date"] -= days * 86_400
    adapter.edit(club.id, message, View("Case 1, erased"))
    assert PREVIEW.data not in shown.files.values()


def test_a_picture_that_is_no_photo_goes_as_a_document_and_once(adapter, club):
    view = View("Original", files=(File("odd.avif", b"odd", inline=True),))
    before = adapter.fake.requests["sendDocument"]
    adapter.fake.fail("sendMessage", 502)
    with pytest.raises(TryLaterError):
        posted(adapter, club, view)
    assert posted(adapter, club, view)[1].files == {"odd.avif": b"odd"}
    assert adapter.fake.requests["sendDocument"] == before + 1


def test_a_limit_on_cards_holds_up_neither_deletions_nor_other_chats(fake, running):
    fake.posts_a_minute = 20
    with running(fake) as adapter:
        club, other = adapter.community(), adapter.community()
        for _ in range(20):
            posted(adapter, club, say("A card"))
        for _ in range(3):
            with pytest.raises(TryLaterError) as limited:
                posted(adapter, club, say("One too many"))
            assert limited.value.seconds > 0
        assert fake.requests["sendMessage"] == 21
        for post in [club.owner.say("abuse") for _ in range(30)]:
            adapter.remove(club.chat, club.id, [post.id], "")
            assert post.removed
        assert posted(adapter, other, say("A card"))[1].text == "A card"


def test_a_post_follows_a_migration_and_an_edit_cannot(adapter):
    club = adapter.community(basic=True)
    old, (message, _) = club.id, posted(adapter, club, say("Before"))
    club.upgrade(announced=False)
    adapter.post(old, say("After"), "nonce")
    with pytest.raises(GoneError):
        adapter.edit(old, message, say("Edited"))
    assert [shown.text for shown in club.general.shown] == ["Before", "After"]


def test_posting_where_the_bot_was_removed_says_so(adapter, club):
    club.kick_bot()
    with pytest.raises(RefusedError, match="not in that group"):
        posted(adapter, club, say("A card"))


@pytest.mark.parametrize("stated", [0, 1000])
def test_a_download_stops_at_the_limit_whatever_size_was_stated(adapter, stated):
    locator = adapter.fake.file(b"x" * 1000)["file_id"]
    assert len(adapter.download(Attachment("key", locator, stated), 1000)) == 1000
    with pytest.raises(RefusedError, match="larger than the limit"):
        adapter.download(Attachment("key", locator, stated), 999)


def test_only_the_file_host_is_read(adapter, tmp_path):
    (tmp_path / "local").write_bytes(b"on this disk")
    locator = adapter.fake.file(b"picture")["file_id"]
    for path in (str(tmp_path / "local"), f"{adapter.fake.server.url}/elsewhere", "../../elsewhere", ""):
        adapter.fake.file_paths[locator] = path
        with pytest.raises(RefusedError, match="not on Telegram's file host"):
            adapter.download(Attachment("key", locator), 1000)
