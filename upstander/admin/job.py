"""One job, in a process of its own that gives way to the bot: `python -m upstander.admin.job`.

Its order is the first line of its input, and it ends when that input closes. It prints only what went wrong.
"""

import os
import sys
import threading
import time
import traceback
from contextlib import closing

import msgspec

from upstander.admin.orders import Order
from upstander.admin.priority import give_way
from upstander.errors import UpstanderError


def main() -> None:
    give_way()
    order, began = msgspec.json.decode(sys.stdin.buffer.readline(), type=Order), time.monotonic()
    threading.Thread(target=_end_with_the_bot, daemon=True).start()
    try:
        # Loading the libraries is work too, so it waits until the priority is low.
        from upstander.admin.work import carry_out
        from upstander.storage.database import Database

        settings = order.settings
        with closing(Database.open(settings)) as database:
            carry_out(order.job, settings, database, lambda: order.now + time.monotonic() - began)
    except Exception as error:
        # Any other exception's message may quote a member.
        place = traceback.extract_tb(error.__traceback__)[-1]
        unexpected = f"{type(error).__name__} in {place.filename}, line {place.lineno}."
        print(error if isinstance(error, UpstanderError) else unexpected)
        sys.exit(1)


def _end_with_the_bot() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
