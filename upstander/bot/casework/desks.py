"""What becomes of cards when the desk, the private place where moderators get them, changes."""

from dataclasses import replace

from upstander.bot.casework import attention
from upstander.bot.casework.work import Work
from upstander.domain.case import Attention
from upstander.domain.view import Fact, Tone, View

# The open cases that get a card at a new desk. The rest wait in the queue.
CARDS_AT_A_NEW_DESK = 10
CASES_LISTED = 200


def fill(work: Work) -> None:
    for case in work.store.cases.queue(work.community.id, CARDS_AT_A_NEW_DESK):
        if case.card_desk != work.community.desk:
            attention.summon(work, replace(case, attention=Attention.CARD))


def write_off(work: Work, former_desk: str) -> None:
    """The desk has a new id, and the platform lets a bot neither edit nor delete what it posted before."""
    if stranded := work.store.cases.drop_cards(work.community.id, former_desk):
        advice = (
            "This group has become a supergroup, so the bot can no longer change or delete what it posted "
            "before. Those cards will go on showing members' words and pictures after they have expired or "
            "been erased. Please delete all of the bot's messages from before this one, for everyone. If you "
            "cannot, move to a new group with /setup, and delete this one. No case is lost: see /queue."
        )
        more = f" and {len(stranded) - CASES_LISTED:,} more" if stranded[CASES_LISTED:] else ""
        cases = Fact("Cards of cases", ", ".join(map(str, stranded[:CASES_LISTED])) + more)
        title = f"Please delete the earlier cards about {work.community.chat}"
        work.announce(View(title, (advice, cases), tone=Tone.WARNING))
        fill(work)
