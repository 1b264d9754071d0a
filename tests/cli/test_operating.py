"""`upstander backup`, `restore` and `member`."""

import json
from contextlib import closing

import pytest

from tests.fakes.bot_process import BotProcess
from tests.storage.records import AUTHOR, CHAT, ELSEWHERE, SECRET, TARGET, WORDS, evidence_from, fill
from upstander.config.settings import Settings
from upstander.domain.message import Part, Source
from upstander.storage.database import Database


@pytest.fixture
def cli(tmp_path):
    with closing(Database.open(Settings(home=tmp_path))) as database:
        opened = fill(database)
        fill(database, ELSEWHERE)
        with database.writing() as store:
            store.evidence.add(
                opened, evidence_from(2, TARGET, parts=(Part(Source.OWN, "words of another"),))
            )
    return BotProcess(tmp_path).cli


def records(cli):
    return [json.loads(line) for line in cli("member", "record", AUTHOR.id, "--json").stdout.splitlines()]


def test_a_members_record_holds_their_words_and_nobody_elses(cli):
    shown = cli("member", "record", AUTHOR.id, "--community", CHAT.name).stdout
    assert f"evidence: you utter {SECRET} \\x00" in shown
    assert "a strike until" in shown
    assert "words of another" not in shown
    assert ELSEWHERE.name not in shown
    assert [one["words"][0]["text"] for one in records(cli)] == [WORDS, WORDS]


def test_forgetting_asks_first_and_outlasts_a_restore(cli, tmp_path):
    assert str(tmp_path / "secret.key") in cli("backup").stdout
    (backup,) = (tmp_path / "backups").iterdir()
    assert cli("member", "forget", AUTHOR.id, typed="n\n").returncode == 1
    said = cli("member", "forget", AUTHOR.id, "--community", CHAT.id, "--yes").stdout
    assert "Pieces erased: 1." in said and "once they are decided: 1." in said
    assert "repeated: 1." in cli("restore", backup).stdout
    assert [len(one["words"]) for one in records(cli)] == [1, 3]


def test_a_channels_negative_id_is_no_option_and_a_blank_community_is_not_all_of_them(cli):
    assert "Nothing is stored about -100123" in cli("member", "record", "-100123").stderr
    assert "No community is named ''" in cli("member", "forget", AUTHOR.id, "--yes", "--community", "").stderr


def test_a_scan_reads_standard_input_and_warns_beside_its_output(cli):
    result = cli("scan", "-", "--json", typed="id,text,likes\n7,hello,2\nTotal,,2\n")
    assert json.loads(result.stdout)["id"] == "7"
    assert "line 3: this row holds totals" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["member", "forget", "Sam"], "numeric id"),
        (["backup"], "There is no database"),
        (["restore", "x"], "No such file"),
    ],
)
def test_a_mistake_is_explained(tmp_path, arguments, said):
    result = BotProcess(tmp_path).cli(*arguments)
    assert result.returncode == 1
    assert said in result.stderr
    assert not (tmp_path / "upstander.db").exists()
