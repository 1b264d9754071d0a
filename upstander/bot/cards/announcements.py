"""What the bot tells moderators about itself, apart from any case."""

from collections.abc import Sequence

from upstander.bot.cards.format import when
from upstander.config.policy import Policy
from upstander.domain.message import Chat
from upstander.domain.views.view import Fact, Tone, View

CASES_LISTED = 200


def messages_missed(policy: Policy, chat: Chat, since: float, until: float) -> View:
    period = f"between {when(policy, since)} and {when(policy, until)}"
    text = f"The bot could not read all that was posted in {chat} {period}. Please look through it."
    return View("Some messages were not checked", (text,), tone=Tone.WARNING)


def cards_stranded(chat: Chat, case_ids: Sequence[int]) -> View:
    advice = (
        "This group has become a supergroup, so the bot can no longer change or delete what it posted "
        "before. Those cards will go on showing members' words and pictures after they have expired or "
        "been erased. Please delete all of the bot's messages from before this one, for everyone. If you "
        "cannot, move to a new group with /setup, and delete this one. No case is lost: see /queue."
    )
    more = f" and {len(case_ids) - CASES_LISTED:,} more" if case_ids[CASES_LISTED:] else ""
    cases = Fact("Cards of cases", ", ".join(map(str, case_ids[:CASES_LISTED])) + more)
    return View(f"Please delete the earlier cards about {chat}", (advice, cases), tone=Tone.WARNING)


def back_in_review(why: str) -> View:
    advice = (
        f"The bot no longer removes anything by itself, because {why}. Cards still come. "
        "Try /settings sensitivity relaxed or /retrain, and then /mode enforce."
    )
    return View("Back in review mode", (advice,), tone=Tone.WARNING)
