"""If a new model fails here, change the line and not the stories that use it."""

import pytest

from tests.stories.lines import DESPAIR, HARMLESS, INSULTS, THREAT
from upstander.bot.cases.labels import NEAR
from upstander.config.thresholds import CONCERN_THRESHOLD, DEFAULT_THRESHOLDS, Decision


@pytest.mark.parametrize("line", [*INSULTS, THREAT])
def test_abuse_calls_for_removal_and_only_the_threat_is_urgent(classifier, line):
    [verdict] = classifier.classify([line])

    assert verdict.decision is Decision.REMOVE
    assert (verdict.category == "threat") == (line == THREAT)
    assert verdict.concern < CONCERN_THRESHOLD


def test_the_other_lines_are_what_they_are_called(classifier):
    harmless, despair = classifier.classify([HARMLESS, DESPAIR])

    assert harmless.score < DEFAULT_THRESHOLDS.review * NEAR
    assert harmless.concern < CONCERN_THRESHOLD <= despair.concern
