import pytest

from tests.fakes.platforms import stage_for


@pytest.fixture
def telegram():
    with stage_for("telegram") as stage:
        yield stage


@pytest.fixture
def discord():
    with stage_for("discord") as stage:
        yield stage
