"""How long the weekly report takes for a community with ten million stored verdicts."""

import argparse
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.results import record, table
from upstander.admin.report import weekly_view
from upstander.config.settings import Settings
from upstander.config.units import DAY
from upstander.domain.case import Parties
from upstander.domain.message import Channel, Chat, Member
from upstander.storage.database import Database

DAYS, CHANNELS, MESSAGES_PER_CASE = 30, 200, 30
_ROWS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :rows) "
_AT = f":now - (:rows - i) * {DAYS * DAY}.0 / :rows"
_VERDICTS = f"""{_ROWS}
    INSERT INTO verdicts (community_id, channel, message, digest, at, author, target, album,
        score, category, decision, model_version, scores, unread, hurried)
    SELECT :id, i % {CHANNELS}, 100000000 + i, '', {_AT}, i % 5000, '', '',
        iif(i % 10, 0.01, 0.1 + i % 89 / 100.0), '', 'allow', '', '{{}}', 0, 0 FROM n"""
_CASES = f"""{_ROWS}
    INSERT INTO cases (community_id, kind, key, state, member, target,
        moderator, channel, sealed, score, category, opened_at,
        decided_at, automatic, attention, ping, card_desk, card_message)
    SELECT :id, 'message', i, iif(i % 9, iif(i % 4, 'upheld', 'overturned'), 'open'), i % 5000, '',
        '7', i % {CHANNELS}, :parties, 0.8, iif(i % 7, 'insult', 'hate'), {_AT},
        {_AT} + i % 3600, 0, 'card', 0, '', '' FROM n"""


def fill(database: Database, community_id: int, verdicts: int, now: float) -> None:
    """Stores a month of a very large community."""
    with database.writing() as store:
        day = Counter(messages=verdicts // DAYS // CHANNELS, negative=20, neutral=50, positive=30)
        channels = [Channel(str(number), f"channel-{number}") for number in range(CHANNELS)]
        dates = [datetime.now(UTC).date() - timedelta(ago) for ago in range(DAYS)]
        store.totals.add({(community_id, date, channel): day for date in dates for channel in channels})
    parties = database.cipher.encrypt(Parties(Member("1", "A member"), Channel("0", "channel-0")))
    with database.engine.begin() as connection:
        for statement, rows in ((_VERDICTS, verdicts), (_CASES, verdicts // MESSAGES_PER_CASE)):
            connection.exec_driver_sql(
                statement, {"rows": rows, "now": now, "id": community_id, "parties": parties}
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=10_000_000)
    verdicts, now = parser.parse_args().verdicts, time.time()
    rows = []
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None)
        with closing(Database.open(settings)) as database:
            with database.writing() as store:
                community = store.communities.get_or_create(Chat("1", "Large", "discord"))
            assert community
            fill(database, community.id, verdicts, now)
            with database.reading() as store:
                for name, build in {
                    "/stats, the figures": lambda: store.weeks.latest(
                        community, now, so_far=True, brief=True
                    ),
                    "The whole report": lambda: weekly_view(store, community, settings, now),
                }.items():
                    began, began_cpu = time.perf_counter(), time.process_time()
                    build()
                    seconds, cpu = time.perf_counter() - began, time.process_time() - began_cpu
                    rows.append([name, f"{seconds:.2f}", f"{cpu:.2f}"])
    record(
        "The weekly report",
        f"One community with {verdicts:,} verdicts, {verdicts // MESSAGES_PER_CASE:,} cases and {CHANNELS} "
        "channels, in SQLite.",
        table(["Building", "Clock, s", "CPU, s"], rows),
    )


if __name__ == "__main__":
    main()
