import pytest

from tests.admin.learning_fixture import NOW, jargon, judged_by_score, uses_of
from upstander.admin.jobs.planning import plan_refits
from upstander.classifiers.text.classifier import Classifier
from upstander.domain.label import Origin
from upstander.domain.retraining import Level
from upstander.storage.queries.jobs import JobKind
from upstander.storage.queries.models import RollbackError
from upstander.storage.tables import models

TAUNT, OTHER_TAUNT = "and that makes you a snorvel", "and that makes you a drebbin"
CRUEL = "by the way gus can go on the list"


def teach_jargon(school):
    for abusive in (True, False):
        texts = [text for text, cruel in jargon() if cruel == abusive]
        for author in range(3):
            school.teach(texts[author::3], abusive, Origin.REPORTED, author=str(author))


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
    for school in (on_discord, on_telegram):
        teach_jargon(school)

    assert not on_discord.retrain().promoted
    assert on_telegram.retrain().level is Level.CONTENT
    assert on_telegram.flags(CRUEL)
    assert not on_discord.flags(CRUEL)
    assert not on_telegram.flags("by the way gus has the new map")


@pytest.mark.parametrize(("authors", "shown"), [(2, False), (3, True)])
def test_a_word_is_shown_only_if_three_members_used_it(found, authors, shown):
    school = found(platform="telegram")
    for author in range(authors):
        school.teach(uses_of("snorvel")[author::authors], origin=Origin.REPORTED, author=str(author))
    assert ("snorvel" in school.retrain().words) is shown
    assert school.flags(TAUNT)


def test_too_few_labels_say_how_many_more(school):
    school.decide([(0.9, True)] * 8 + [(0.6, False)] * 2)
    assert "needs 30 more labels, with at least 3 harmless." in school.retrain().figures.reason
    assert school.weights is None


@pytest.mark.parametrize(("abusive", "lacking"), [(True, "5 harmless"), (False, "5 abusive")])
def test_labels_of_one_class_leave_the_model_as_it_is(school, abusive, lacking):
    one_class = [(score, abusive) for score, _ in judged_by_score(0, 300, seed=1)]
    school.decide(judged_by_score(0.8))
    assert school.retrain().promoted
    live = school.weights
    school.decide(one_class)
    school.teach([text for text, _ in jargon()], abusive)

    retraining = school.retrain()

    assert not retraining.promoted
    assert f"at least {lacking}" in retraining.figures.reason
    assert school.weights == live


def test_a_retracted_label_leaves_no_trace(found):
    school, innocent = found("A"), found("B")
    for one in (school, innocent):
        one.teach(uses_of("snorvel"))
    wrong = school.teach(uses_of("drebbin"))
    school.retrain()
    assert school.flags(OTHER_TAUNT)

    with school.database.writing() as store:
        for label_id in wrong:
            store.labels.retract(school.id, label_id, NOW)
        assert store.jobs.next_due(NOW).kind is JobKind.REFIT
        with pytest.raises(RollbackError, match="no longer be restored"):
            store.models.roll_back(school.id, 1)
    assert not school.flags(OTHER_TAUNT)
    assert school.history[0].words == {}

    assert school.refit().number == 2
    innocent.retrain()
    assert school.weights == innocent.weights is not None
    assert school.refit() is None


def test_erasing_a_member_unlearns_their_words(found):
    school = found(platform="telegram")
    school.teach(uses_of("snorvel"), origin=Origin.REPORTED, author="7")
    assert school.retrain().promoted
    with school.database.writing() as store:
        store.erasure.forget(school.id, "7", NOW)
    assert not school.refit().promoted
    assert not school.flags(TAUNT)


def test_a_label_retracted_in_mid_retraining_is_not_learnt(school):
    ids = school.teach(uses_of("snorvel"))

    class Interrupted(Classifier):
        def classify(self, texts):
            with school.database.writing() as store:
                for label_id in ids:
                    store.labels.retract(school.id, label_id, NOW)
            return super().classify(texts)

    school.classifier = Interrupted.load()
    assert not school.retrain().promoted
    assert len(school.history) == 1


def test_a_rollback_holds_until_there_are_new_labels(school):
    for word in ("snorvel", "drebbin"):
        school.teach(uses_of(word))
        assert school.retrain().promoted
    assert school.flags(TAUNT) and school.flags(OTHER_TAUNT)

    with school.database.writing() as store:
        assert store.models.roll_back(school.id, None) == 1

    assert "no new labels since version 2, which was rolled back" in school.retrain().figures.reason
    assert school.flags(TAUNT) and not school.flags(OTHER_TAUNT)


def test_a_damaged_model_is_fitted_again(school):
    school.teach(uses_of("snorvel"))
    school.retrain()
    with school.database.engine.begin() as connection:
        connection.execute(models.update().values(sealed=b"scratched"))
    assert not school.flags(TAUNT)

    assert school.retrain().number == 2
    assert school.flags(TAUNT)


def test_lowering_the_level_withdraws_what_content_taught(found):
    school = found(platform="telegram")
    school.teach(uses_of("snorvel"))
    school.teach(uses_of("drebbin"), origin=Origin.REPORTED, author="7")
    school.retrain()
    assert school.flags(OTHER_TAUNT)
    school.settings = school.settings.model_copy(update={"train_on_content": frozenset()})

    plan_refits(school.settings, school.database, NOW)

    assert school.weights is None
    assert school.refit().level is Level.SCORES
    assert school.flags(TAUNT) and not school.flags(OTHER_TAUNT)


def test_a_retraining_at_the_lowered_level_inherits_nothing_from_content(found):
    school = found(platform="telegram")
    teach_jargon(school)
    school.retrain()
    assert school.flags(CRUEL)
    school.settings = school.settings.model_copy(update={"train_on_content": frozenset()})
    school.teach(uses_of("snorvel"))

    assert school.retrain().level is Level.SCORES
    assert school.flags(TAUNT) and not school.flags(CRUEL)
