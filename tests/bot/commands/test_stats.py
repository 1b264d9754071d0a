import asyncio
import time
from collections import Counter
from datetime import UTC, datetime

from upstander.app import serving
from upstander.bot.routing.definition import Invocation
from upstander.cli.demo.platform import DemoPlatform
from upstander.cli.demo.scene import CHAT, GENERAL, MOD_CHANNEL
from upstander.config.settings import Settings
from upstander.domain.message import Member
from upstander.domain.views.view import Fact
from upstander.storage.queries.jobs import JobKind

ADMIN = Member("1", "an admin")


def test_stats_answers_at_once_and_orders_the_report_only_when_it_has_somewhere_to_go(tmp_path):
    async def story(bot):
        async def reply_to(line):
            invocation = Invocation(str(time.time_ns()), "demo", ADMIN, line, chat=CHAT, channel=MOD_CHANNEL)
            return (await bot.events.invoke(invocation)).view

        def chat(store):
            today = datetime.now(UTC).date()
            store.totals.add(
                {(store.communities.get_or_create(CHAT).id, today, GENERAL): Counter(messages=1234)}
            )

        def waiting(store):
            return store.jobs.next_due(time.time())

        records = bot.services.db
        await records.write(chat)
        view = await reply_to("stats")
        assert (view.blocks[0], "/setup" in view.blocks[-1]) == (Fact("Messages", "1,234"), True)
        assert await records.read(waiting) is None

        await reply_to("setup")
        assert "in a moment" in (await reply_to("stats")).blocks[-1]
        assert (await records.read(waiting)).kind is JobKind.REPORT

    async def run():
        settings = Settings(home=tmp_path, monitor_listen="off")
        async with serving(settings, [DemoPlatform([ADMIN])], judging=False) as bot:
            await story(bot)

    asyncio.run(run())
