"""What version 0.1.0 was taught must hold on any other base model.

That version made the database with `labels import` and `retrain`. The chess club's version 1 knows "snorvel",
and its version 2 also cruel jargon and harmless banter. The debating society's labels have only scores, and
uphold a card from 0.8. Never make the file again to pass these tests.
"""

import shutil
import zlib
from contextlib import closing

import msgspec
import numpy as np
import pytest

from tests.admin.learning_fixture import NOW, REVIEW, LearningFixture, judged_by_score, uses_of
from tests.fakes.classifier import FixedClassifier
from tests.storage.keep_database import KEY, RELEASED
from tests.storage.records import CHAT
from upstander.admin.jobs.handlers import run_job
from upstander.admin.jobs.planning import plan_refits
from upstander.bot.pipeline.model_cache import ModelCache
from upstander.classifiers.community.inputs import TextInput
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.community.standard import KNOTS, Standard
from upstander.config.settings import Settings
from upstander.config.units import DAY
from upstander.domain.action import ActionQueue
from upstander.domain.assessment import Basis
from upstander.domain.label import Origin
from upstander.domain.retraining import LOCAL, Level, Metrics, Retraining
from upstander.storage.database import Database

TAUNT, CRUEL = "and that makes you a snorvel", "by the way gus can go on the list"
KIND, BANTER = "by the way gus has the new map", "hey you are a filthy gambit player"


@pytest.fixture(params=[True, False], ids=["with an encoder", "without"])
def upgrade(request):
    return FixedClassifier("next", has_encoder=request.param)


@pytest.fixture
def kept(tmp_path):
    shutil.copy(RELEASED / "0.1.0-taught.db", tmp_path / "upstander.db")
    settings = Settings(home=tmp_path, database_url=None, secret_key=KEY)
    with closing(Database.open(settings)) as database:
        yield lambda classifier, chat=("Chess club", LOCAL): LearningFixture(
            database, settings, classifier, *chat
        )


def decisions(learning):
    return [learning.flags(text) for text in (TAUNT, CRUEL, KIND, BANTER)]


def roll_back(learning, number):
    with learning.database.writing() as store:
        store.models.roll_back(learning.id, number)


def served(learning):
    with learning.database.reading() as store:
        return ModelCache(learning.classifier.version).model(store, store.communities.get(learning.id))


def test_what_was_taught_applies_at_once_and_after_the_refit(kept, upgrade):
    chess = kept(upgrade)
    assert max(verdict.score for verdict in upgrade.classify([TAUNT, CRUEL])) < REVIEW
    assert decisions(chess) == [True, True, False, False]

    refitted = chess.retrain()

    assert (refitted.number, refitted.base_version) == (3, "next")
    assert (refitted.figures.abusive, refitted.figures.harmless) == (64, 60)
    assert decisions(chess) == [True, True, False, False]
    assert chess.refit() is None


def test_repeats_of_labelled_texts_are_still_known(kept, upgrade):
    chess = kept(upgrade)
    with chess.database.reading() as store:
        community = store.communities.get(chess.id)
        found = [
            chess.scorer.score_text(store, community, one.content.text) for one in store.labels.all(chess.id)
        ]
    assert [assessment.worst.basis for assessment in found] == [Basis.REPEAT] * 124


def test_labels_with_only_scores_go_on_counting(kept, upgrade):
    society = kept(upgrade, ("Debating society", "discord"))

    def cards():
        scores = served(society).score([TextInput("", 0.65), TextInput("", 0.9)], upgrade.embed)
        return (scores >= REVIEW).tolist()

    assert cards() == [False, True]
    refitted = society.refit()
    assert (refitted.number, refitted.figures.new.total) == (2, 120)
    assert cards() == [False, True]


def test_a_stored_calibration_becomes_a_standard(kept, upgrade):
    stored = kept(upgrade, ("Debating society", "discord")).weights
    assert "calibration" in msgspec.msgpack.decode(zlib.decompress(stored))
    model = CommunityModel.from_bytes(stored)
    assert model.standard.curve.min() < -0.5
    assert (CommunityModel.from_bytes(model.to_bytes()).standard.curve == model.standard.curve).all()


def test_a_version_that_went_blind_gives_way_to_the_base_model(found, upgrade):
    old = found()
    old.decide(judged_by_score(1.0, 200, wrong=0.3))
    lenient = CommunityModel(Standard(np.full(len(KNOTS), -3.0)))
    with old.database.writing() as store:
        made = Retraining(
            NOW, old.classifier.version, Level.SCORES, store.labels.ids(old.id)[-1], Metrics("")
        )
        store.models.add(old.id, made, lenient.to_bytes())
    upgraded = LearningFixture(old.database, old.settings, upgrade)
    assert not upgraded.flags("you muppet")
    assert upgraded.flags("i will kill you")

    assert "the base model is now in use alone" in upgraded.refit().figures.reason
    assert upgraded.flags("you muppet")


def test_what_0_2_0_was_taught_holds(tmp_path, upgrade):
    shutil.copy(RELEASED / "0.2.0.db", tmp_path / "upstander.db")
    settings = Settings(home=tmp_path, database_url=None, secret_key=KEY)
    with closing(Database.open(settings)) as database:
        learning = LearningFixture(database, settings, upgrade, chat=CHAT)
        assert learning.flags(TAUNT)
        assert learning.refit().number == 2
        assert learning.flags(TAUNT)


def test_a_rollback_reaches_the_old_versions_and_holds(kept, upgrade):
    chess = kept(upgrade)
    chess.refit()
    roll_back(chess, 1)
    assert decisions(chess)[:2] == [True, False]

    assert chess.refit() is None
    assert "which was rolled back" in chess.retrain().figures.reason
    assert decisions(chess)[:2] == [True, False]


def test_a_rollback_made_before_the_upgrade_holds(kept, upgrade):
    chess = kept(upgrade)
    roll_back(chess, 1)
    assert [chess.retrain().number for _ in range(2)] == [3, None]
    assert decisions(chess)[:2] == [True, False]


def test_a_refit_that_learns_nothing_leaves_what_was_carried_over(found, upgrade):
    learning = found(platform="telegram")
    learning.teach(uses_of("snorvel"), origin=Origin.REPORTED)
    learning.retrain()
    with learning.database.writing() as store:
        store.erasure.expire(learning.settings, NOW + (learning.settings.label_days + 1) * DAY)
    upgraded = LearningFixture(learning.database, learning.settings, upgrade, platform="telegram")

    assert not upgraded.refit().promoted
    assert upgraded.flags(TAUNT)
    assert upgraded.refit() is None


def test_the_bot_refits_once_at_its_start_and_troubles_nobody(found, upgrade, classifier):
    """The job loads the shipped model, but what it learns on it does not matter here."""
    learning = found()
    old = LearningFixture(learning.database, learning.settings, upgrade)
    old.teach(uses_of("snorvel"))
    old.retrain()

    def start():
        plan_refits(old.settings, old.database, NOW)
        with old.database.reading() as store:
            return store.jobs.next_due(NOW)

    run_job(start(), old.settings, old.database, lambda: NOW)

    assert [one.base_version for one in old.history] == [classifier.version, "next"]
    assert start() is None
    with old.database.writing() as store:
        assert store.outbox.claim(old.id, ActionQueue.MOD_CHANNEL, NOW, NOW, 9) == []
