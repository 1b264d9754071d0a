from contextlib import closing

import pytest

from tests.weeks import Past
from upstander.admin.report import weekly_view
from upstander.config.settings import Settings
from upstander.storage.database import Database


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path)


@pytest.fixture
def store(settings):
    with closing(Database.open(settings)) as database, database.writing() as store:
        yield store


@pytest.fixture
def past(store):
    return Past(store)


@pytest.fixture
def view_of(settings):
    return lambda past: weekly_view(past.store, past.community, settings, past.now)
