"""The inbox's table, and the pictures that wait beside it."""

import uuid
from collections.abc import Iterator, Sequence

from sqlalchemy import bindparam, func, select

from upstander.domain.message import QueuedMessage
from upstander.storage.crypto import DamagedRecordError
from upstander.storage.queries.base import Queries
from upstander.storage.tables import inbox, uploads

_NEXT = (
    select(inbox.c.id, inbox.c.sealed)
    .where(inbox.c.queue == bindparam("queue"), inbox.c.chat > bindparam("after"))
    .where(inbox.c.id.not_in(bindparam("taken", expanding=True)))
    .order_by(inbox.c.chat, inbox.c.turn, inbox.c.id)
    .limit(bindparam("most"))
)
_DROP = inbox.delete().where(inbox.c.id.in_(bindparam("ids", expanding=True)))


class InboxQueries(Queries):
    def add(self, queued_messages: Sequence[tuple[str, QueuedMessage]]) -> None:
        """Stores each message in its queue."""
        rows = [
            {
                "queue": queue,
                "chat": queued.message.chat.id,
                "received_at": queued.received_at,
                "turn": 0 if queued.referral else queued.received_at + queued.set_back,
                "sealed": self._cipher.encrypt(queued),
            }
            for queue, queued in queued_messages
        ]
        self._connection.execute(inbox.insert(), rows)

    def next(
        self, queue: str, after_chat: str, most: int, taken: Sequence[int] = ()
    ) -> Iterator[tuple[int, QueuedMessage]]:
        """The next messages of the chats that follow one, each decrypted only when it is reached."""
        rows = self._rows(_NEXT, queue=queue, after=after_chat, most=most, taken=taken)
        return ((row.id, self._cipher.decrypt(row.sealed, QueuedMessage)) for row in rows)

    def drop_damaged(self, queue: str) -> None:
        rows = self._connection.execute(select(inbox.c.id, inbox.c.sealed).where(inbox.c.queue == queue))
        self.drop([row.id for row in rows if not self._is_sound(row.sealed)])

    def _is_sound(self, sealed: bytes) -> bool:
        try:
            self._cipher.decrypt(sealed, QueuedMessage)
        except DamagedRecordError:
            return False
        return True

    def oldest(self, most: int) -> dict[int, tuple[str, QueuedMessage]]:
        """Of any queue: each with its queue, under its id."""
        rows = self._rows(select(inbox).order_by(inbox.c.id).limit(most))
        return {row.id: (row.queue, self._cipher.decrypt(row.sealed, QueuedMessage)) for row in rows}

    def drop(self, ids: Sequence[int]) -> None:
        self._change(_DROP, ids=ids)

    def waiting(self, queue: str) -> dict[str, int]:
        """How many messages each chat has in a queue."""
        query = select(inbox.c.chat, func.count()).where(inbox.c.queue == queue).group_by(inbox.c.chat)
        return {row[0]: row[1] for row in self._rows(query)}

    def upload(self, data: bytes, now: float) -> str:
        upload_id = uuid.uuid4().hex
        self._change(uploads.insert(), id=upload_id, at=now, sealed=self._cipher.encrypt(data))
        return upload_id

    def uploaded(self, upload_id: str) -> bytes | None:
        sealed = self._connection.scalar(select(uploads.c.sealed).where(uploads.c.id == upload_id))
        return None if sealed is None else self._cipher.decrypt(sealed, bytes)

    def discard_uploads(self, ids: Sequence[str]) -> None:
        """Deletes the uploads that did not become evidence."""
        self._change(uploads.delete().where(uploads.c.id.in_(ids), uploads.c.evidence_id.is_(None)))
