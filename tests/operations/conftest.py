import pytest

from tests.fakes.platforms import fake_for


@pytest.fixture
def telegram():
    with fake_for("telegram") as fake:
        yield fake


@pytest.fixture
def discord():
    with fake_for("discord") as fake:
        yield fake
