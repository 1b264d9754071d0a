import json
from pathlib import Path

from upstander.cli.scan.findings import Findings
from upstander.cli.scan.replay import replaying
from upstander.config.settings import Settings
from upstander.files.exports import read_history

INSULT, FRIENDLY = "you are a stupid worthless idiot", "see you all at the library tomorrow"
NOON, HOUR = 1_780_000_000, 3600


def history(rows):
    Path("chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Path("chat.jsonl")


def found_in(rows):
    return found_at(history(rows))


def found_at(path):
    findings = Findings("chat", None)
    with replaying(Settings(), None) as replay:
        for judged in replay.assess(read_history(path)):
            findings.add(judged)
        findings.close(replay.case_finder, lambda done, total: None)
    return findings
