from pathlib import Path

import pytest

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
