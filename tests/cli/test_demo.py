import re
import subprocess
import sys
from pathlib import Path

import pytest

from upstander.cli.demo.story import BANTER, NEW_SWEARING, SLANG


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def output(folder):
    """The operator's own settings are all wrong here, and the demo must not look at them."""
    environment = {
        "UPSTANDER_HOME": str(folder / "home"),
        "UPSTANDER_DATABASE_URL": f"sqlite:///{folder / 'theirs.db'}",
        "UPSTANDER_MODEL": "no-such-model",
        "TMPDIR": str(folder),
        "PYTHONUTF8": "1",
        "COLUMNS": "200",
    }
    command = [Path(sys.executable).with_name("upstander"), "demo", "--out", "report"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=environment, timeout=900)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def decisions(output, words):
    return re.findall(rf"^\d\.\d\d (\w+) .*{words}", output, re.MULTILINE)


def test_the_story_goes_as_its_headings_say(output):
    assert re.findall(r"^\d\.\d\d (\w+)", output, re.MULTILINE)[:3] == ["allow"] * 3
    assert decisions(output, "w0rthless") in (["review"], ["remove"])
    assert re.search(r"Done: removed the message.*\n.*Decided: abusive, by Nadia", output)
    assert [decision == "allow" for decision in decisions(output, BANTER)] == [False, True]
    assert re.search("Read in the picture.*LOSER", output)
    assert "lena_m got 3 hostile messages" in output
    assert re.search(r"Case \d+: pile-on", output)
    assert "timed out 3 members for 1 hour" in output


def test_it_ends_with_a_retraining_that_changes_a_verdict_and_its_report(output, folder):
    assert "Version 1 is live" in output
    assert decisions(output, f"the {SLANG} again") == ["allow", "review"]
    assert decisions(output, f"{SLANG} even mean") == ["allow"]
    assert "Swearing counts more here" in output
    assert decisions(output, NEW_SWEARING) == ["allow", "review"]
    assert decisions(output, "broke too") == ["allow"]
    assert "Learnt here: the base model alone gives" in output
    assert "Bot overturned: 1 of" in output
    (page,) = folder.glob("report/*.html")
    assert "Version 1 was promoted" in page.read_text()


def test_it_leaves_nothing_but_the_report(output, folder):
    """ONNX Runtime's telemetry, if it were on, would leave a file here too."""
    assert [path.name for path in folder.iterdir()] == ["report"]
