"""The pipeline on a real database with the shipped model, for what the stories cannot easily arrange."""

from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from tests.stories.lines import DESPAIR, HARMLESS, INSULT, INSULTS
from upstander.bot.pipeline.process import Pipeline
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.config.policy import Mode, Policy
from upstander.config.settings import Settings
from upstander.config.units import WEEK
from upstander.domain.action import ActionKind
from upstander.domain.assessment import ScoringInput
from upstander.domain.case import CaseKind
from upstander.domain.message import Channel, Chat, Member, Message, Part, Source
from upstander.storage.database import Database

CHAT, NOW = Chat("1", "Chess club"), 1_800_000_000
SAM, KIM = Member("10", "Sam"), Member("11", "Kim")
IDS = count(1)


@pytest.fixture
def database(tmp_path):
    with closing(Database.open(Settings(home=tmp_path))) as database:
        with database.writing() as store:
            store.communities.set_policy(store.communities.get_or_create(CHAT).id, Policy(mode=Mode.ENFORCE))
        yield database


@pytest.fixture
def process(database, classifier, tmp_path):
    pipeline = Pipeline(Settings(home=tmp_path), database, MessageScorer(classifier))

    def process(inputs):
        pipeline.record(batch := pipeline.assess(inputs), NOW)
        return batch.assessments

    return process


def said(text, *, by=SAM, to=None, quoting=None, at=NOW):
    parts = (Part(Source.OWN, text), *([Part(Source.QUOTE, quoting)] if quoting else []))
    message = Message(CHAT, Channel("2"), str(next(IDS)), by, at, parts, targets=(to,) if to else ())
    return ScoringInput(message, at)


def cases(database):
    with database.reading() as store:
        return store.cases.latest(1, 100)


def kinds(database):
    with database.reading() as store:
        return [action.kind for case in cases(database) for action in store.outbox.of_case(case.id)]


def test_a_message_that_comes_again_counts_once(process, database):
    insult = said(INSULT)
    process([insult, replace(insult)])
    process([insult])

    assert len(cases(database)) == 1
    assert kinds(database) == [ActionKind.REMOVE, ActionKind.NOTICE]


@pytest.mark.parametrize(
    "text",
    ["Y0U are a l o s e r &amp;amp; ALL know it", "\ufdfa" * 6000, "https://a.example"],
    ids=["disguised", "longer when plain", "nothing when plain"],
)
def test_a_text_that_is_normalised_once_scores_as_it_does_alone(process, classifier, text):
    (assessment,) = process([said(text)])

    assert assessment.worst.score == classifier.classify([text])[0].score


def test_nothing_is_removed_on_the_quick_scorers_word(process, database):
    (assessment,) = process([replace(said(INSULT), hurried=True)])

    assert assessment.decision == "review"
    assert kinds(database) == []


def test_insults_weeks_apart_are_no_incident_when_they_arrive_together(process, database):
    late = [replace(said(text, to=KIM, at=NOW - 3 * WEEK * n), at=NOW) for n, text in enumerate(INSULTS[:3])]
    process(late)

    assert [case.kind for case in cases(database)] == [CaseKind.MESSAGE] * 3


def test_erasure_reaches_a_members_words_where_others_quote_them(process, database):
    process([said(text, to=KIM, quoting=HARMLESS) for text in (*INSULTS[:3], DESPAIR)])

    def quotes(store):
        items = [item for case in store.cases.latest(1, 100) for item in store.evidence.of(case)]
        return [part.text for item in items for part in item.statement.parts if part.source is Source.QUOTE]

    with database.writing() as store:
        assert HARMLESS in quotes(store)
        store.erasure.forget(1, KIM.id, NOW)
        assert quotes(store) == []
