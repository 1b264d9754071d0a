"""What a case's actions came to, in words: done, about to be done, waiting or failed."""

from collections import defaultdict
from collections.abc import Iterator

from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import when
from upstander.domain.action import Action, ActionKind, GoneReason, Outcome
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import Fact

# How each action reads when it is done, and after "Could not", "About to" or "Waiting to".
_VERBS = {
    ActionKind.REMOVE: ("removed", "remove"),
    ActionKind.TIME_OUT: ("timed out", "time out"),
    ActionKind.LIFT: ("lifted the timeout of", "lift the timeout of"),
    ActionKind.BAN: ("banned", "ban"),
    ActionKind.UNBAN: ("unbanned", "unban"),
    ActionKind.SLOW: ("slowed", "slow"),
    ActionKind.UNSLOW: ("stopped slowing", "stop slowing"),
    ActionKind.RESET_NAME: ("reset the nickname of", "reset the nickname of"),
    ActionKind.NOTICE: ("told", "tell"),
    ActionKind.REPOST: ("reposted", "repost"),
}
_GONE = {
    GoneReason.DELETED: Fact("Deleted", "by its author or a moderator. This copy stays as evidence."),
    GoneReason.BLOCKED: Fact("Blocked", "by AutoMod, so nobody saw it. The bot added no punishment."),
}
_FAILURES_SHOWN = 3


def outcomes(details: CaseDetails) -> Iterator[Fact]:
    alike: dict[tuple[Outcome, ActionKind, str], list[Action]] = defaultdict(list)
    for action in details.actions:
        if action.kind is ActionKind.GONE:
            yield _GONE[GoneReason(action.memo or "")]
        else:
            alike[action.outcome, action.kind, action.problem].append(action)
    done, pending, waiting, failed = [], [], [], []
    for (outcome, kind, problem), actions in alike.items():
        did, do = (f"{verb} {_object(details, actions)}" for verb in _VERBS[kind])
        if outcome is Outcome.DONE:
            done.append(did)
        elif outcome is Outcome.FAILED:
            failed.append(Fact(f"Could not {do}", problem))
        elif problem:
            waiting.append(Fact(f"Waiting to {do}", problem))
        elif kind not in (ActionKind.NOTICE, ActionKind.UNSLOW):
            pending.append(do)
    if details.struck:
        done.append(f"gave {count(len(details.struck), 'strike')}")
    if done:
        yield Fact("Done", "; ".join(done))
    if pending:
        yield Fact("About to", "; ".join(pending))
    yield from waiting
    yield from failed[:_FAILURES_SHOWN]


def _object(details: CaseDetails, actions: list[Action]) -> str:
    last, several = actions[-1], len(actions) > 1
    if last.kind in (ActionKind.REMOVE, ActionKind.REPOST):
        return count(len(actions), "message") if several else "the message"
    whom = "the channel" if not last.member else count(len(actions), "member") if several else "the member"
    if last.kind is ActionKind.SLOW:
        return f"{whom} until {when(details.community.policy, last.until)}"
    if last.kind is ActionKind.TIME_OUT and len({round(one.until - one.created_at) for one in actions}) == 1:
        return f"{whom} for {spell_length(last.until - last.created_at)}"
    return whom
