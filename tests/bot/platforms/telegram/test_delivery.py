"""How updates reach the real `upstander run`, when things go wrong."""

import signal
import sqlite3
from contextlib import closing

from tests.fakes.bot_process import BotProcess
from tests.fakes.platform import eventually
from tests.fakes.telegram.wire import RefusalError
from tests.stories.lines import HARMLESS


def judged(bot, post):
    return bot.sql("SELECT count(*) FROM verdicts WHERE message = ?", post.id)[0][0]


def test_no_message_is_lost_to_a_bad_update_a_rival_or_a_kill_before_it_is_stored(fake, tmp_path, way):
    with BotProcess(tmp_path, fake, **way) as bot:
        club = fake.community("Chess club")
        club.owner.post(club.general, {"text": 5}, checked=False)
        first = club.owner.say(HARMLESS)
        eventually(lambda: judged(bot, first) and not fake.feed.unconfirmed, "the first verdict")
        assert bot.log.count("unreadable") == 1
        if not way:
            rival = RefusalError(409, "terminated by other getUpdates request")
            eventually(lambda: fake.feed.interrupt(rival) or "Another program" in bot.log, "the warning")

        with closing(sqlite3.connect(tmp_path / "upstander.db", timeout=30)) as lock:
            lock.execute("BEGIN IMMEDIATE")
            second = club.owner.say(HARMLESS)
            eventually(lambda: fake.feed.handed_out == fake.feed.last_id, "the bot to get it")
            bot.stop(signal.SIGKILL)
        assert fake.feed.unconfirmed and not judged(bot, second)
        bot.start()
        eventually(lambda: judged(bot, second) and not fake.feed.unconfirmed, "the second verdict")
        assert judged(bot, first) == judged(bot, second) == 1
