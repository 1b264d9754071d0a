from contextlib import closing

import pytest

from tests.admin.learning_fixture import LearningFixture
from tests.fakes.classifier import FixedClassifier
from upstander.config.settings import Settings
from upstander.storage.database import Database


@pytest.fixture
def found(tmp_path):
    """Found a community. On Telegram it learns from content, and on Discord from scores."""
    settings = Settings(home=tmp_path, database_url=None, secret_key=None, train_on_content="telegram")
    with closing(Database.open(settings)) as database:
        yield lambda *name, **more: LearningFixture(database, settings, FixedClassifier(), *name, **more)


@pytest.fixture
def learning(found):
    return found()
