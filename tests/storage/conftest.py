from contextlib import closing

import pytest

from tests.storage.records import CHAT
from upstander.config.settings import Settings
from upstander.storage.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    """For a database of each kind that does not exist yet, or is empty."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    return Settings(home=tmp_path / "home", database_url=url, secret_key=None)


@pytest.fixture
def database(settings):
    with closing(Database.open(settings)) as database:
        yield database


@pytest.fixture
def store(database):
    with database.writing() as store:
        yield store


@pytest.fixture
def here(store):
    """A community's id."""
    return store.communities.get_or_create(CHAT).id
