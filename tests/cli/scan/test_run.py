import csv
import json
import os
import pty
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.browser import DESKTOP, MARKUP, PHONE
from tests.cli.scan.histories import FRIENDLY, HOUR, INSULT, NOON, found_in, history
from upstander.admin.learning.examples import as_labels
from upstander.classifiers.text.classifier import MAX_CHARACTERS
from upstander.cli.scan.run import run_scan
from upstander.config.settings import Settings
from upstander.config.thresholds import PRESETS
from upstander.domain.message import Chat
from upstander.errors import UpstanderError
from upstander.files.examples import read_marked_up
from upstander.storage.database import Database


@pytest.fixture
def scan(capsys):
    def run(rows, **options):
        defaults = {"as_json": True, "page": None, "sheet": None, "community": None, "split": None}
        run_scan(history(rows), **defaults | options)
        output, errors = capsys.readouterr()
        return [json.loads(line) for line in output.splitlines()] if options.get(
            "as_json", True
        ) else output, errors

    return run


def test_json_is_the_classifiers_verdict_in_input_order_and_nothing_is_kept(scan, classifier, home):
    rows = [{"id": 7, "text": INSULT}, {"id": 7, "text": INSULT}, {"id": "a", "text": ""}, {"text": FRIENDLY}]
    lines, errors = scan(rows)
    assert ([line["id"] for line in lines], errors) == ([7, 7, "a", 4], "")
    for line, verdict in zip(lines, classifier.classify([row["text"] for row in rows]), strict=True):
        assert (line["score"], line["decision"]) == (pytest.approx(verdict.score), verdict.decision)
        assert line["categories"] == pytest.approx(verdict.categories)
    assert not home.exists()


def test_a_row_past_the_classifiers_limit_is_read_to_its_end(scan):
    lines, _ = scan([{"text": " " * MAX_CHARACTERS + INSULT}, {"text": FRIENDLY}])
    assert [line["decision"] == "allow" for line in lines] == [False, True]


def test_pictures_are_judged_or_reported_and_the_sheet_imports(scan):
    picture = Image.new("RGB", (800, 160), "white")
    ImageDraw.Draw(picture).text((20, 50), INSULT, "black", font_size=44)
    picture.save("meme.png")
    Path("broken.png").write_text("no picture")
    rows = [
        {"text": "=1+1", "image": "meme.png"},
        {"text": INSULT, "image": "gone.png"},
        {"image": "broken.png"},
    ]
    sheet = Path("out/sheet.csv")
    lines, errors = scan(rows, sheet=sheet)
    assert [(line["decision"] != "allow", "unread" in line) for line in lines] == [
        (True, False),
        (True, True),
        (False, True),
    ]
    assert "1 picture could not be judged, starting with message 2. The picture is not on disk" in errors
    assert "starting with message 3" in errors

    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *cells = csv.reader(file)
    assert cells[1][1] == "'=1+1"
    with sheet.open("w", newline="") as file:
        marked = [[label, *row[1:]] for label, row in zip(("yes", "no", ""), cells, strict=True)]
        csv.writer(file, delimiter=";").writerows([header, *marked])
    meme, formula = read_marked_up(sheet).examples
    assert (meme.image.resolve(), meme.abusive) == (Path("meme.png").resolve(), True)
    assert (formula.text, formula.abusive) == ("=1+1", False)
    with pytest.raises(UpstanderError, match="holds labels"):
        scan(rows, sheet=sheet)


def test_an_imported_row_keeps_its_writers_id_in_a_form_that_no_spreadsheet_rounds(scan, classifier):
    member, sheet = "1234567890123456789", Path("sheet.csv")
    scan([{"text": INSULT, "author": "jax", "author_id": member}], sheet=sheet)
    header, row = sheet.read_text("utf-8").splitlines()
    assert f'"#{member}"' in row
    sheet.write_text(f"{header}\nyes{row[2:]}\n", "utf-8")
    (label,) = as_labels(read_marked_up(sheet).examples, classifier, None, NOON)
    assert label.author == member


def test_each_preset_counts_what_its_thresholds_would_flag(classifier):
    texts = [
        INSULT,
        INSULT,
        FRIENDLY,
        "shut up",
        "noob",
        "you suck at this",
        "go away",
        "what a clown",
        "trash",
    ]
    findings = found_in({"text": text, "sent_at": NOON + n * 3 * HOUR} for n, text in enumerate(texts))
    scores = [verdict.score for verdict in classifier.classify(texts)]
    for (name, flagged, daily, removed), preset in zip(findings.preset_rows, PRESETS.values(), strict=True):
        assert int(flagged) == sum(score >= preset.review for score in scores) == float(daily) * 2, name
        assert int(removed) == sum(score >= preset.remove for score in scores), name
    assert (findings.worst[0].text, findings.worst[0].copies) == (INSULT, 2)


def test_a_community_judges_by_its_own_policy_and_is_left_as_it_was(scan, home):
    with closing(Database.open(Settings(home=home))) as database, database.writing() as store:
        guild = store.communities.get_or_create(Chat("1", "Guild", "discord"))
        store.communities.set_policy(guild.id, guild.policy.changed(blocked_words=("library",)))
    before = (home / "upstander.db").read_bytes()
    assert scan([{"text": FRIENDLY}], community="guild")[0][0]["decision"] == "remove"
    assert scan([{"text": FRIENDLY}])[0][0]["decision"] == "allow"
    assert (home / "upstander.db").read_bytes() == before


def test_members_text_stays_text_in_the_terminal_and_on_the_page(scan, browser):
    nasty = f"{INSULT} \x1b[2J[/red] {MARKUP} {'w' * 200}"
    rows = [{"id": 0, "author": MARKUP, "channel": MARKUP, "text": FRIENDLY}, {"text": FRIENDLY}]
    rows += [{"author": f"{INSULT}. {INSULT} {MARKUP}", "text": FRIENDLY}]
    rows += [
        {"author": f"<script>{n}", "channel": MARKUP, "reply_to": 0, "text": f"{INSULT}. {nasty}"}
        for n in "abc"
    ]
    output, _ = scan(rows, as_json=False, page=Path("scan.html"))
    assert ("\x1b" in output, "[/red]" in output, "3 members piled on" in output) == (False, True, True)
    assert "Abusive names: 1" in output
    for width in (PHONE, DESKTOP):
        with browser.showing(Path("scan.html").resolve(), width) as page:
            for place in ("#worst", "#incidents", "#names", "#channels"):
                assert MARKUP in page.inner_text(place)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"page": Path("chat.jsonl")}, "already reads or writes"),
        ({"sheet": Path("sheet.xlsx")}, ".csv or .tsv"),
        ({"page": Path("chat.jsonl/page.html")}, "Cannot write"),
        ({"community": "nowhere"}, "No community is named"),
        ({"split": "test"}, "split column"),
    ],
)
def test_a_wrong_option_names_its_cause(scan, options, message):
    with pytest.raises(UpstanderError, match=message):
        scan([{"text": FRIENDLY}], **options)


def test_a_broken_file_leaves_no_half_written_output(scan):
    with pytest.raises(UpstanderError, match="line 2"):
        scan([{"text": FRIENDLY}, "no object"], sheet=Path("sheet.csv"), page=Path("scan.html"))
    assert [path.name for path in Path().iterdir()] == ["chat.jsonl"]


def test_the_progress_bar_goes_to_the_terminal_and_never_into_piped_output():
    file = history([{"text": INSULT, "split": "test"}, {"text": FRIENDLY, "split": "train"}])
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("upstander"), "scan", file, "--json", "--split", "test"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        assert json.loads(process.stdout.read())["id"] == 1
    assert b"Scanning" in shown
