"""Who gets moderators' attention, on both databases, with the harms given and no model."""

from dataclasses import replace
from itertools import count

import pytest

from tests.storage.conftest import database, settings, store  # noqa: F401
from tests.storage.records import CHAT, GENERAL, MODERATOR, NOW, evidence_from
from upstander.bot.cards.advice import next_steps
from upstander.bot.cards.buttons import card_buttons
from upstander.bot.cards.details import CaseDetails
from upstander.bot.cases import decisions, notify, reports
from upstander.bot.cases.authority import Moderator
from upstander.bot.context import CommunityTx
from upstander.domain.action import ActionQueue
from upstander.domain.case import Case, CaseKind, Parties
from upstander.domain.community import MemberRights
from upstander.domain.message import Member, Sender
from upstander.domain.verdict import ABUSE_CATEGORIES

SAM, KIM, LEE = map(Member, ("sam", "kim", "lee"))
MORGAN = Moderator(MemberRights(MODERATOR))
KEYS = map(str, count())


@pytest.fixture
def tx(store, settings):  # noqa: F811
    return CommunityTx(
        store, replace(store.communities.get_or_create(CHAT), mod_channel="desk"), settings, NOW
    )


def flag(tx, category, member=SAM, target=None, score=0.7, kind=CaseKind.MESSAGE):
    parties = Parties(member, GENERAL, target)
    case = tx.store.cases.add(Case(tx.community.id, kind, next(KEYS), parties, NOW, score, category))
    tx.store.evidence.add(case, evidence_from(case.id, member))
    return notify.notify_moderators(tx, case)


def carded(cases):
    return sum(case.has_card for case in cases)


def test_severity_comes_before_score_and_members_take_turns(tx):
    banter = flag(tx, "insult", score=0.99)
    hate = flag(tx, "hate", score=0.95)
    first, second = (flag(tx, "threat", score=score) for score in (0.9, 0.8))
    baiting = flag(tx, "suicide_baiting", LEE, score=0.6)
    concern = flag(tx, "", KIM, score=0, kind=CaseKind.CONCERN)

    assert tx.store.cases.queue(tx.community.id) == [concern, first, baiting, second, hate, banter]
    assert [case.ping for case in (baiting, hate, banter)] == [True, False, False]
    assert decisions.dismissible(tx, MORGAN) == [banter]


def test_one_member_gets_a_third_of_the_lesser_cards_and_serious_cases_have_no_budget(tx):
    assert carded(flag(tx, "insult") for _ in range(15)) == 10
    assert carded(flag(tx, "insult", Member(str(n))) for n in range(30)) == 20
    assert carded(flag(tx, category) for category in ABUSE_CATEGORIES) == 6


def test_a_serious_case_that_waits_behind_its_like_gets_a_card_when_one_is_decided(tx):
    alike = [flag(tx, "threat") for _ in range(5)]
    assert (carded(alike), flag(tx, "threat", target=KIM).has_card) == (3, True)
    assert CaseDetails.for_card(tx, alike[0]).waiting == 2

    decisions.close(tx, alike[0], MORGAN)

    assert carded(tx.store.cases.among([case.id for case in alike])) == 4


def test_a_flood_of_one_harm_gets_its_cards_as_fast_as_they_are_posted(tx):
    flood = [flag(tx, "hate", Member(str(n))) for n in range(22)]
    assert (carded(flood), flag(tx, "threat").has_card) == (20, True)

    tx.store.cases.save(replace(flood[0], card_message="1"))
    notify.bring_forward(tx)

    assert carded(tx.store.cases.among([case.id for case in flood])) == 21


def test_false_reports_and_concerns_in_bulk_bury_nothing(tx):
    def report(member):
        return reports.without_message(tx, next(KEYS), member, "Help")

    assert carded(report(SAM) for _ in range(8)) == 5
    assert carded(report(Member(str(n // 5))) for n in range(100)) == 15 + 17
    concerns = [flag(tx, "", Member(str(n)), kind=CaseKind.CONCERN) for n in range(40)]
    assert (carded(concerns), sum(case.ping for case in concerns)) == (40, 10)

    threat = flag(tx, "threat")
    assert report(KIM).has_card and threat.ping
    soon = tx.store.outbox.claim(tx.community.id, ActionQueue.MOD_CHANNEL, NOW + 1, NOW + 2, 200)
    assert threat.id in [action.case_id for action in soon] and len(soon) < 30


@pytest.mark.parametrize(("harm", "words"), [("coercion", "not to pay"), ("doxxing", "what was exposed")])
def test_a_card_about_someone_in_danger_gives_next_steps_until_it_is_decided(tx, harm, words):
    case = flag(tx, harm)

    assert words in str(list(next_steps(CaseDetails.of(tx, case))))
    assert not list(next_steps(CaseDetails.of(tx, decisions.close(tx, case, MORGAN))))
    assert not list(next_steps(CaseDetails.of(tx, flag(tx, "insult"))))


@pytest.mark.parametrize(
    ("sender", "kind", "offered"),
    [
        (Sender.PERSON, CaseKind.NAME, ["Abusive", "Not abusive", "Close", "Time out", "Ban"]),
        (Sender.WEBHOOK, CaseKind.NAME, ["Not abusive", "Close"]),
        (Sender.WEBHOOK, CaseKind.MESSAGE, ["Abusive: remove", "Not abusive", "Close"]),
        (
            Sender.CHANNEL,
            CaseKind.MESSAGE,
            ["Abusive: remove", "Not abusive", "Remove, no strike", "Close", "Ban"],
        ),
    ],
)
def test_a_card_offers_only_what_can_happen(tx, sender, kind, offered):
    case = flag(tx, "insult", replace(SAM, kind=sender), kind=kind)

    labels = [button.label for button in card_buttons(CaseDetails.of(tx, case))]

    assert labels[: labels.index("Note")] == offered
