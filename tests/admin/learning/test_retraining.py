import pytest

from tests.admin.learning_fixture import NOW, jargon, judged_by_score, uses_of
from tests.fakes.classifier import FixedClassifier
from upstander.admin.jobs.planning import plan_refits
from upstander.domain.label import Origin
from upstander.domain.retraining import Level
from upstander.storage.queries.jobs import JobKind
from upstander.storage.queries.models import RollbackError
from upstander.storage.tables import models

TAUNT, OTHER_TAUNT = "and that makes you a snorvel", "and that makes you a drebbin"
CRUEL = "by the way gus can go on the list"


def teach_jargon(learning):
    for abusive in (True, False):
        texts = [text for text, cruel in jargon() if cruel == abusive]
        for author in range(3):
            learning.teach(texts[author::3], abusive, Origin.REPORTED, author=str(author))


def test_ten_examples_teach_one_community_and_no_other(found):
    chess, books = found("Chess club"), found("Book club")
    untaught = books.score(TAUNT)
    chess.teach(uses_of("snorvel"))

    retraining = chess.retrain()

    assert (retraining.number, retraining.level) == (1, Level.SCORES)
    assert retraining.figures.new.errors < retraining.figures.old.errors
    assert retraining.words["snorvel"] > 0
    assert chess.flags(TAUNT)
    assert not books.retrain().promoted
    assert books.score(TAUNT) == untaught < 0.5


def test_members_words_are_learnt_only_at_the_content_level(found):
    on_discord, on_telegram = found("A"), found("B", platform="telegram")
    for learning in (on_discord, on_telegram):
        teach_jargon(learning)

    assert not on_discord.retrain().promoted
    assert on_telegram.retrain().level is Level.CONTENT
    assert on_telegram.flags(CRUEL)
    assert not on_discord.flags(CRUEL)
    assert not on_telegram.flags("by the way gus has the new map")


@pytest.mark.parametrize(("authors", "shown"), [(2, False), (3, True)])
def test_a_word_is_shown_only_if_three_members_used_it(found, authors, shown):
    learning = found(platform="telegram")
    for author in range(authors):
        learning.teach(uses_of("snorvel")[author::authors], origin=Origin.REPORTED, author=str(author))
    assert ("snorvel" in learning.retrain().words) is shown
    assert learning.flags(TAUNT)


def test_too_few_labels_say_how_many_more(learning):
    learning.decide([(0.9, True)] * 8 + [(0.6, False)] * 2)
    assert "needs 30 more labels, with at least 3 harmless." in learning.retrain().figures.reason
    assert learning.weights is None


@pytest.mark.parametrize(("abusive", "lacking"), [(True, "5 harmless"), (False, "5 abusive")])
def test_labels_of_one_class_leave_the_model_as_it_is(learning, abusive, lacking):
    one_class = [
        (score, abusive) for score, _ in judged_by_score(0, 300, seed=1) if score > 0.85 or not abusive
    ]
    learning.decide(judged_by_score(0.8))
    assert learning.retrain().promoted
    live = learning.weights
    learning.decide(one_class)
    learning.teach([text for text, _ in jargon()], abusive)

    retraining = learning.retrain()

    assert not retraining.promoted
    assert f"at least {lacking}" in retraining.figures.reason
    assert learning.weights == live


def test_a_retracted_label_leaves_no_trace(found):
    learning, innocent = found("A"), found("B")
    for one in (learning, innocent):
        one.teach(uses_of("snorvel"))
    wrong = learning.teach(uses_of("drebbin"))
    learning.retrain()
    assert learning.flags(OTHER_TAUNT)

    with learning.database.writing() as store:
        for label_id in wrong:
            store.labels.retract(learning.id, label_id, NOW)
        assert store.jobs.next_due(NOW).kind is JobKind.REFIT
        with pytest.raises(RollbackError, match="no longer be restored"):
            store.models.roll_back(learning.id, 1)
    assert not learning.flags(OTHER_TAUNT)
    assert learning.history[0].words == {}

    assert learning.refit().number == 2
    innocent.retrain()
    assert learning.weights == innocent.weights is not None
    assert learning.refit() is None


def test_erasing_a_member_unlearns_their_words(found):
    learning = found(platform="telegram")
    learning.teach(uses_of("snorvel"), origin=Origin.REPORTED, author="7")
    assert learning.retrain().promoted
    with learning.database.writing() as store:
        store.erasure.forget(learning.id, "7", NOW)
    assert not learning.refit().promoted
    assert not learning.flags(TAUNT)


def test_a_label_retracted_in_mid_retraining_is_not_learnt(learning):
    ids = learning.teach(uses_of("snorvel"))

    class Interrupted(FixedClassifier):
        def classify(self, texts):
            with learning.database.writing() as store:
                for label_id in ids:
                    store.labels.retract(learning.id, label_id, NOW)
            return super().classify(texts)

    learning.classifier = Interrupted()
    assert not learning.retrain().promoted
    assert len(learning.history) == 1


def test_a_rollback_holds_until_there_are_new_labels(learning):
    for word in ("snorvel", "drebbin"):
        learning.teach(uses_of(word))
        assert learning.retrain().promoted
    assert learning.flags(TAUNT) and learning.flags(OTHER_TAUNT)

    with learning.database.writing() as store:
        assert store.models.roll_back(learning.id, None) == 1

    assert "no new labels since version 2, which was rolled back" in learning.retrain().figures.reason
    assert learning.flags(TAUNT) and not learning.flags(OTHER_TAUNT)


def test_a_damaged_model_is_fitted_again(learning):
    learning.teach(uses_of("snorvel"))
    learning.retrain()
    with learning.database.engine.begin() as connection:
        connection.execute(models.update().values(sealed=b"scratched"))
    assert not learning.flags(TAUNT)

    assert learning.retrain().number == 2
    assert learning.flags(TAUNT)


def test_lowering_the_level_withdraws_what_content_taught(found):
    learning = found(platform="telegram")
    learning.teach(uses_of("snorvel"))
    learning.teach(uses_of("drebbin"), origin=Origin.REPORTED, author="7")
    learning.retrain()
    assert learning.flags(OTHER_TAUNT)
    learning.settings = learning.settings.model_copy(update={"train_on_content": frozenset()})

    plan_refits(learning.settings, learning.database, NOW)

    assert learning.weights is None
    assert learning.refit().level is Level.SCORES
    assert learning.flags(TAUNT) and not learning.flags(OTHER_TAUNT)


def test_a_retraining_at_the_lowered_level_inherits_nothing_from_content(found):
    learning = found(platform="telegram")
    teach_jargon(learning)
    learning.retrain()
    assert learning.flags(CRUEL)
    learning.settings = learning.settings.model_copy(update={"train_on_content": frozenset()})
    learning.teach(uses_of("snorvel"))

    assert learning.retrain().level is Level.SCORES
    assert learning.flags(TAUNT) and not learning.flags(CRUEL)
