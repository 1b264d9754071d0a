import socket

import pytest

from tests.fakes import events
from tests.fakes.platforms import fake_for
from upstander.bot.platforms.telegram.adapter import TelegramPlatform
from upstander.domain.views.view import say


def _running(fake, notes=None, **changes):
    return events.attached(fake, TelegramPlatform(events.settings_for(fake, **changes)), notes)


@pytest.fixture
def running():
    return _running


@pytest.fixture
def fake():
    with fake_for("telegram") as fake:
        yield fake


@pytest.fixture(scope="module")
def adapter():
    with fake_for("telegram") as fake, _running(fake) as adapter:
        yield adapter


@pytest.fixture
def notes(adapter):
    adapter.notes.view, adapter.notes.private = say("Done."), False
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
