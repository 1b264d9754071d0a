"""Deeds that post at the desk, the private place where a community's moderators get their cards."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from upstander.bot.cards import lists
from upstander.bot.cards.card import draw_card
from upstander.bot.cards.details import Dossier
from upstander.bot.context import Work
from upstander.bot.outbox.context import Errand, NotNeededError, NotYetError
from upstander.bot.pipeline.scoring import Explain
from upstander.bot.platforms.base import GoneError, RefusedError, TryLaterError
from upstander.domain.case import Case, CaseKind, Evidence, Purpose, Statement
from upstander.domain.message import Member, Message, Role
from upstander.domain.views.view import View

CONTEXT_MESSAGES = 3


async def card(errand: Errand) -> None:
    """Edit the case's card, or post one where it has none or must be noticed again."""
    dossier, explain = await errand.read(partial(_papers, errand))
    case, desk = dossier.case, errand.community.desk
    if case.card_message and not (case.is_open and (case.ping or case.card_desk != desk)):
        with suppress(GoneError):
            return await _edit(errand, dossier, explain)
    in_incident = case.parent_id and case.kind is not CaseKind.APPEAL
    if not desk or not (case.is_open or dossier.failed) or in_incident:
        raise NotNeededError

    await errand.platform.check_desk(errand.chat, desk)
    # That check is how a move of the desk can come to light, and a card must be noted where it really is.
    if not await errand.read(lambda work: work.store.communities.with_desk(errand.chat.platform, desk)):
        raise NotYetError
    view = await draw_card(await _with_context(errand, dossier), errand.platform, explain)
    if case.ping and case.urgent and (on_call := errand.community.policy.on_call):
        view = replace(view, ping=(Role if on_call.is_role else Member)(on_call.id, on_call.name))
    await _blank(errand, case, "This case has a newer card.")
    posted = await errand.platform.post(desk, view, f"card:{case.id}:{desk}:{case.card_message}")

    def remember(work: Work) -> None:
        latest = errand.case(work)
        ping = latest.ping and not case.ping
        work.store.cases.save(replace(latest, card_desk=desk, card_message=posted, ping=ping))

    return await errand.write(remember)


async def digest(errand: Errand) -> None:
    await _post(errand, await errand.read(lists.digest))


async def announce(errand: Errand) -> None:
    await _post(errand, await errand.read(lambda work: work.store.outbox.announcement(errand.action)))


async def _post(errand: Errand, view: View | None) -> None:
    channel = errand.action.channel or errand.community.desk
    if view is None or not channel:
        raise NotNeededError
    if not errand.action.channel:
        await errand.platform.check_desk(errand.chat, channel)
    await errand.platform.post(channel, view, f"action:{errand.action.id}:{errand.action.created_at}")


async def _edit(errand: Errand, dossier: Dossier, explain: Explain) -> None:
    case = dossier.case
    try:
        await errand.platform.check_desk(errand.chat, case.card_desk)
    except RefusedError:
        await _blank(errand, case, f"This place is no longer private. See /case {case.id}.")
        if case.card_desk == errand.community.desk:
            raise
        raise NotNeededError from None
    view = await draw_card(dossier, errand.platform, explain)
    await errand.platform.edit(case.card_desk, case.card_message, view)


async def _blank(errand: Errand, case: Case, why: str) -> None:
    """A card that will not be kept up to date must hold nothing that erasure would have to reach."""
    if case.card_message:
        with suppress(RefusedError):
            await errand.platform.edit(case.card_desk, case.card_message, View(f"Case {case.id}", (why,)))


def _papers(errand: Errand, work: Work) -> tuple[Dossier, Explain]:
    return Dossier.of(work, errand.case(work)), errand.services.judge.explainer(work.store, work.community)


async def _with_context(errand: Errand, dossier: Dossier) -> Dossier:
    """The messages just before become evidence too, so that they expire and are erased with the rest."""
    case, exhibits = dossier.case, dossier.pieces(Purpose.EXHIBIT)
    wanted = case.kind in (CaseKind.MESSAGE, CaseKind.REPORT, CaseKind.CONCERN) and not case.card_message
    before: list[Message] = []
    if wanted and exhibits and exhibits[0].statement and not dossier.pieces(Purpose.CONTEXT):
        with suppress(RefusedError, TryLaterError):
            first = exhibits[0]
            before = await errand.platform.before(errand.chat, first.channel, first.message, CONTEXT_MESSAGES)

    def keep(work: Work) -> Dossier:
        for order, message in enumerate(before):
            statement = Statement(message.author.name, message.parts)
            at = case.opened_at + order / 1000
            piece = Evidence(Purpose.CONTEXT, message.author, at, statement, message.channel.id)
            work.store.evidence.add(case, piece)
        return Dossier.of(work, errand.case(work))

    return await errand.write(keep) if before else dossier
