import csv
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from upstander.config.atomic import UnwritableFileError
from upstander.domain.label import Example
from upstander.files.examples import read_examples, read_marked_up, write_examples
from upstander.files.writing import csv_writer

seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
awkward_texts = st.lists(st.text("'\"=+-@＝;,\t\r\n \0\ufeffa", max_size=8) | st.text())


@seeded
@given(texts=awkward_texts, name=st.sampled_from(["a.csv", "a.tsv", "a.csv.gz", "a.jsonl"]))
@example(texts=["'tis", "'=1", "''-_-", "a\0b", "a\r\nb\rc", " =1 ", "\t'", ";'=", "007"], name="a.csv")
def test_any_text_comes_back_unchanged(tmp_path, texts, name):
    assert write_examples(tmp_path / name, (Example(text, True) for text in texts)) == len(texts)
    assert [found.text for found in read_examples(tmp_path / name)] == texts


@seeded
@given(texts=awkward_texts, delimiter=st.sampled_from(",;\t"))
@example(texts=["=1+1", "a;=1+1", "a\n@SUM(1)", 'a;"=1', " -2+3", "\t=1"], delimiter=";")
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(tmp_path, texts, delimiter):
    with csv_writer(tmp_path / "a.csv", ["id", "text"]) as write:
        for text in texts:
            write({"id": 1, "text": text})
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))] == []


def test_a_sheet_opens_as_utf8_with_numbers_left_as_numbers(tmp_path):
    with csv_writer(tmp_path / "a.csv", ["id", "text", "label"]) as write:
        write({"id": -5, "text": "it's café"})
    assert (tmp_path / "a.csv").read_bytes() == '\ufeffid,text,label\r\n-5,"it\'s café",""\r\n'.encode()
    assert read_marked_up(tmp_path / "a.csv").unlabelled == 1


@pytest.mark.parametrize("name", ["out/mine.csv", "out/mine.jsonl"])
def test_everything_about_an_example_comes_back(save, tmp_path, name):
    extra = {"categories": ["insult", "threat"], "score": 0.5}
    examples = [
        Example("a", True, None, "mine", "test", "en", extra),
        Example("", False, save("x/1.png"), "mine"),
    ]
    write_examples(tmp_path / name, examples)
    text, picture = read_examples(tmp_path / name)
    assert [text, replace(picture, image=picture.image.resolve())] == examples


def test_a_failure_halfway_leaves_the_old_file(save, tmp_path):
    path = save("a.csv", "old")
    with pytest.raises(KeyboardInterrupt), csv_writer(path, ["text"]) as write:
        write({"text": "new"})
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_place_that_cannot_be_written_is_named(save, tmp_path):
    with pytest.raises(UnwritableFileError, match=r"Cannot write .*a\.csv"):
        write_examples(save("a-file") / "a.csv", [])
    with pytest.raises(UnwritableFileError, match=r"End its name in \.csv"):
        write_examples(tmp_path / "a.xlsx", [])
