import os
from pathlib import Path

import pytest

from tests.browser import Browser
from tests.servers import Nats, Postgres

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and platform specifications beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the data sets and platform specifications in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def classifier():
    from upstander import Classifier

    return Classifier.load()


def _started(server):
    if lack := server.lack():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(lack)
    with server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    yield from _started(Postgres())


@pytest.fixture
def nats():
    yield from _started(Nats())


# Playwright holds an event loop while it is open, which would be in the way of later tests.
@pytest.fixture(scope="module")
def browser():
    yield from _started(Browser())
