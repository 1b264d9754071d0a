import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.weeks import Past
from upstander.config.settings import Settings
from upstander.storage.database import Database


@pytest.fixture
def report(tmp_path):
    def run(*arguments):
        command = [Path(sys.executable).with_name("upstander"), "report", *arguments]
        environment = {"UPSTANDER_HOME": str(tmp_path), "PYTHONUTF8": "1", "COLUMNS": "200"}
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment)

    return run


def test_each_community_gets_its_own_report(report, tmp_path):
    with closing(Database.open(Settings(home=tmp_path))) as database, database.writing() as store:
        Past(store, "Guild \x1b[2J", time.time()).chat(0, 1234)
        Past(store, "../Club", time.time())
        Past(store, "Moderators", time.time())
        store.communities.retire("discord", "Moderators", time.time())

    done = report("--out", "all")
    assert (done.returncode, "\x1b" in done.stdout, "Messages: 1,234" in done.stdout) == (0, False, True)
    written = sorted((file.parent.name, file.suffix) for file in tmp_path.glob("all/*/*"))
    assert written == [("community-1", ".html"), ("community-1", ".png"), ("community-2", ".html")]

    assert "1,234" not in report("--out", "one", "--community", "../club").stdout
    (page,) = (tmp_path / "one").iterdir()
    assert "../Club" in page.read_text()


def test_with_no_community_it_points_to_scan(report):
    done = report()
    assert (done.returncode, done.stderr.count("\n"), "upstander scan" in done.stderr) == (1, 1, True)
