import subprocess
import sys

from upstander.files.examples import read_examples


def prepare(clones, out):
    command = [sys.executable, "-m", "tools.prepare_data", clones, out, "gametox"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_clone_becomes_a_file_that_training_reads(tmp_path):
    assert "git clone https://github.com/shucoll/GameTox" in prepare(tmp_path, tmp_path / "out").stderr

    (clone := tmp_path / "shucoll/GameTox").mkdir(parents=True)
    (clone / "gametox.csv").write_text(
        "message,label\n@sam you toad,1\ngg,0\ngg,0\ntied,0\ntied,1\nunrated,\n"
    )
    for step in ("init", "add .", "-c user.name=A -c user.email=a@example.org commit -m rows"):
        subprocess.run(["git", *step.split()], cwd=clone, check=True, capture_output=True)

    assert prepare(tmp_path, tmp_path / "out").stdout == "gametox 2\n"
    rows = [(row.text, row.abusive, row.extra["group"]) for row in read_examples(tmp_path / "out")]
    assert rows == [("@user you toad", True, "insult"), ("gg", False, "none")]
