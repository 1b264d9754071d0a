import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from upstander.domain.message import Channel, Member, Sender
from upstander.files.exports import HistoryEntry, read_history
from upstander.files.text import UnreadableFileError

SAMPLES = Path(__file__).parent / "samples"
seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def telegram(tmp_path, save):
    shutil.copy(SAMPLES / "telegram/result.json", tmp_path)
    save("photos/photo_1.jpg")
    save("stickers/AnimatedSticker.tgs_thumb.jpg")
    return tmp_path


@pytest.fixture
def discord(tmp_path, save):
    shutil.copytree(SAMPLES / "discord", tmp_path, dirs_exist_ok=True)
    save("general.json_Files/board-1A2B.png")
    return tmp_path


def at(hour, minute):
    return datetime(2026, 3, 1, hour, minute, tzinfo=UTC)


def chat(*messages, **about):
    return {**about, "messages": [{"id": n, "type": "message", **more} for n, more in enumerate(messages, 1)]}


def test_a_telegram_export_gives_what_members_wrote(telegram):
    entries = {entry.id: entry for entry in read_history(telegram)}
    assert list(entries) == [2, 3, 4, 5, 6, 7, 8]
    assert entries[3] == HistoryEntry(
        id=3,
        text="Pawn you play badly",
        author=Member("11", "Rook"),
        channel=Channel("-1001500000001", "Chess club"),
        chat_id="-1001500000001",
        sent_at=at(9, 2),
        reply_to=2,
        mentions=(entries[2].author,),
    )
    assert (entries[4].forwarded, entries[4].images) == (True, (telegram / "photos/photo_1.jpg",))
    assert (entries[5].author.name, entries[5].images, entries[5].missing_images) == ("", (), 1)
    assert entries[6].images == (telegram / "stickers/AnimatedSticker.tgs_thumb.jpg",)
    assert entries[7].text == "Who is worst?\nPawn\nalso Pawn"
    assert (entries[8].reply_to, entries[8].missing_images, entries[8].sent_at) == (None, 0, at(10, 7))


def test_a_whole_telegram_account_gives_every_chat(save):
    account = {
        "about": "Here is the data you requested.",
        "contacts": {"list": [{"first_name": "Rook"}]},
        "chats": {"list": [chat({"text": "a"}, name="Club", id=1), chat({"text": "b"}, id=2)]},
        "left_chats": {"list": [chat(name="Empty", id=3), chat({"text": "c"}, name="Old", id=4)]},
    }
    entries = read_history(save("result.json.gz", json.dumps(account)))
    assert [(e.text, e.channel.id, e.channel.name) for e in entries] == [
        ("a", "1", "Club"),
        ("b", "2", ""),
        ("c", "4", "Old"),
    ]


def test_a_telegram_message_made_of_blocks_gives_their_words(save):
    bold = {"type": "concat", "text": [{"type": "plain", "text": "go "}, {"type": "bold", "text": "away"}]}
    blocks = [
        {"type": "paragraph", "text": bold},
        {"type": "photo", "photo": "a.jpg", "caption": {"text": {"type": "plain", "text": "now"}}},
    ]
    path = save("result.json", json.dumps(chat({"rich_message": {"rtl": False, "blocks": blocks}})))
    photo, (entry,) = save("a.jpg"), read_history(path)
    assert (entry.text, entry.images) == ("go away\nnow", (photo,))


def test_what_telegram_desktop_writes_that_a_strict_parser_refuses(save):
    export = r"""{"type": "private_group", "id": 7, "messages": [
     {"id": 1, "type": "service", "action": "topic_edit", "new_icon_emoji_id": 18446744073709551615},
     {"id": 2, "type": "message", "text": "a\x0Cb \\x0C \\\x1B"}
    ]}"""
    (entry,) = read_history(save("result.json", export))
    assert (entry.text, entry.chat_id) == ("a\x0cb \\x0C \\\x1b", "-7")


def test_telegram_topics_senders_and_usernames_are_as_the_bot_knows_them(save):
    mentions = [{"type": "mention", "text": name} for name in ("@Pawn_2", "@some_bot")]
    export = chat(
        {"type": "service", "action": "topic_created", "title": "Openings"},
        {"from_id": "channel5", "reply_to_message_id": 1},
        {"from_id": "channel6", "reply_to_message_id": 2, "text": mentions},
        {"from_id": "channel8", "forwarded_from": "News", "saved_from": "News"},
        name="Club",
        type="public_supergroup",
        id=5,
    )
    admin, channel, news = read_history(save("result.json", json.dumps(export)))
    topic = Channel("-1000000000005/1", "Openings", "-1000000000005")
    assert (admin.channel, channel.channel, news.channel.name) == (topic, topic, "Club")
    assert (admin.reply_to, channel.reply_to, channel.mentions) == (None, 2, (Member("@pawn_2", "@Pawn_2"),))
    assert channel.author == Member("-1000000000006", kind=Sender.CHANNEL)
    assert admin.author.kind is news.author.kind is Sender.COMMUNITY

    (post,) = read_history(
        save("a.json", json.dumps(chat({"from_id": "channel5"}, type="public_channel", id=5)))
    )
    assert post.author.kind is Sender.CHANNEL


def test_a_discord_thread_knows_its_channel_and_a_bot_is_told_from_a_webhook(save):
    authors = [{"id": "1", "isBot": True, "discriminator": number} for number in ("0452", "0000")]
    export = {
        "channel": {"id": "3", "type": "GuildPublicThread", "categoryId": "2", "name": "Endgames"},
        "messages": [{"id": "4", "type": "Default", "content": "", "author": author} for author in authors],
    }
    bot, webhook = read_history(save("a.json", json.dumps(export)))
    assert (bot.author.kind, webhook.author.kind) == (Sender.COMMUNITY, Sender.WEBHOOK)
    assert bot.channel == Channel("3", "Endgames", "2")


def test_the_parts_of_a_discord_csv_are_one_channel_whatever_the_server_is_called(save, tmp_path):
    for name in ("[901]", "[901] [part 2]", "[901] (after 2026-01-01)"):
        save(f"~Club~ - Text - general {name}.csv", (SAMPLES / "discord/general.csv").read_bytes())
    assert [entry.channel for entry in read_history(tmp_path)] == [Channel("901", "general")] * 9


def test_a_discord_export_gives_what_members_wrote(discord):
    greeting, reply, forward, by_bot = read_history(discord / "general.json")
    assert greeting.text == "good morning"
    assert reply == HistoryEntry(
        id="1003",
        text="@Pawn you play badly",
        images=(discord / "general.json_Files/board-1A2B.png",),
        missing_images=1,
        author=Member("11", "Rook"),
        channel=Channel("901", "general"),
        chat_id="900",
        sent_at=at(9, 2),
        reply_to=greeting.id,
        mentions=(greeting.author,),
    )
    assert (forward.text, forward.forwarded, forward.reply_to) == ("leave the club", True, None)
    assert by_bot.text == "Result\nRook won\nMoves\n12"


def test_a_discord_export_as_csv(discord):
    greeting, insult, empty = read_history(discord / "general.csv")
    assert (greeting.text, empty.text) == ("good morning, all", "")
    assert insult == HistoryEntry(
        id=2,
        text='you play\n"badly"',
        images=(discord / "general.json_Files/board-1A2B.png",),
        missing_images=1,
        author=Member("11", "rook"),
        channel=Channel("general", "general"),
        sent_at=at(9, 2),
    )


def test_no_path_in_an_export_leads_out_of_its_folder(save, tmp_path):
    private = save("private.jpg")
    ways_out = [
        str(private),
        "../private.jpg",
        "..\\private.jpg",
        "link.jpg",
        "C:\\a.jpg",
        "a\0.jpg",
        "a" * 5000,
    ]
    path = save("export/result.json", json.dumps(chat(*({"photo": way} for way in ways_out))))
    (tmp_path / "export/link.jpg").symlink_to(private)
    assert [(entry.images, entry.missing_images) for entry in read_history(path)] == [((), 1)] * len(ways_out)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("messages.html", "<html>", "choosing the JSON format"),
        ("result.json", "", "broken or cut short"),
        ("package.json", '{"name": "something else"}', "holds no chat"),
        (
            "result.json",
            '{"messages": [\n{"id": 1, "type": "message", "text": 5}]}',
            "line 2: this message's text",
        ),
        (
            "result.json",
            '{"messages": [\n{"id": 1, "type": "message"},\n{"id": 2, "ty',
            "line 3: the JSON is broken",
        ),
    ],
)
def test_what_is_no_export_is_refused(save, name, content, message):
    with pytest.raises(UnreadableFileError, match=message):
        list(read_history(save(name, content)))


@seeded
@given(messages=st.lists(st.lists(st.text())), indent=st.sampled_from([None, 1]), escaped=st.booleans())
def test_any_pieces_of_telegram_text_are_joined_as_they_were(save, messages, indent, escaped):
    export = chat(*({"text": [{"type": "bold", "text": p} for p in pieces]} for pieces in messages), id=1)
    path = save("result.json", json.dumps(export, indent=indent, ensure_ascii=escaped))
    assert [entry.text for entry in read_history(path)] == ["".join(pieces) for pieces in messages]
