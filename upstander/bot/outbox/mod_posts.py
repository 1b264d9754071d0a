"""Actions that post in the mod channel, the private place where a community's moderators get their cards."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from upstander.bot.cards import lists
from upstander.bot.cards.card import draw_card
from upstander.bot.cards.details import CaseDetails
from upstander.bot.cases import notify
from upstander.bot.context import CommunityTx
from upstander.bot.outbox.context import ActionContext, NotNeededError, NotYetError
from upstander.bot.pipeline.scoring import Explain
from upstander.bot.platforms.base import GoneError, RefusedError, TryLaterError
from upstander.domain.case import Case, CaseKind, Evidence, EvidenceContent, Purpose, Severity
from upstander.domain.message import Member, Message, Role
from upstander.domain.views.view import View

CONTEXT_MESSAGES = 3


async def card(ctx: ActionContext) -> None:
    """Edits the case's card, or posts one where it has none or must be noticed again."""
    details, explain = await ctx.read(partial(_load_case, ctx))
    case, mod_channel = details.case, ctx.community.mod_channel
    if case.card_message and not (case.is_open and (case.ping or case.card_channel != mod_channel)):
        with suppress(GoneError):
            return await _edit(ctx, details, explain)
    in_incident = case.parent_id and case.kind is not CaseKind.APPEAL
    if not mod_channel or not (case.is_open or details.failed) or in_incident:
        raise NotNeededError

    await ctx.platform.check_mod_channel(ctx.chat, mod_channel)
    # That check can reveal that the mod channel has moved, and a card must be noted where it really is.
    if not await ctx.read(lambda tx: tx.store.communities.with_mod_channel(ctx.chat.platform, mod_channel)):
        raise NotYetError
    view = await draw_card(await _with_context(ctx, details), ctx.platform, explain)
    if case.ping and (case.urgent or details.reports) and (on_call := ctx.community.policy.on_call):
        view = replace(view, ping=(Role if on_call.is_role else Member)(on_call.id, on_call.name))
    await _blank(ctx, case, "This case has a newer card.")
    posted = await ctx.platform.post(mod_channel, view, f"card:{case.id}:{mod_channel}:{case.card_message}")

    def remember(tx: CommunityTx) -> None:
        latest = ctx.case(tx)
        ping = latest.ping and not case.ping
        tx.store.cases.save(replace(latest, card_channel=mod_channel, card_message=posted, ping=ping))
        if case.severity is not Severity.LESSER:
            notify.bring_forward(tx)

    return await ctx.write(remember)


async def blank(ctx: ActionContext) -> None:
    why = "The bot was restored from a backup that is older than this case. Use /flag if it still matters."
    with suppress(GoneError):
        await ctx.platform.edit(ctx.action.channel, ctx.action.message, View("This case is gone", (why,)))


async def digest(ctx: ActionContext) -> None:
    await _post(ctx, await ctx.read(lists.digest))


async def announce(ctx: ActionContext) -> None:
    await _post(ctx, await ctx.read(lambda tx: tx.store.outbox.announcement(ctx.action)))


async def _post(ctx: ActionContext, view: View | None) -> None:
    channel = ctx.action.channel or ctx.community.mod_channel
    if view is None or not channel:
        raise NotNeededError
    if not ctx.action.channel:
        await ctx.platform.check_mod_channel(ctx.chat, channel)
    await ctx.platform.post(channel, view, f"action:{ctx.action.id}:{ctx.action.created_at}")


async def _edit(ctx: ActionContext, details: CaseDetails, explain: Explain) -> None:
    case = details.case
    try:
        await ctx.platform.check_mod_channel(ctx.chat, case.card_channel)
    except RefusedError:
        await _blank(ctx, case, f"This place is no longer private. See /case {case.id}.")
        if case.card_channel == ctx.community.mod_channel:
            raise
        raise NotNeededError from None
    view = await draw_card(details, ctx.platform, explain)
    await ctx.platform.edit(case.card_channel, case.card_message, view)


async def _blank(ctx: ActionContext, case: Case, why: str) -> None:
    """Empties a card that will not be kept up to date, since erasure could not reach it."""
    if case.card_message:
        with suppress(RefusedError):
            await ctx.platform.edit(case.card_channel, case.card_message, View(f"Case {case.id}", (why,)))


def _load_case(ctx: ActionContext, tx: CommunityTx) -> tuple[CaseDetails, Explain]:
    return CaseDetails.for_card(tx, ctx.case(tx)), ctx.services.scorer.explainer(tx.store, tx.community)


async def _with_context(ctx: ActionContext, details: CaseDetails) -> CaseDetails:
    """Fetches the messages just before, if the case has none. They are kept, and erased, as evidence."""
    case, accusing = details.case, details.items(Purpose.ACCUSING)
    wanted = case.kind in (CaseKind.MESSAGE, CaseKind.REPORT, CaseKind.CONCERN) and not case.card_message
    before: list[Message] = []
    if wanted and accusing and accusing[0].statement and not details.items(Purpose.CONTEXT):
        with suppress(RefusedError, TryLaterError):
            first = accusing[0]
            before = await ctx.platform.before(ctx.chat, first.channel, first.message, CONTEXT_MESSAGES)

    def keep(tx: CommunityTx) -> CaseDetails:
        for order, message in enumerate(before):
            statement = EvidenceContent(message.author.name, message.parts).unquoted()
            at = case.opened_at + order / 1000
            item = Evidence(Purpose.CONTEXT, message.author, at, statement, message.channel.id)
            tx.store.evidence.add(case, item)
        return CaseDetails.for_card(tx, ctx.case(tx))

    return await ctx.write(keep) if before else details
