from collections import Counter
from dataclasses import replace
from datetime import date

import pytest

from tests.storage.records import (
    AUTHOR,
    CHAT,
    ELSEWHERE,
    GENERAL,
    MODERATOR,
    NOW,
    TARGET,
    WORDS,
    assessment,
    attack,
    case,
    evidence_from,
    label,
    message,
)
from upstander.config.policy import ChannelPolicy, Mode, Policy
from upstander.config.units import HOUR
from upstander.domain.case import Attention, CaseKind, State
from upstander.domain.message import Channel, Chat, Part, Source
from upstander.storage.queries.communities import Change, UnknownCommunityError
from upstander.storage.queries.hostile import MOST_TURNS


def test_a_chat_is_enrolled_once_and_a_mod_channel_never(store, here):
    assert store.communities.get_or_create(CHAT).id == here
    assert store.communities.get_or_create(replace(CHAT, platform="discord")).id != here
    store.communities.update(here, mod_channel="-2")
    assert store.communities.get_or_create(Chat("-2", "Moderators", "telegram")) is None
    assert [one.id for one in store.communities.with_mod_channel("telegram", "-2")] == [here]
    assert [one.id for one in store.communities.all("telegram")] == [here]


def test_a_community_is_found_by_name_or_id(store, here):
    assert store.communities.named("chess CLUB").id == store.communities.named(CHAT.id).id == here
    with pytest.raises(UnknownCommunityError, match="There are: 'Chess club'"):
        store.communities.named("Chess")
    store.communities.get_or_create(replace(CHAT, id="-9"))
    with pytest.raises(UnknownCommunityError, match="Several"):
        store.communities.named(CHAT.name)


def test_a_policy_and_its_changes_are_kept(store, here):
    policy = Policy(mode=Mode.ENFORCE, ladder=(0, 60), channels={"5": ChannelPolicy(exempt=False)})
    store.communities.set_policy(here, policy)
    for what in ("first", "second", "third"):
        store.communities.record(here, Change(NOW, MODERATOR, what))
    assert store.communities.get(here).policy == policy
    assert [change.what for change in store.communities.changes(here, 2)] == ["third", "second"]


def test_a_chat_that_moves_keeps_what_came_under_either_id(store, here):
    moved = replace(CHAT, id="-1002")
    store.communities.set_policy(here, Policy(channels={CHAT.id: ChannelPolicy(exempt=True)}))
    store.cases.add(case(here, "before"))
    store.cases.add(case(store.communities.get_or_create(moved).id, "early"))
    store.communities.move(CHAT, moved.id)
    (community,) = store.communities.all()
    assert store.communities.of_chats([CHAT, moved]) == {CHAT: community, moved: community}
    assert list(community.policy.channels) == [moved.id]
    assert {one.key for one in store.cases.queue(here)} == {"before", "early"}


def test_names_that_a_database_cannot_hold_are_stored_all_the_same(store):
    community = store.communities.get_or_create(Chat("1", "nul\0 and half \ud83d", "telegram"))
    store.totals.add({(community.id, date(2027, 1, 1), Channel("1", "nul\0")): Counter(messages=1)})
    assert community.chat.name.startswith("nul")


def test_each_version_of_a_message_gets_one_verdict(store, here):
    first, edited = message(1), message(1, "something else")
    quoting = replace(first, parts=(*first.parts, Part(Source.QUOTE, "what it replies to")))
    assert store.verdicts.add({here: [assessment(first), assessment(first)]}, NOW) == [True, False]
    assert store.verdicts.add({here: [assessment(quoting), assessment(edited)]}, NOW) == [False, True]
    in_both = {here: [assessment(first)], store.communities.get_or_create(ELSEWHERE).id: [assessment(first)]}
    assert store.verdicts.add(in_both, NOW) == [False, True]


def test_the_same_words_hash_differently_in_each_community(store):
    assert store.digest(1, WORDS) == store.digest(1, WORDS) != store.digest(2, WORDS)


def test_verdicts_are_counted_and_albums_found(store, here):
    judged = [assessment(message(n, album="a" if n < 2 else ""), n / 4) for n in range(4)]
    store.verdicts.add({here: judged}, NOW)
    assert sorted(store.verdicts.album(here, "a")) == ["0", "1"]
    assert store.verdicts.scoring(here, 0.5, NOW, GENERAL.id) == 2
    assert store.verdicts.scoring(here, 0.5, NOW + 1) == store.verdicts.scoring(here, 0.5, NOW, "9") == 0


def test_totals_add_up_by_day(store, here):
    thread = Channel("8", "a thread", parent=GENERAL.id)
    store.totals.add({(here, date(2027, 1, 1), GENERAL): Counter(messages=5)})
    store.totals.add(
        {
            (here, date(2027, 1, 2), GENERAL): Counter(messages=2),
            (here, date(2027, 1, 2), thread): Counter(messages=1, flagged=1),
        }
    )
    assert +store.totals.since(here, date(2027, 1, 2)) == Counter(messages=3, flagged=1)
    assert store.totals.since(here, date(2027, 1, 1))["messages"] == 8


def test_a_case_is_found_only_in_its_own_community(store, here):
    opened, elsewhere = store.cases.add(case(here)), store.communities.get_or_create(ELSEWHERE).id
    assert store.cases.get(here, opened.id) == store.cases.with_key(here, opened.key) == opened
    assert store.cases.get(elsewhere, opened.id) is store.cases.with_key(elsewhere, opened.key) is None
    assert store.cases.of_member(here, AUTHOR.id) == [opened]
    assert store.cases.of_member(elsewhere, AUTHOR.id) == store.cases.latest(elsewhere, 5) == []


@pytest.mark.parametrize("number", [2**31, 2**63])
def test_a_case_number_of_any_size_is_merely_unknown(store, here, number):
    assert store.cases.get(here, number) is None


def test_the_first_decision_of_a_case_stands(store, here):
    opened = store.cases.add(case(here, automatic=True))
    parties = replace(opened.parties, moderator=MODERATOR)
    upheld = replace(opened, state=State.UPHELD, decided_at=NOW, parties=parties)
    assert store.cases.resolve(upheld)
    assert not store.cases.resolve(replace(upheld, state=State.OVERTURNED))
    assert store.cases.last_decided_by(here, MODERATOR.id) == upheld
    assert store.cases.automatic_removals(here, NOW, 10) == [State.UPHELD]


def test_the_queue_has_the_worst_first_and_an_incident_speaks_for_its_messages(store, here):
    mild = store.cases.add(case(here, "mild", score=0.6, attention=Attention.DIGEST))
    strong = store.cases.add(case(here, "strong", score=0.9))
    incident = store.cases.add(case(here, "incident", kind=CaseKind.INCIDENT))
    threat = store.cases.add(case(here, "threat", score=0.5, category="threat"))
    part = store.cases.add(case(here, "part", parent_id=incident.id))
    store.cases.add(case(here, "closed", state=State.CLOSED))
    assert store.cases.queue(here) == [threat, incident, strong, mild]
    assert (store.cases.queue(here, 1, 2), store.cases.queue_length(here)) == ([strong], 4)
    assert store.cases.children(incident) == [part]
    assert store.cases.open_incidents(here, [TARGET.id]) == [incident]
    assert store.cases.lesser(here, mild.id, "mod", 9) == store.cases.awaiting_digest(here) == [mild]
    assert store.cases.without_cards(here, mild.parties.member.id) == 1


def test_evidence_comes_back_as_it_went_in_with_its_pictures(store, here):
    opened = store.cases.add(case(here))
    kept, spare = (store.inbox.upload(data, NOW) for data in (b"kept", b"spare"))
    store.evidence.add(opened, evidence_from(2, TARGET, NOW + 1))
    store.evidence.add(opened, evidence_from(1), [kept])
    store.inbox.discard_uploads([kept, spare])
    assert [replace(item, id=0) for item in store.evidence.of(opened)] == [
        evidence_from(1),
        evidence_from(2, TARGET, NOW + 1),
    ]
    assert (store.evidence.originals(opened), store.inbox.uploaded(spare)) == ([b"kept"], None)
    assert store.evidence.holds(opened, GENERAL.id, "2")
    assert not store.evidence.holds(opened, GENERAL.id, "3")
    assert store.evidence.kept_of(here, AUTHOR.id) == 1


def test_a_case_gives_a_member_one_strike_which_ends(store, here):
    opened = store.cases.add(case(here))
    assert [store.strikes.add(opened, AUTHOR.id, NOW + HOUR) for _ in range(2)] == [True, False]
    assert store.strikes.live(here, AUTHOR.id, NOW) == {opened.id: NOW + HOUR}
    assert store.strikes.live(here, AUTHOR.id, NOW + HOUR) == {}
    assert (store.strikes.revoke(opened.id, TARGET.id), store.strikes.struck(opened)) == (0, [AUTHOR.id])
    assert (store.strikes.revoke(opened.id), store.strikes.struck(opened)) == (1, [])


def test_an_attack_counts_once_and_is_evidence_once_unless_it_is_withdrawn(store, here):
    for number in (1, 1, 2):
        store.hostile.add(here, GENERAL.id, attack(number), evidence_from(number))
    store.hostile.withdraw(here, evidence_from(2))
    for member in (AUTHOR, TARGET):
        assert store.hostile.involving(here, [member.id]) == ([attack(1)], set())
    incident = store.cases.add(case(here))
    assert [store.hostile.take(incident, TARGET.id, ["1"]) for _ in range(2)] == [[evidence_from(1)], []]
    assert store.hostile.involving(here, [TARGET.id]) == ([attack(1)], {"1"})
    assert store.hostile.aimed_at(here, TARGET.id, NOW) == [evidence_from(1)]


def test_only_the_latest_attacks_of_a_member_on_another_are_kept(store, here):
    for number in range(MOST_TURNS + 5):
        store.hostile.add(here, GENERAL.id, attack(number, NOW + number), evidence_from(number))
    store.hostile.expire(NOW, NOW)
    assert [item.message for item in store.hostile.aimed_at(here, TARGET.id, NOW)] == [
        str(number) for number in range(5, MOST_TURNS + 5)
    ]


def test_a_ticket_is_redeemed_once_by_its_holder_in_time(store):
    code = store.tickets.issue_code("1", WORDS, NOW)
    assert (
        store.tickets.redeem(code, "2", str, NOW) is store.tickets.redeem(code, "1", str, NOW + HOUR) is None
    )
    assert store.tickets.redeem("\0", "1", str, NOW) is None
    assert [store.tickets.redeem(code.lower(), "1", str, NOW) for _ in range(2)] == [WORDS, None]


def test_a_queue_has_one_holder_until_its_time_runs_out(store):
    tries = [("a", NOW), ("b", NOW + 1), ("a", NOW + 9), ("b", NOW + 11), ("b", NOW + 19), ("a", NOW + 20)]
    held = [store.tickets.acquire_lease("lane", holder, now, now + 10) for holder, now in tries]
    assert held == [True, False, True, False, True, False]


def test_a_note_can_be_rewritten(store):
    assert store.kv.get("offset") is None
    store.kv.set("offset", "1")
    store.kv.set("offset", "2")
    assert store.kv.get("offset") == store.kv.set_default("offset", "3") == "2"


def test_labels_come_back_as_they_went_in_and_the_latest_judges_a_repeat(store, here):
    given = [label(fingerprint=b"\0\1"), label(abusive=False, content=None)]
    stored = [replace(one, id=store.labels.add(here, one)) for one in given]
    assert (store.labels.all(here), store.labels.pictures(here)) == (stored, stored[:1])
    assert [one.abusive for one in store.labels.precedents(here, ["digest", "other"])["digest"]] == [
        True,
        False,
    ]
    assert store.labels.retract(here, stored[1].id, NOW) == 1
    assert [one.abusive for one in store.labels.precedents(here, ["digest"])["digest"]] == [True]
