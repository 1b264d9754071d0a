import csv
import gzip
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from upstander.domain.label import Example
from upstander.files.examples import read_examples, read_marked_up
from upstander.files.text import MAX_RECORD, UnreadableFileError

seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)

CLEAN = [("you fool, go", True), ("café?", False)]


def pairs(path):
    return [(example.text, example.abusive) for example in read_examples(path, require_labels=True)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,label\n"you fool, go",1\ncafé?,0'),
        ("A.CSV.gz", '\ufefftext,label\r\n"you fool, go",1\r\ncafé?,0\r\n'),
        ("a.csv", 'text,label\r"you fool, go",1\rcafé?,0\r'),
        ("a.csv", "sep=;\n Text ;LABEL\nyou fool, go;WAHR\ncafé?;FALSCH\n"),
        (
            "a.csv",
            'Labels for March,\nComment,checked\n\n,\ntext,label\n\n"you fool, go",yes\n,\ncafé?,No.\n \n',
        ),
        ("a.csv", 'label, text\nabusive, "you fool, go"\nnot abusive, café?\n'),
        ("a.csv", ',Message,Abusive?,\n0,"you fool, go",1.0,a note\n1,café?,0.0\n'),
        ("a.csv", 'text,label\n"you fool, go",TRUE,\ntext,label\ncafé?, ok ,\n'),
        ("a.csv", '```\ntext,label\n,-\n"you fool, go",1E+00\ncafé?,0E+00\n```\n'),
        ("a.tsv", "text\tlabel\nyou fool, go\t1\ncafé?\t0\n"),
        ("a.txt", 'text\tlabel\n"you fool, go"\t1\ncafé?\t0\n'),
        ("a.jsonl.gz", '{"Text": "you fool, go", "label": true}\r\n\n\ufeff{"text": "café?", "LABEL": "no"}'),
        ("a.json", '{"text": "you fool, go", "label": 1}\n{\n"text": "café?",\n"label": 0\n}'),
        ("a.json", '\ufeff[{"text": "you fool, go", "label": 1}, {"text": "café?", "label": 0.0}]'),
        ("no-ending", '{"text": "you fool, go", "label": 1}\n{"text": "caf\\u00e9?", "label": 0}\n'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(save, name, content):
    assert pairs(save(name, content)) == CLEAN


def test_a_quote_in_a_tab_separated_text_can_be_the_texts_own(save):
    assert pairs(save("a.tsv", 'text\tlabel\n"great" move\t1\nok\t0\n')) == [
        ('"great" move', True),
        ("ok", False),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,label\n"two\nlines",1\nfine,maybe\n', "line 4: the label 'maybe' is not clear"),
        *(
            ("a.csv", f"text,label\nx,{label}", "not clear")
            for label in ("-1", "0.1", "2", "yes?", "-", "1/0")
        ),
        ("a.csv", "text,label\nfine,\n", "line 2: the label is blank"),
        ("a.csv", "text,class\nfine,1\n", "no 'label' column"),
        ("a.csv", "title\ntext,label\nyou fool, go,1\n", "line 3: this row has 3 cells under 2 headings"),
        ("a.csv", 'text,label\n"open,1\nfine,0\n', "line 2: a quoted cell does not end"),
        ("a.csv", "\nyou fool,1\nfine,0\n", "line 2: no header"),
        ("a.csv", "", "no header"),
        ("a.csv", "text,label,Label\nx,1,0\n", "line 1: both 'label' and 'Label' could be the label"),
        ("a.csv", "message,comment,label\nx,y,0\n", "line 1: both 'message' and 'comment' could be the text"),
        ("a.csv", b"text,label\n" + b"fine,0\n" * 30_000 + b"caf\xe9,0\n", "line 30002: this is not UTF-8"),
        ("a.csv", "text,label\n".encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.csv", "image,label\ngone.png,1\n", "line 2: there is no image 'gone.png'"),
        ("a.jsonl", '{"text": "a", "label": 1}\n{"text": "b", \n', "line 2: this is not JSON"),
        ("a.jsonl", '\n"just text"\n', "line 2: 'just text' is not an object"),
        ("a.jsonl", '{"words": "a", "label": 1}', "line 1: this has neither 'text' nor 'image'"),
        ("a.jsonl", '{"text": ["a"], "label": 1}', "line 1: the text is ['a']"),
        ("a.jsonl", '{"text": "a", "label": "\\u001b[2J"}', "'\\x1b[2J' is not clear"),
        ("a.jsonl", '{"text": ' + "[" * 100_000, "line 1: this JSON is nested too deeply"),
        ("a.json", "[" * 100_000, "line 1: this JSON is nested too deeply"),
        (
            "a.json",
            '[\n{"text": "a", "label": 1},\n{"text": "b" "label": 1}\n]',
            "line 3: the JSON is broken",
        ),
        ("a.jsonl.gz", "x" * (MAX_RECORD + 1), "line 1: this runs past the limit"),
        ("a.json.gz", '[{"text": "' + "xx" * MAX_RECORD, "line 1: this runs past the limit"),
        ("a.xlsx", b"PK", "CSV UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_in_doubt_is_refused_with_file_line_and_cause(save, name, content, message):
    path = save(name, content)
    with pytest.raises(UnreadableFileError) as caught:
        pairs(path)
    assert str(caught.value).startswith(str(path))
    assert message in str(caught.value)


def test_a_missing_or_damaged_file_is_named(tmp_path):
    with pytest.raises(UnreadableFileError, match=r"gone\.csv: No such file"):
        pairs(tmp_path / "gone.csv")
    with pytest.raises(UnreadableFileError, match="holds no CSV"):
        pairs(tmp_path)
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(b"text,label\nfine,0\n")[:-9])
    with pytest.raises(UnreadableFileError, match="not a whole gzip file"):
        pairs(tmp_path / "cut.csv.gz")


def test_a_folder_gives_each_table_in_it_and_nothing_else(save, tmp_path):
    save("b.jsonl.gz", '{"text": "nice", "sentiment": "positive", "split": "dev", "lang": "en"}')
    save("a.csv", 'text,label,split,categories,score,group\nfool,1, Test.,"insult, threat","0,5",\n')
    for other in ("README.md", "notes.txt", ".hidden.csv", "~$a.csv", "images/labels.jsonl"):
        save(other, "not data")
    assert list(read_examples(tmp_path)) == [
        Example(
            "fool", True, source="a", split="test", extra={"categories": ["insult", "threat"], "score": 0.5}
        ),
        Example("nice", None, source="b", split="dev", lang="en", extra={"sentiment": "positive"}),
    ]


def test_images_are_found_from_the_file_that_labels_them(save, tmp_path):
    image = save("memes/new/1.png")
    save("memes/labels.jsonl", json.dumps({"image": "new\\1.png", "label": 1}))
    assert list(read_examples(tmp_path / "memes")) == [Example("", True, image, source="memes")]


def test_half_an_emoji_or_a_bare_number_is_still_text(save):
    path = save("a.jsonl", '{"text": "hm \\ud83d", "label": 0}\n{"text": 404, "label": 0}')
    assert pairs(path) == [("hm ?", False), ("404", False)]


def test_a_marked_up_sheet_gives_its_labelled_rows_and_counts_the_rest(save):
    sheet = read_marked_up(
        save("scan.csv", "id,text,decision,label\n1,a,allow,\n2,b,review,no\n3,,allow, \n")
    )
    assert [(example.text, example.abusive) for example in sheet.examples] == [("b", False)]
    assert sheet.unlabelled == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,verdict\na,1\n", "no 'label' column"),
        ("text,label\na,1\n,1\n", "line 3: this has a label but no"),
    ],
)
def test_a_sheet_with_nothing_to_learn_from_is_refused(save, content, message):
    with pytest.raises(UnreadableFileError, match=message):
        read_marked_up(save("scan.csv", content))


@seeded
@given(
    rows=st.lists(st.tuples(st.text(st.characters(codec="utf-8", exclude_characters="'")), st.booleans())),
    delimiter=st.sampled_from(",;\t"),
    spelling=st.sampled_from([("0", "1"), ("no", "yes"), ("FALSE", "TRUE"), ("ok", "Abusive")]),
    above=st.sampled_from(["", "\ufeff", "My labels\r\n\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_texts_survive_any_way_of_saving_a_sheet(save, rows, delimiter, spelling, above, quoting):
    sheet = io.StringIO(newline="")
    writer = csv.writer(sheet, delimiter=delimiter, quoting=quoting)
    writer.writerows([("Text", "Label "), *((text, spelling[abusive]) for text, abusive in rows)])
    assert pairs(save("a.csv", above + sheet.getvalue())) == rows
