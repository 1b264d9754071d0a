"""`labels`, `retrain`, `models` and `check --community`, as an operator uses them."""

import csv
import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tests.admin.learning_fixture import uses_of
from tests.fakes.bot_process import BotProcess
from tests.pictures import encoded, photo
from upstander.cli import app
from upstander.config.settings import Settings
from upstander.domain.message import Chat
from upstander.errors import UpstanderError
from upstander.storage.database import Database

TAUNT = "here comes the snorvel again"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UPSTANDER_HOME", str(tmp_path))

    def invoke(*arguments):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return " ".join(result.stdout.split())

    return invoke


@pytest.fixture
def sheet(tmp_path):
    def write(rows, name="labels.csv", columns=("text", "label")):
        with (tmp_path / name).open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file).writerows([columns, *rows])
        return name

    return write


def verdict(run, *arguments, community="club"):
    return json.loads(run("check", "--json", "--community", community, *arguments))


def test_import_retrain_roll_back_and_retract(run, sheet, tmp_path):
    file = sheet([(text, "yes") for text in uses_of("snorvel")])
    assert "Made the local community club. Added 10 labels" in run(
        "labels", "import", file, "--community", "club"
    )
    assert "Added 0 labels" in run("labels", "import", file, "--community", "CLUB")
    assert verdict(run, TAUNT)["decision"] == "allow"
    assert verdict(run, "BYE bye snorvel")["decision"] != "allow"

    # It lowers its own priority, so it gets a process of its own.
    assert "Version 1 is live" in BotProcess(tmp_path).cli("retrain").stdout
    assert verdict(run, TAUNT)["decision"] == "review"
    assert verdict(run, TAUNT)["words"][0] == "snorvel"
    assert "Version 1 (live)" in run("models")

    assert "now uses the base model alone" in run("models", "rollback")
    assert verdict(run, TAUNT)["decision"] == "allow"
    with pytest.raises(UpstanderError, match=r"Version 7 does not exist\. Choose from: 1, 0"):
        run("models", "rollback", "7")
    assert "now uses version 1" in run("models", "--community", "club", "rollback", "1")

    retracted = run("labels", "retract", file)
    assert "Retracted 10 labels" in retracted
    assert "The base model is now in use alone" in retracted
    assert "Version 1 (withdrawn)" in run("models")
    assert verdict(run, TAUNT)["score"] == json.loads(run("check", "--json", TAUNT))["score"]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (("hm", "perhaps", ""), "not clear"),
        (("", "1", "labels.csv"), "labels.csv"),
        (("x" * 100_001, "1", ""), "row 2"),
    ],
)
def test_one_bad_row_imports_nothing(run, sheet, row, fault):
    file = sheet([("fine", "0", ""), row], columns=("text", "label", "image"))
    with pytest.raises(UpstanderError, match=fault):
        run("labels", "import", file, "--community", "club")
    with pytest.raises(UpstanderError, match="no community yet"):
        run("labels", "export")


def test_a_moderators_group_is_no_second_community_to_choose_from(run, sheet, tmp_path):
    with closing(Database.open(Settings(home=tmp_path))) as database, database.writing() as store:
        store.communities.get_or_create(Chat("-1", "Moderators", "telegram"))
        store.communities.get_or_create(Chat("-2", "Club", "telegram"))
        store.communities.retire("telegram", "-1", 1)
    assert "Added 1 label to Club" in run("labels", "import", sheet([("fine", 0)]))


def test_evaluate_never_writes_over_the_labels_that_it_reads(run, sheet, tmp_path):
    with pytest.raises(UpstanderError, match="already reads or writes"):
        run("evaluate", sheet([("fine", 0)]), "--out", "labels.csv")
    assert "fine" in (tmp_path / "labels.csv").read_text("utf-8")


def test_an_export_comes_back_as_it_went_in_with_the_latest_label(run, sheet):
    texts = ['=HYPERLINK("x")', "two\nlines, 🙃", "nice one"]
    run("labels", "import", sheet([(text, 0) for text in texts]), "--community", "club")
    assert "Overruling an earlier label: 1" in run("labels", "import", sheet([("Nice one", 1)]))
    assert "Wrote 3 labels" in run("labels", "export", "out.csv")
    run("labels", "import", "out.csv", "--community", "copy")

    with pytest.raises(UpstanderError, match="Say which community"):
        run("labels", "export")
    printed = CliRunner().invoke(app, ["labels", "export", "--community", "copy"]).stdout.splitlines()
    rows = [(row["text"], row["label"]) for row in map(json.loads, printed)]
    assert rows == [(texts[0], 0), (texts[1], 0), ("Nice one", 1)]


def test_a_marked_up_scan_is_imported_without_its_blank_rows(run, sheet, tmp_path):
    chat = sheet(
        [("you stupid worthless idiot", "Sam"), ("shut up you ugly loser", "Kim")], columns=("text", "author")
    )
    run("scan", chat, "--csv", "scan.csv")
    with (tmp_path / "scan.csv").open(encoding="utf-8-sig") as file:
        first, second = csv.DictReader(file)
    sheet([{**first, "label": "ok"}.values(), second.values()], "scan.csv", list(first))

    assert "1 harmless. Skipped for a blank label: 1" in run("labels", "import", "scan.csv")
    assert verdict(run, first["text"], community="local")["decision"] == "allow"
    assert BotProcess(tmp_path).sql("SELECT author FROM labels") not in ([("Sam",)], [("Kim",)], [("",)])


def test_an_import_of_scores_only_keeps_no_words(run, sheet, tmp_path):
    file = sheet([("you stupid worthless idiot", 1), ("see you at eight", 0)])
    assert "None of their words is kept" in run("labels", "import", file, "--scores-only")
    assert "Added 0 labels" in run("labels", "import", file, "--scores-only")
    stored = BotProcess(tmp_path).sql("SELECT sealed, scores FROM labels")
    assert [sealed for sealed, _ in stored] == [None, None]
    assert all(round(score, 2) == score for _, scores in stored for score in json.loads(scores).values())
    assert run("labels", "export") == ""
    assert "Retracted 2 labels" in run("labels", "retract", file)


def test_an_imported_picture_is_known_again(run, sheet, tmp_path):
    (tmp_path / "mocking.png").write_bytes(encoded(photo(1)))
    (tmp_path / "repost.jpg").write_bytes(encoded(photo(1).resize((400, 300)), "JPEG"))
    file = sheet([("look at this", "mocking.png", 1)], columns=("text", "image", "label"))
    assert "Added 1 label " in run("labels", "import", file, "--community", "club")
    assert verdict(run, "--image", "repost.jpg")["decision"] != "allow"
    assert verdict(run, "look at this")["decision"] == "allow"
