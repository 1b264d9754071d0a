"""What `upstander init` and `upstander doctor` ask of Telegram. Neither takes any of the bot's updates."""

import time
from collections.abc import Sequence

from upstander.bot.platforms import Diagnosis
from upstander.bot.platforms.telegram import api, rights
from upstander.bot.platforms.telegram.api import Access, Client
from upstander.bot.platforms.telegram.errors import translated
from upstander.config.settings import Settings
from upstander.domain.message import Chat
from upstander.errors import UpstanderError

RECENT_SECONDS = 3600


async def invite_link(settings: Settings) -> str:
    async with api.connected(Access.of(settings)) as client:
        await api.sign_in(client)
        return f"{client.link}?startgroup=true&admin=delete_messages+restrict_members"


async def diagnose(settings: Settings, chats: Sequence[Chat]) -> list[Diagnosis]:
    try:
        async with api.connected(Access.of(settings)) as client:
            await api.sign_in(client)
            found = [Diagnosis("Telegram token", True, f"It belongs to @{client.username}.")]
            if not client.can_join_groups:
                detail = "The bot cannot be added to groups. Send /setjoingroups to @BotFather and enable it."
                found.append(Diagnosis("Telegram groups", False, detail))
            found.append(await _delivery(client, settings))
            return found + [await _group(client, chat) for chat in chats]
    except UpstanderError as error:
        return [Diagnosis("Telegram token", False, str(error))]


async def _delivery(client: Client, settings: Settings) -> Diagnosis:
    with translated():
        hook = await client.get_webhook_info()
    failed = hook.last_error_date and hook.last_error_date.timestamp() > time.time() - RECENT_SECONDS
    healthy, detail = True, "Telegram sends them to the webhook."
    if not settings.telegram_webhook_url:
        healthy, detail = not hook.url, "The bot polls for them."
        if hook.url:
            detail = (
                "They go to a webhook, which `upstander run` will remove. "
                "If another program uses it, give Upstander a bot of its own from @BotFather."
            )
    elif hook.url != settings.telegram_webhook_url:
        detail = "The webhook is registered when the bot starts."
    elif failed and hook.pending_update_count:
        healthy = False
        detail = (
            f'{hook.pending_update_count} are waiting, and Telegram says "{hook.last_error_message}". '
            f"Check that the bot runs, and that your proxy leads to {settings.telegram_webhook_listen}."
        )
    return Diagnosis("Telegram updates", healthy, detail)


async def _group(client: Client, chat: Chat) -> Diagnosis:
    try:
        with translated():
            problems = await rights.problems(client, chat)
    except UpstanderError as error:
        problems = [str(error)]
    detail = " ".join(problems) or "The bot has the admin rights that it needs."
    return Diagnosis(f"Telegram group {chat}", not problems, detail)
