import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from upstander.cli.check.display import show
from upstander.cli.check.judging import Checked, judge
from upstander.config.thresholds import Decision
from upstander.domain.verdict import CATEGORIES, Verdict

INSULT = "you are a stupid worthless idiot"


@pytest.fixture
def check(tmp_path):
    def run(*arguments, stdin=b"", **variables):
        command = [Path(sys.executable).with_name("upstander"), "check", *arguments]
        environment = {"UPSTANDER_HOME": str(tmp_path), "PYTHONUTF8": "1", "COLUMNS": "200", **variables}
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, env=environment)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


def test_an_insult_is_flagged_with_the_words_that_drove_it(check, classifier, tmp_path):
    status, output, errors = check(*INSULT.split(), "\x1b[2J[/red]")
    assert (status, errors) == (0, "")
    assert output.split()[1] in ("review:", "remove:")
    assert classifier.explain(INSULT)[0] in output.partition("Weighed most")[2]
    assert "\x1b" not in output
    assert list(tmp_path.iterdir()) == []


def test_json_from_standard_input_is_the_verdict_that_python_gives(check, classifier):
    _, output, _ = check("--json", "-", stdin="\ufeffsee you at the café\r\n".encode())
    (verdict,) = classifier.classify(["see you at the café"])
    line = json.loads(output)
    assert (line["id"], line["decision"], line["score"]) == (1, "allow", pytest.approx(verdict.score))
    assert tuple(line["categories"]) == CATEGORIES


@pytest.mark.parametrize(("concern", "pointed_out"), [(0.9, True), (0.1, False)])
def test_a_writer_at_risk_is_pointed_out(capsys, concern, pointed_out):
    show(Checked(Verdict(0.1, {}, concern=concern), [], None, Decision.ALLOW))
    assert ("at risk" in capsys.readouterr().out) is pointed_out


def test_a_friendly_caption_does_not_hide_the_words_in_a_picture(check, tmp_path):
    picture = Image.new("RGB", (800, 160), "white")
    ImageDraw.Draw(picture).text((20, 50), INSULT, "black", font_size=44)
    picture.save(tmp_path / "meme.png")
    _, output, _ = check("have a nice day", "--image", "meme.png")
    assert output.split()[1] in ("review:", "remove:")
    assert "worthless" in output.partition("Read in it")[2]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ((), b"", "nothing to check"),
        (("-",), b"\xff\xd8", "not UTF-8"),
        (("-",), b"a" * 200_000, "upstander scan"),
        (("--image", "gone.png"), b"", "gone.png: No such file"),
        (("--image", "/dev/stdin"), b"no picture", "/dev/stdin: "),
    ],
    ids=["nothing", "not text", "too long", "missing image", "not an image"],
)
def test_bad_input_gets_one_line_that_names_the_cause(check, arguments, stdin, message):
    status, output, errors = check(*arguments, stdin=stdin)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_the_operators_own_model_is_the_one_asked_for(check):
    status, _, errors = check("hello", UPSTANDER_MODEL="no-such-model")
    assert status == 1
    assert "no-such-model" in errors


def test_words_of_despair_are_a_concern_and_no_offence_as_in_the_bot(tmp_path, monkeypatch):
    monkeypatch.setenv("UPSTANDER_HOME", str(tmp_path))
    checked = judge("i am a worthless stupid idiot and i want to kill myself", None, None)
    assert (checked.verdict.concern > 0.5, checked.decision) == (True, Decision.ALLOW)
