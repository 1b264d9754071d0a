import io
import re

import pytest
from PIL import Image

from tests.weeks import GENERAL, JAX, KIM, LEE
from upstander.admin.report.advice import suggest
from upstander.admin.report.contents import gather
from upstander.config.units import HOUR, WEEK
from upstander.domain.case import CaseKind, State
from upstander.domain.views.view import Fact, Tone


def facts(view):
    return {block.name: block.value for block in view.blocks if isinstance(block, Fact)}


def sour(past):
    for days_ago in range(1, 15):
        mood = {"negative": 40, "neutral": 10} if days_ago <= 2 else {"neutral": 40, "positive": 10}
        past.chat(days_ago, 100, GENERAL, **mood)


def test_a_busy_week_is_set_against_the_last(past, view_of):
    sour(past)
    for state in (State.UPHELD, State.UPHELD, State.UPHELD, State.OVERTURNED, State.OPEN):
        past.case(1, state, wait=3 * HOUR)
    past.case(9, State.UPHELD, kind=CaseKind.INCIDENT, category="pile-on")
    past.retraining(reason="It was better.")
    view = view_of(past)
    assert (view.title, view.tone) == ("Pixel Guild: 9 Mar to 15 Mar 2026", Tone.WARNING)
    assert view.blocks[0] == "5 cases in 700 messages."
    assert facts(view) == {
        "Messages": "700 (700 the week before)",
        "Cases": "5 (0 the week before)",
        "Incidents": "0 (1 the week before)",
        "Decided": "4, typically within 3 hours",
        "Bot overturned": "1 of 4 times (25%)",
        "Still open": "1, waiting up to 1 day",
        "Mood": "−9 (+20 the week before), on a scale of −100 to +100",
        "Early warning": "Mood in general fell sharply, from +20 to −80 since Saturday.",
        "Learning": "Version 1 was promoted. It was better. In use: version 1, learning at the scores level.",
        "Suggested": "Look in on general, and ask its regulars what has changed.",
    }
    chart, page = view.files
    assert (chart.inline, Image.open(io.BytesIO(chart.data)).width) == (True, 1080)
    assert (page.inline, page.name) == (False, "week-2026-03-15.html")


def test_it_leads_with_people_and_names_none(past, view_of):
    past.chat(1, 100)
    past.trouble()
    past.retraining(learnt=("Swearing counts more here.",))
    view = view_of(past)
    assert view.blocks[1:11] == (
        Fact("Serious and still open", ""),
        "• Case 8: concern for someone's safety, waiting 1 day.",
        "• Case 7: threat, waiting 3 days.",
        Fact("Targeted repeatedly", ""),
        "• The target of cases 1, 2 and 3: 3 attacks by 1 member. "
        "It goes on: 1 more since moderators acted on Thursday.",
        "• The target of cases 4 and 5: 2 attacks by 2 members. "
        "It stopped after moderators acted on Wednesday.",
        Fact("Offending repeatedly", ""),
        "• The writer of cases 1 and 2: 2 offences this week, and 1 in the three weeks before.",
        Fact("Suggested", "Open /queue now: it starts with 2 urgent cases."),
        Fact("Learning", "Version 1 was promoted. Swearing counts more here."),
    )
    assert [button.line for button in view.buttons] == ["people"]
    kept = f"{view.blocks} {re.sub(r'base64,[^ ]*', '', view.files[-1].data.decode())}"
    assert not re.search(r"\b(Jax|Kim|Lee|Ola|Pat)\b", kept)


def test_overturned_cases_make_no_target_and_undecided_ones_no_offender(past, view_of):
    for _ in range(3):
        past.case(2, State.OVERTURNED, member=JAX, target=KIM)
        past.case(2, member=JAX, target=LEE)
    people = past.store.people.since(past.id, past.now - WEEK)
    assert ([one.member for one in people.targets], people.offenders) == ([LEE], [])
    assert facts(view_of(past))["Suggested"].startswith("Ask the target of case 6 how they are.")


def test_a_quiet_first_week_claims_nothing_that_it_does_not_know(past, view_of):
    past.chat(2, 14, negative=3)
    view = view_of(past)
    assert view.blocks[0] == "A quiet week: no new cases."
    assert facts(view) == {
        "Messages": "14",
        "Cases": "0",
        "Learning": "No retraining this week. In use: the base model alone, learning at the scores level.",
        "Suggested": "Nothing needs doing.",
    }


def test_a_week_without_messages_has_no_chart(past, view_of):
    view = view_of(past)
    assert [file.inline for file in view.files] == [False]
    assert "/status" in facts(view)["Suggested"]


def test_a_concern_is_never_a_quiet_week(past, view_of):
    past.chat(1, 1)
    past.case(1, State.CLOSED, kind=CaseKind.CONCERN)
    assert view_of(past).blocks[0] == "1 concern for someone's safety in 1 message."


def test_a_promotion_in_mid_week_is_news_and_last_weeks_is_not(past, view_of):
    past.retraining(days_ago=8)
    past.retraining(days_ago=4, promoted=False, reason="Too few.")
    assert facts(view_of(past))["Learning"].startswith(
        "No new version was promoted. Too few. In use: version 1"
    )
    past.retraining(days_ago=3)
    past.retraining(promoted=False)
    assert facts(view_of(past))["Learning"].startswith("Version 2 was promoted.")


def test_the_version_in_use_is_the_one_rolled_back_to(past, view_of):
    past.retraining(days_ago=14, words={"griefer": 1.0})
    past.retraining(words={"camper": 1.0})
    past.store.models.roll_back(past.id, None)
    view = view_of(past)
    assert "In use: version 1" in facts(view)["Learning"]
    assert (b"griefer" in view.files[0].data, b"camper" in view.files[0].data) == (True, False)


@pytest.mark.parametrize(
    ("cases", "advice"),
    [
        ([{"category": "threat"}, {"days_ago": 5}], "1 urgent case"),
        ([{"days_ago": 5}], "has waited 5 days"),
        ([{"state": State.UPHELD, "kind": CaseKind.INCIDENT, "category": "harassment"}], "/shield"),
        ([{"state": State.UPHELD, "kind": CaseKind.INCIDENT, "category": "exchange"}], "Nothing"),
        ([{"state": State.OVERTURNED}] * 6, "sensitivity"),
        ([{"state": State.OVERTURNED}] * 2, "Nothing"),
        ([{"state": State.UPHELD, "kind": CaseKind.REPORT}] * 3, "/teach"),
        ([{}], "the 1 open case"),
        ([{"state": State.UPHELD}] * 20, "/mode enforce"),
    ],
)
def test_the_most_pressing_action_is_the_one_suggested(past, settings, cases, advice):
    past.chat(1, 100)
    for case in cases:
        past.case(**{"days_ago": 1} | case)
    assert advice in suggest(gather(past.store, past.community, settings, past.now, so_far=False))
