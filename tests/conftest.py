import os
import shutil
from pathlib import Path

import pytest

from tests.browser import Browser
from tests.servers import Nats, Postgres

SHARED = Path(__file__).parents[2] / "shared"
SPECS = SHARED / "specs"
NO_SPECS = (
    "Requests to the stand-ins are NOT checked against the platforms' specifications, as ../shared/specs is "
    "missing. docs/architecture.md says how to get them."
)


def pytest_sessionstart():
    if os.environ.get("CI") and not SPECS.is_dir():
        raise pytest.UsageError(f"{NO_SPECS} With CI set, that is a failure.")


def pytest_terminal_summary(terminalreporter):
    if not SPECS.is_dir():
        terminalreporter.write_line(NO_SPECS, yellow=True)


def _lacks(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets beside the checkout."""
    if not (SHARED / "data").is_dir():
        _lacks("needs the public data sets in ../shared/data; docs/training.md says how to prepare them")
    return SHARED


@pytest.fixture(scope="session")
def classifier():
    from upstander import Classifier

    return Classifier.load()


@pytest.fixture
def tesseract():
    if not shutil.which("tesseract"):
        _lacks("needs Tesseract: apt install tesseract-ocr-rus tesseract-ocr-ara")


def _started(server):
    if lack := server.lack():
        _lacks(lack)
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
