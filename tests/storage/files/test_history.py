import json
import os
import shutil
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from upstander.storage.files.examples import read_examples
from upstander.storage.files.history import HistoryEntry, read_history
from upstander.storage.files.text_file import UnreadableFileError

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


def texts(path):
    return [(entry.id, entry.text) for entry in read_history(path)]


def test_a_telegram_export_gives_what_members_wrote(telegram):
    entries = {entry.id: entry for entry in read_history(telegram)}
    assert list(entries) == [2, 3, 4, 5, 6, 7, 8]
    assert entries[3] == HistoryEntry(
        id=3,
        text="Pawn you play badly",
        author_id="11",
        author_name="Rook",
        channel_id="1500000001",
        channel_name="Chess club",
        sent_at=at(9, 2),
        reply_to=2,
        mentions=(entries[2].author_id,),
    )
    assert (entries[4].forwarded, entries[4].images) == (True, (telegram / "photos/photo_1.jpg",))
    assert (entries[5].author_name, entries[5].images, entries[5].missing_images) == ("", (), 1)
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
    assert [(e.text, e.channel_id, e.channel_name) for e in entries] == [
        ("a", "1", "Club"),
        ("b", "2", ""),
        ("c", "4", "Old"),
    ]


def test_a_telegram_message_made_of_blocks_gives_their_words(save):
    bold = {"type": "concat", "text": [{"type": "plain", "text": "go "}, {"type": "bold", "text": "away"}]}
    blocks = [
        {"type": "paragraph", "text": bold},
        {"type": "footer", "text": {"type": "plain", "text": "now"}},
    ]
    path = save("result.json", json.dumps(chat({"rich_message": {"rtl": False, "blocks": blocks}})))
    assert texts(path) == [(1, "go away\nnow")]


def test_a_discord_export_gives_what_members_wrote(discord):
    greeting, reply, forward, by_bot = read_history(discord / "general.json")
    assert greeting.text == "good morning"
    assert reply == HistoryEntry(
        id="1003",
        text="@Pawn you play badly",
        images=(discord / "general.json_Files/board-1A2B.png",),
        missing_images=1,
        author_id="11",
        author_name="Rook",
        channel_id="901",
        channel_name="general",
        sent_at=at(9, 2),
        reply_to=greeting.id,
        mentions=(greeting.author_id,),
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
        author_id="11",
        author_name="rook",
        channel_id="general",
        channel_name="general",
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


def test_json_lines_keep_their_ids_and_their_empty_texts(save):
    image = save("cat.png")
    path = save(
        "chat.jsonl",
        '{"id": 0, "text": "a", "split": "test"}\n\n{"id": "07", "text": ""}\n{"text": null}\n'
        '{"image": "cat.png"}\n{"text": "b", "image": "https://example.org/cat.png", "user": {"id": 1}}\n',
    )
    assert list(read_history(path)) == [
        HistoryEntry(0, "a", split="test"),
        HistoryEntry("07", ""),
        HistoryEntry(3, ""),
        HistoryEntry(4, "", images=(image,)),
        HistoryEntry(5, "b", missing_images=1),
    ]


def test_a_text_file_is_a_message_a_line(save):
    path = save("chat.txt", '\ufeffmessage, please\r\n\r\n"quoted\r\n{"text": 1}')
    assert texts(path) == [(1, "message, please"), (2, '"quoted'), (3, '{"text": 1}')]


def test_in_a_table_of_one_column_a_comma_is_part_of_the_text(save):
    assert texts(save("chat.csv", 'Text\nwell, no\n\n""\n"a\nb"\n')) == [
        (1, "well, no"),
        (2, ""),
        (3, "a\nb"),
    ]


def test_a_pipe_is_read_like_a_file():
    reading, writing = os.pipe()
    os.write(writing, b'{"text": "a"}\n')
    os.close(writing)
    assert [entry.text for entry in read_history(Path(f"/dev/fd/{reading}"), lambda *_: None)] == ["a"]
    os.close(reading)


@pytest.mark.parametrize(
    "written",
    ["2026-03-01T09:02:00Z", "2026-03-01 14:32+0530", "2026/03/01 09:02", "1772355720", "1772355720000"],
)
def test_times_that_can_mean_one_thing_are_read(save, written):
    (entry,) = read_history(save("chat.csv", f"text,Date\na,{written}\n"))
    assert entry.sent_at == at(9, 2)


def test_a_time_in_doubt_is_not_guessed(save, caplog):
    entries = read_history(save("chat.csv", "text,date\na,01/02/2026\nb,02/02/2026\n"))
    assert [entry.sent_at for entry in entries] == [None, None]
    (warning,) = caplog.messages
    assert "chat.csv, line 2: the time is not clear" in warning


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
        texts(save(name, content))


@pytest.mark.parametrize("name", ["result.json", "chat.jsonl", "chat.csv"])
def test_a_long_history_takes_little_memory_and_reports_progress(save, name):
    rows = [{"text": "word " * 200}] * 4000
    content = {
        "result.json": json.dumps(chat(*rows)),
        "chat.jsonl": "\n".join(map(json.dumps, rows)),
        "chat.csv": "\n".join(["text", *(row["text"] for row in rows)]),
    }[name]
    path, progress = save(name, content), []
    tracemalloc.start()
    count = sum(1 for _ in read_history(path, lambda *report: progress.append(report)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == len(rows)
    assert peak < len(content) / 4
    assert progress == sorted(progress)
    assert progress[0][0] < len(content) / 10
    assert progress[-1] == (len(content), len(content))


@seeded
@given(messages=st.lists(st.lists(st.text())), indent=st.sampled_from([None, 1]), escaped=st.booleans())
def test_any_pieces_of_telegram_text_are_joined_as_they_were(save, messages, indent, escaped):
    export = chat(*({"text": [{"type": "bold", "text": p} for p in pieces]} for pieces in messages), id=1)
    path = save("result.json", json.dumps(export, indent=indent, ensure_ascii=escaped))
    assert [entry.text for entry in read_history(path)] == ["".join(pieces) for pieces in messages]


@settings(seeded, max_examples=300)
@given(
    sample=st.sampled_from(sorted(SAMPLES.glob("*/*"))),
    name=st.sampled_from(["a.json", "a.csv", "a.jsonl", "a.txt"]),
    start=st.integers(0, 2500),
    length=st.integers(0, 30),
    damage=st.binary(max_size=4)
    | st.sampled_from([b'"', b"null", b"[]", b"\r", b"\\ud83d", b"1e999", b"9" * 30]),
)
def test_a_damaged_file_is_read_or_refused_by_name(save, sample, name, start, length, damage):
    content = sample.read_bytes()
    path = save(name, content[:start] + damage + content[start + length :])
    for read in (read_history, read_examples):
        try:
            assert all(isinstance(found.text.encode(), bytes) for found in read(path))
        except UnreadableFileError as error:
            assert str(error).startswith(str(path))
