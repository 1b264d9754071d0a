import socket

import pytest

from tests.fakes import events
from tests.fakes.platforms import stage_for
from upstander.bot.platforms.telegram.adapter import TelegramPlatform
from upstander.domain.views.view import say


def _running(stage, notes=None, **changes):
    return events.attached(stage, TelegramPlatform(events.settings_for(stage, **changes)), notes)


@pytest.fixture
def running():
    return _running


@pytest.fixture
def stage():
    with stage_for("telegram") as stage:
        yield stage


@pytest.fixture(scope="module")
def adapter():
    with stage_for("telegram") as stage, _running(stage) as adapter:
        yield adapter


@pytest.fixture
def notes(adapter):
    adapter.notes.view, adapter.notes.discreet = say("Done."), False
    adapter.notes.invocations.clear()
    return adapter.notes


@pytest.fixture
def club(adapter):
    return adapter.community()


@pytest.fixture
def webhook():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    return {"telegram_webhook_listen": address, "telegram_webhook_url": f"http://{address}/telegram"}


@pytest.fixture(params=["polling", "webhook"])
def way(request, webhook):
    return webhook if request.param == "webhook" else {}
