from dataclasses import replace

import pytest

from tests.storage.records import NOW, assessment, case, evidence_from, label, message
from upstander.config.units import DAY, WEEK
from upstander.domain.label import Origin


@pytest.fixture
def waiting(store, here):
    return lambda now=NOW: store.uncertain.waiting(store.communities.get(here), now)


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
