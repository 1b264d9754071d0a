import json
import os
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from upstander.files.examples import read_examples
from upstander.files.exports import HistoryEntry, read_history
from upstander.files.text import UnreadableFileError

SAMPLES = Path(__file__).parent / "samples"
seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def texts(path):
    return [(entry.id, entry.text) for entry in read_history(path)]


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


@pytest.mark.parametrize(
    ("name", "content", "left_out"),
    [
        ("a.csv", "```csv\nid,text\n1,total\n2,b\n```\n", None),
        ("a.jsonl", '```json\n{"text": "total"}\n{"text": "b"}\n```', None),
        ("a.txt", "```\ntotal\nb\n```\n", None),
        ("a.csv", "id,text,likes\n1,total,3\n2,b,4\nTotal,,7\n", "line 4"),
        ("a.csv", "text;label\ntotal;1\nb;1\nTOTAL;2\n", "line 4"),
        ("a.csv", "id,text,age\n-,,(days)\n1,total,3\n2,b,4\n", "line 2"),
    ],
)
def test_a_fence_a_total_or_a_row_of_units_is_no_message(save, caplog, name, content, left_out):
    assert [entry.text for entry in read_history(save(name, content))] == ["total", "b"]
    assert [left_out in warning for warning in caplog.messages] == ([True] if left_out else [])


def test_a_message_that_looks_like_a_fence_a_total_or_a_unit_is_kept(save):
    path = save("a.csv", 'text,likes\n-,-\n```,1\n"```\ncode\n```",2\nTotal,3\n')
    assert [text for _, text in texts(path)] == ["-", "```", "```\ncode\n```", "Total"]


def test_a_pipe_is_read_like_a_file():
    reading, writing = os.pipe()
    os.write(writing, b'{"text": "a"}\n')
    os.close(writing)
    assert [entry.text for entry in read_history(Path(f"/dev/fd/{reading}"), lambda *_: None)] == ["a"]
    os.close(reading)


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-01T09:02:00Z", "2026-03-01 14:32+0530", "2026/03/01 09:02", "2026-03-01 9:02"),
        *("1772355720", "1772355720000", "46082.3763888889", "01.03.2026 09:02:00", "1 Mar 2026 09:02"),
        *("01-Mar-26 09:02 AM", '"March 1, 2026, 9:02 am"', "2026-03-01,09:02"),
    ],
)
def test_times_that_can_mean_one_thing_are_read(save, written):
    (entry,) = read_history(save("chat.csv", f"text,Date,Time\na,{written}\n"))
    assert entry.sent_at == datetime(2026, 3, 1, 9, 2, tzinfo=UTC)


@pytest.mark.parametrize(("later", "day"), [("13/02/2026", (2, 1)), ("2/13/26", (1, 2))])
def test_one_date_settles_the_order_for_its_whole_file(save, later, day):
    first, last = read_history(save("chat.csv", f"text,date\na,01/02/2026\nb,{later}\n"))
    assert first.sent_at == datetime(2026, *day, tzinfo=UTC)
    assert last.sent_at == datetime(2026, 2, 13, tzinfo=UTC)


def test_a_time_in_doubt_is_not_guessed(save, caplog):
    entries = read_history(save("chat.csv", "text,date\na,01/02/2026\nb,03/02/2026\n"))
    assert [entry.sent_at for entry in entries] == [None, None]
    (warning,) = caplog.messages
    assert "chat.csv, line 2: the time is not clear" in warning


@pytest.mark.parametrize("name", ["result.json", "chat.jsonl", "chat.csv"])
def test_a_long_history_takes_little_memory_and_reports_progress(save, name):
    rows = [{"text": "word " * 200}] * 4000
    content = {
        "result.json": json.dumps({"messages": [{"id": 1, "type": "message"} | row for row in rows]}),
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
