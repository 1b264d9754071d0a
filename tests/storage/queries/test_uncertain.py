from dataclasses import replace

import pytest

from tests.storage.records import NOW, assessment, case, evidence_from, label, message
from tests.weeks import JAX, KIM, LEE, Past
from upstander.config.thresholds import Decision
from upstander.config.units import DAY, WEEK
from upstander.domain.label import Origin
from upstander.storage.queries import uncertain


@pytest.fixture
def waiting(store, here):
    return lambda now=NOW: store.uncertain.waiting(store.communities.get(here), now)


def test_the_sample_of_traffic_stands_for_all_that_passed_under_the_line(store, here, monkeypatch):
    monkeypatch.setattr(uncertain, "SAMPLED", 50)

    def judged(number, score, scores):
        one = assessment(message(number), score)
        return replace(one, findings=[replace(one.worst, scores=scores)], ceiling=Decision.ALLOW)

    passed, banter, from_0_2_0 = (
        (0.1, {"base": 0.1, "signals": 1}),
        (0.8, {"base": 0.8, "signals": 1}),
        (0.1, {"base": 0.1}),
    )
    kinds = [passed] * 200 + [banter] * 50 + [from_0_2_0] * 50
    store.verdicts.add({here: [judged(number, *kind) for number, kind in enumerate(kinds)]}, NOW)

    traffic = store.uncertain.traffic(store.communities.get(here))
    assert traffic.messages == pytest.approx(200, rel=0.2)
    assert 0 < len(traffic.scores) < 50
    assert all(one == (NOW, passed[1]) for one in traffic.scores)


def test_the_people_of_a_week_are_found(store):
    past = Past(store)
    past.trouble()
    people = store.people.since(past.id, past.now - WEEK)
    assert [(one.member, one.needs_help) for one in people.targets] == [(KIM, True), (LEE, False)]
    assert [(one.member, len(one.cases), one.earlier) for one in people.offenders] == [(JAX, 2, 1)]
    assert people.serious_total == len(people.serious) == 2


def test_only_this_weeks_uncertain_untouched_messages_are_offered(store, here, waiting):
    scores = {1: 0.3, 2: 0.05, 3: 0.7, 4: 0.3, 5: 0.3}
    store.verdicts.add(
        {here: [assessment(message(n, f"text {n}"), score) for n, score in scores.items()]}, NOW
    )
    store.verdicts.add({here: [assessment(message(4, "edited"), 0.3)]}, NOW)
    store.evidence.add(store.cases.add(case(here)), evidence_from(5), [])
    store.verdicts.add({here: [assessment(message(6, "old"), 0.3)]}, NOW - WEEK - 1)
    store.verdicts.add({here: [replace(assessment(message(7, "hurried"), 0.3), hurried=True)]}, NOW)

    [offer] = waiting()

    assert offer.message == "1"
    assert store.uncertain.get(here, offer.id) == offer
    assert store.uncertain.get(here + 1, offer.id) is None


def test_five_a_week_and_none_twice(store, here, waiting):
    store.verdicts.add({here: [assessment(message(n, f"text {n % 8}"), 0.4) for n in range(16)]}, NOW + DAY)
    offered = waiting()
    assert len({offer.digest for offer in offered}) == len(offered) == 5

    for offer in offered:
        assert waiting()[0] == offer
        store.labels.add(here, label(origin=Origin.OFFERED, digest=offer.digest, content=None))

    assert waiting() == []
    assert len(waiting(NOW + WEEK)) == 3
