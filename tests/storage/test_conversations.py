"""The memory of conversations is in the database, so every worker sees the same one."""

from dataclasses import replace

from tests.storage.records import CHAT, GENERAL, NOW
from upstander.bot.cases.conversations import Conversations, count_gesture
from upstander.bot.context import CommunityTx
from upstander.config.units import DAY
from upstander.domain.assessment import Assessment, Finding
from upstander.domain.case import CaseKind
from upstander.domain.community import rules_in
from upstander.domain.message import Member, Message, Source

KIM, SAM = Member("1", "Kimberly"), Member("2", "Sam")


def post(database, settings, number, author, text, score):
    """Each message is handled as by a worker that has seen none of the others."""
    with database.writing() as store:
        tx = CommunityTx(store, store.communities.get_or_create(CHAT), settings, NOW + number * DAY)
        finding = Finding(Source.OWN, text, score, "insult", signals={"at_addressee": 0.9})
        message, rules = Message(CHAT, GENERAL, str(number), author, tx.now), rules_in(tx.policy, GENERAL)
        assessment = Assessment(message, rules, [finding], "", community_id=tx.community.id)
        conversations = Conversations(store, [assessment])
        conversations.handle(tx, assessment)
        conversations.save(tx.now)
        return store.cases.queue(tx.community.id)


def test_a_campaign_by_name_is_seen_whichever_worker_gets_each_message(database, settings):
    post(database, settings, 0, KIM, "hello", 0.0)
    for day in range(1, 6):
        queue = post(database, settings, day, SAM, "kimberly, you fool", 0.95)

    assert [(case.kind, case.parties.member, case.parties.target) for case in queue] == [
        (CaseKind.INCIDENT, SAM, KIM)
    ]
    with database.reading() as store:
        assert [item.message for item in store.evidence.accusing(queue[0])] == list("12345")


def test_gestures_add_up_and_each_counts_once(store, here, settings):
    tx = CommunityTx(store, store.communities.get(here), settings, NOW)
    for key in "aab":
        count_gesture(tx, SAM, KIM, GENERAL, key, "reacted with a clown", 0.9)
    assert store.cases.queue(here) == []

    count_gesture(replace(tx, now=NOW + 1), SAM, KIM, GENERAL, "c", "reacted with a clown", 0.9)

    [incident] = store.cases.queue(here)
    assert [item.message for item in store.evidence.accusing(incident)] == [""] * 3
