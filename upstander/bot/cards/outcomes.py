"""What was done about a case, what is still under way, and what failed."""

from collections import defaultdict
from collections.abc import Iterator

from upstander.bot.cards.dossier import Dossier
from upstander.bot.cards.wording import when
from upstander.domain.action import Action, Deed, Outcome
from upstander.domain.durations import count, spell_length
from upstander.domain.view import Fact

# How each deed reads when it is done, and after "Could not", "About to" or "Waiting to".
_VERBS = {
    Deed.REMOVE: ("removed", "remove"),
    Deed.TIME_OUT: ("timed out", "time out"),
    Deed.LIFT: ("lifted the timeout of", "lift the timeout of"),
    Deed.BAN: ("banned", "ban"),
    Deed.UNBAN: ("unbanned", "unban"),
    Deed.SLOW: ("slowed", "slow"),
    Deed.UNSLOW: ("stopped slowing", "stop slowing"),
    Deed.TELL: ("told", "tell"),
    Deed.REPOST: ("reposted", "repost"),
}
_FAILURES_SHOWN = 3


def outcomes(dossier: Dossier) -> Iterator[Fact]:
    alike: dict[tuple[Outcome, Deed, str], list[Action]] = defaultdict(list)
    for action in dossier.actions:
        alike[action.outcome, action.deed, action.problem].append(action)
    done, pending, waiting, failed = [], [], [], []
    for (outcome, deed, problem), actions in alike.items():
        did, do = (f"{verb} {_object(dossier, actions)}" for verb in _VERBS[deed])
        if outcome is Outcome.DONE:
            done.append(did)
        elif outcome is Outcome.FAILED:
            failed.append(Fact(f"Could not {do}", problem))
        elif problem:
            waiting.append(Fact(f"Waiting to {do}", problem))
        elif deed not in (Deed.TELL, Deed.UNSLOW):
            pending.append(do)
    if dossier.struck:
        done.append(f"gave {count(len(dossier.struck), 'strike')}")
    if done:
        yield Fact("Done", "; ".join(done))
    if pending:
        yield Fact("About to", "; ".join(pending))
    yield from waiting
    yield from failed[:_FAILURES_SHOWN]


def _object(dossier: Dossier, actions: list[Action]) -> str:
    last, several = actions[-1], len(actions) > 1
    if last.deed in (Deed.REMOVE, Deed.REPOST):
        return count(len(actions), "message") if several else "the message"
    whom = "the channel" if not last.member else count(len(actions), "member") if several else "the member"
    if last.deed is Deed.SLOW:
        return f"{whom} until {when(dossier.community.policy, last.until)}"
    if last.deed is Deed.TIME_OUT and len({round(one.until - one.created_at) for one in actions}) == 1:
        return f"{whom} for {spell_length(last.until - last.created_at)}"
    return whom
