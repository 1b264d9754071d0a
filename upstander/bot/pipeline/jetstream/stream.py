"""One connection to a JetStream work queue. After any fault it is thrown away, and another is made."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

import nats.errors
import nats.js.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.js.api import AckPolicy, ConsumerConfig, DiscardPolicy, RetentionPolicy, StreamConfig

from upstander.bot.pipeline.inbox import CAPACITY
from upstander.config.units import DAY

FAULTS = (nats.errors.Error, OSError, TimeoutError)
ANSWER_SECONDS = 5
# A process renews its hold on what it is working on, so this is how long a dead one's messages wait.
HOLD_SECONDS = 6
# As long as Telegram itself keeps an update that nobody fetches.
LIFETIME = DAY
_NO_MORE = ("404", "408")
_SILENCE = (OSError, nats.errors.NoServersError)
_FULL = (10023, 10077)


class Stream:
    def __init__(self, name: str, ring: Callable[[str], None]) -> None:
        """`ring` is called with a queue when there is news in it."""
        self._name, self._ring = name, ring
        self._client = Client()
        self._subqueues: dict[str, Subscription] = {}
        self._bells: set[str] = set()

    async def open(self, servers: list[str]) -> None:
        await self._client.connect(
            servers,
            name="upstander",
            allow_reconnect=False,
            # The library would otherwise try for two minutes, and say nothing.
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            ping_interval=10,
            error_cb=_ignore,
        )
        self._jetstream = self._client.jetstream(timeout=ANSWER_SECONDS)
        # Creating a stream that exists changes nothing, but only if the operator has not retuned it.
        with suppress(nats.js.errors.NotFoundError):
            await self._jetstream.stream_info(self._name)
            return
        await self._jetstream.add_stream(
            StreamConfig(
                name=self._name,
                subjects=[f"{self._name}.letters.>"],
                retention=RetentionPolicy.WORK_QUEUE,
                max_age=LIFETIME,
                # A full queue refuses what is new, and the sender waits.
                max_msgs_per_subject=CAPACITY,
                discard=DiscardPolicy.NEW,
                discard_new_per_subject=True,
                num_replicas=min(3, len(servers)),
            )
        )

    @property
    def is_open(self) -> bool:
        return self._client.is_connected

    async def close(self) -> None:
        with suppress(*FAULTS):
            await self._client.close()

    async def publish(self, subqueue: str, sealed: bytes) -> None:
        await self._jetstream.publish(f"{self._name}.letters.{subqueue}", sealed)

    async def announce(self, queue: str) -> None:
        await self._client.publish(f"{self._name}.bell.{queue}")

    async def listen(self, queue: str, *, everyone: bool = False) -> None:
        """Of the processes that listen for a queue, one hears each announcement, or else `everyone`."""

        async def heard(_message: Msg) -> None:
            self._ring(queue)

        if queue not in self._bells:
            self._bells.add(queue)
            await self._client.subscribe(f"{self._name}.bell.{queue}", "" if everyone else "one", heard)

    async def pull(self, subqueue: str, most: int) -> list[Msg]:
        """What is there now. The library's `fetch` would wait for a batch to fill."""
        replies = await self._replies(subqueue)
        request = json.dumps({"batch": most, "no_wait": True}).encode()
        subject = f"$JS.API.CONSUMER.MSG.NEXT.{self._name}.{_consumer(subqueue)}"
        await self._client.publish(subject, request, reply=replies.subject)
        found: list[Msg] = []
        while len(found) < most:
            reply = await replies.next_msg(ANSWER_SECONDS)
            if status := (reply.headers or {}).get("Status"):
                if status in _NO_MORE:
                    break
                raise nats.errors.Error(f"it would not hand over messages (status {status})")
            found.append(reply)
        return found

    async def answer(self, receipts: Sequence[str], word: bytes) -> None:
        for receipt in receipts:
            await self._client.publish(receipt, word)

    async def counts(self, subqueue: str) -> tuple[int, int]:
        """How many messages wait, and how many deliveries are over."""
        await self._replies(subqueue)
        state = await self._jetstream.consumer_info(self._name, _consumer(subqueue))
        in_hand, delivered = (
            state.num_ack_pending or 0,
            state.delivered.consumer_seq if state.delivered else 0,
        )
        return (state.num_pending or 0) + in_hand, delivered - in_hand

    async def _replies(self, subqueue: str) -> Subscription:
        if subqueue not in self._subqueues:
            config = ConsumerConfig(
                durable_name=_consumer(subqueue),
                filter_subject=f"{self._name}.letters.{subqueue}",
                ack_policy=AckPolicy.EXPLICIT,
                ack_wait=HOLD_SECONDS,
                max_ack_pending=CAPACITY,
            )
            await self._jetstream.add_consumer(self._name, config)
            self._subqueues.setdefault(subqueue, await self._client.subscribe(self._client.new_inbox()))
        return self._subqueues[subqueue]


def is_refusal(fault: Exception) -> bool:
    """The connection is sound, but the queue or the disk under it is full."""
    return isinstance(fault, nats.js.errors.APIError) and fault.err_code in _FULL


def cause(fault: Exception) -> str:
    if isinstance(fault, nats.js.errors.APIError):
        return fault.description or "JetStream is not switched on, or not ready"
    return "it does not answer" if isinstance(fault, _SILENCE) else str(fault).removeprefix("nats: ")


def _consumer(subqueue: str) -> str:
    return subqueue.replace(".", "-")


async def _ignore(_error: Exception) -> None:
    """The library would log a traceback. The call that the fault interrupts reports it instead."""
