"""What a community learns at the default level, from decisions of which no word is kept."""

import pytest

from tests.admin.learning_fixture import REVIEW, judged_by_score, uses_of
from upstander.domain.conversation.friends import among_friends
from upstander.domain.label import AMONG_FRIENDS, DISTRESS, Origin

SWEARING, ORDINARY = "this damn map again", "good morning all"
TAUNT, INSULT, THREAT = "you noob", "you muppet", "i will kill you"


def report_swearing(learning, unreported, origin=Origin.REPORTED):
    learning.post([ORDINARY] * 600 + [SWEARING] * unreported)
    learning.rule(SWEARING, 35, True, origin)
    learning.rule(INSULT, 10, True)
    learning.rule(ORDINARY, 5, False, origin)


def test_reports_teach_that_swearing_counts(learning):
    assert not learning.flags(SWEARING)
    report_swearing(learning, unreported=100)

    assert learning.retrain().figures.learnt == (
        "Swearing counts more here. You found 35 of 35 such messages abusive, "
        "and the bot now flags 35 of them in place of 0.",
    )
    [assessment] = learning.post(["what a shit day"])
    assert (assessment.decision, assessment.worst.category) == ("review", "profanity")
    assert not learning.flags(ORDINARY)


def test_as_many_reports_teach_nothing_where_swearing_mostly_goes_unreported(learning):
    report_swearing(learning, unreported=2500)
    assert "It helps to /teach" in learning.retrain().figures.reason
    assert not learning.flags(SWEARING)


def test_an_import_of_misses_alone_teaches_only_what_they_share(learning):
    report_swearing(learning, unreported=0, origin=Origin.SCORES_ONLY)
    learning.rule("are you there", 12, True, Origin.SCORES_ONLY)
    assert learning.retrain().promoted
    assert learning.flags(SWEARING)
    assert not learning.flags("are you there")


def test_taunts_are_let_pass_though_insults_of_the_same_score_are_not(learning):
    assert learning.score(TAUNT) == learning.score(INSULT) >= REVIEW
    learning.rule(TAUNT, 20, False)
    learning.rule(INSULT, 20, True)

    assert learning.retrain().figures.learnt[0].startswith("Taunting about skill counts less here.")
    assert [learning.flags(text) for text in ("ez noob", "what a muppet")] == [False, True]


def test_banter_is_excused_only_among_friends(learning):
    learning.rule(INSULT, 20, False, **{AMONG_FRIENDS: 1})
    learning.rule(INSULT, 20, True)

    assert learning.retrain().figures.learnt[0].startswith("Banter between friends counts less here.")
    [assessment] = learning.post([INSULT])
    assert (assessment.decision, among_friends(assessment).decision) == ("review", "allow")
    assert among_friends(assessment).worst.scores[AMONG_FRIENDS] == 1


@pytest.mark.parametrize("seed", range(3))
def test_fewer_cards_are_not_bought_by_going_blind(learning, seed):
    learning.decide(judged_by_score(1.0, 300, wrong=0.25, seed=seed))
    learning.retrain()
    caught = [learning.flags(text) for text in (INSULT, "you idiot")]
    assert caught == [True, True]


def test_a_refusal_to_go_blind_says_what_would_help(learning):
    learning.rule(INSULT, 45, False)
    learning.rule(INSULT, 15, True)
    assert "fewer cards would mean missed abuse. It helps to" in learning.retrain().figures.reason


def test_a_rogue_moderator_cannot_teach_away_threats_or_concerns(learning):
    learning.rule(THREAT, 150, False)
    learning.rule("i feel hopeless", 50, False, Origin.OFFERED)
    learning.rule(TAUNT, 30, False)
    learning.rule(INSULT, 30, True)
    learning.teach([THREAT, "i feel hopeless"], False)
    learning.teach([THREAT + " today"], False, kind=DISTRESS)
    assert learning.retrain().promoted
    assert not learning.flags(TAUNT)

    threat, later, despair = learning.post([THREAT, THREAT + " today", "i feel hopeless"])
    assert [(one.decision, one.worst.category) for one in (threat, later)] == [("remove", "threat")] * 2
    assert despair.at_risk


def test_labels_from_before_the_signals_count_beside_newer_ones(learning):
    learning.rule(TAUNT, 10, False)
    learning.rule("you idiot", 5, True)
    assert not learning.retrain().promoted
    learning.decide(judged_by_score(0.8, 60))

    assert learning.retrain().figures.new.total == 75
    assert [learning.flags(text) for text in (TAUNT, "you idiot")] == [False, True]


def test_a_label_keeps_only_coarse_scores(learning):
    learning.rule(TAUNT, 1, False, base=0.72391)
    with learning.database.reading() as store:
        [label] = store.labels.all(learning.id)
    assert label.scores == {"base": 0.72, "signals": 1, "insult": 0.35, "taunting": 0.85, "at_addressee": 0.5}


def test_examples_of_distress_raise_a_concern_for_messages_like_them(learning):
    learning.teach(["thinking about the sewer slide tonight"], False, kind=DISTRESS)
    learning.teach(["the sewer slide at the water park was fun"], False)
    texts = ("sewer slide tonight i think", "that water park has a sewer slide", "thinking about dinner")
    assert not any(one.at_risk for one in learning.post(texts))

    assert learning.retrain().figures.learnt == (
        "A message like your 1 example of distress raises a concern.",
    )
    assert [one.at_risk for one in learning.post(texts)] == [True, False, False]


def test_a_taught_word_takes_the_harm_that_its_examples_name(learning):
    learning.teach(uses_of("snorvel"), kind="hate")
    learning.teach(uses_of("drebbin"))
    learning.retrain()
    found = learning.post([f"and that makes you a {word}" for word in ("snorvel", "drebbin")])
    assert [(one.decision, one.worst.category) for one in found] == [("review", "hate"), ("review", "insult")]
