"""How quickly the real bot answers commands, and reports, in a community with ten million verdicts."""

import argparse
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import results
from benchmarks.bot import traffic
from benchmarks.bot.report import fill
from tests.fakes.bot_process import BotProcess
from tests.fakes.traffic import Traffic
from upstander.config.settings import Settings
from upstander.domain.case import EvidenceContent
from upstander.domain.message import Part, Source
from upstander.storage.database import Database

TRIES = 3
# What goes with each case.
_BESIDE_CASES = (
    """INSERT INTO evidence (community_id, case_id, purpose, author, author_kind, channel, message, digest,
        at, sealed)
    SELECT community_id, id, 'exhibit', member, 'person', channel, key, '', opened_at, :statement
    FROM cases""",
    """INSERT INTO strikes (community_id, case_id, member, expires_at)
    SELECT community_id, id, member, opened_at + 30 * 86400 FROM cases WHERE state = 'upheld'""",
    """INSERT INTO outbox (community_id, case_id, deed, lane, member, member_kind, channel, message, until,
        outcome, problem, attempts, created_at, due_at)
    SELECT community_id, id, column1, column2, iif(column1 = 'card', '', member), 'person', channel, key, 0,
        'done', '', 1, opened_at, opened_at
    FROM cases, (VALUES ('remove', 'removals'), ('card', 'desk'))""",
)


def enlarge(bot, verdicts):
    ((community_id,),) = bot.sql("SELECT id FROM communities WHERE desk <> ''")
    with closing(Database.open(Settings(home=bot.home))) as database:
        fill(database, community_id, verdicts, time.time())
        statement = database.cipher.encrypt(
            EvidenceContent("A member", (Part(Source.OWN, "some unkind words"),))
        )
        with database.engine.begin() as connection:
            for rows in _BESIDE_CASES:
                connection.exec_driver_sql(rows, {"statement": statement})


def commands(senders):
    owner, member = senders.communities[0].owner, senders.members[0]
    return {
        "status": lambda: owner.command("status"),
        "queue": lambda: owner.command("queue"),
        "case": lambda: owner.command("case", case="9"),
        "history": lambda: owner.command("history", member=member),
        "check": lambda: owner.command("check", text="see you all tomorrow"),
        "warn": lambda: owner.command("warn", member=member, reason="Please stop"),
        "undo": lambda: owner.command("undo"),
        "label": lambda: owner.command("label"),
        "settings show": lambda: owner.command("settings show"),
        "settings thresholds": lambda: owner.command("settings thresholds", review=0.4, remove=0.9),
        "record": lambda: member.command("record"),
        "forget, confirmed": lambda: member.press(member.command("forget"), "Erase"),
        "stats": lambda: owner.command("stats"),
    }


def timed(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=10_000_000)
    verdicts = parser.parse_args().verdicts
    with (
        tempfile.TemporaryDirectory() as home,
        traffic.STAGES["discord"]() as fake,
        BotProcess(Path(home), fake) as bot,
    ):
        senders = Traffic(fake, communities=1)
        bot.stop()
        enlarge(bot, verdicts)
        size, ready = (bot.home / "upstander.db").stat().st_size / 1e9, timed(bot.start)
        # The first command waits for the bot to have heard of the server.
        senders.communities[0].owner.command("help")
        report = timed(lambda: bot.cli("report", "--out", "out").check_returncode())
        delays, rows = traffic.latency(senders, 10), []
        for name, command in commands(senders).items():
            seconds = [timed(command) for _ in range(TRIES)]
            rows.append([f"/{name}", *(f"{1000 * of(seconds):.0f}" for of in (statistics.median, max))])
    results.record(
        "A large database",
        f"One Discord server with {verdicts:,} verdicts and their cases, in {size:.1f} GB of SQLite.",
        f"The bot is ready in {ready:.1f} s, and `upstander report` takes {report:.1f} s. "
        f"Removals: {delays}.",
        results.table(["Command", "Median, ms", "At worst, ms"], rows),
    )


if __name__ == "__main__":
    main()
