"""The inbox's table, and the pictures that wait beside it."""

import uuid
from collections.abc import Sequence

from sqlalchemy import bindparam, func, select

from upstander.domain.message import Letter
from upstander.storage.crypto import DamagedRecordError
from upstander.storage.queries.base import Queries
from upstander.storage.tables import inbox, uploads

_NEXT = (
    select(inbox.c.id, inbox.c.sealed)
    .where(inbox.c.lane == bindparam("lane"), inbox.c.chat > bindparam("after"))
    .where(inbox.c.id.not_in(bindparam("taken", expanding=True)))
    .order_by(inbox.c.chat, inbox.c.id)
    .limit(bindparam("most"))
)
_DROP = inbox.delete().where(inbox.c.id.in_(bindparam("ids", expanding=True)))


class Letters(Queries):
    def add(self, letters: Sequence[tuple[str, Letter]]) -> None:
        """Store each letter in its lane."""
        rows = [
            {
                "lane": lane,
                "chat": letter.message.chat.id,
                "received_at": letter.received_at,
                "sealed": self._cipher.seal(letter),
            }
            for lane, letter in letters
        ]
        self._connection.execute(inbox.insert(), rows)

    def next(
        self, lane: str, after_chat: str, most: int, taken: Sequence[int] = ()
    ) -> list[tuple[int, Letter]]:
        """The oldest letters of the chats that follow one, so that chats can take turns."""
        rows = self._rows(_NEXT, lane=lane, after=after_chat, most=most, taken=taken)
        return [(row.id, self._cipher.unseal(row.sealed, Letter)) for row in rows]

    def drop_damaged(self, lane: str) -> None:
        rows = self._connection.execute(select(inbox.c.id, inbox.c.sealed).where(inbox.c.lane == lane))
        self.drop([row.id for row in rows if not self._is_sound(row.sealed)])

    def _is_sound(self, sealed: bytes) -> bool:
        try:
            self._cipher.unseal(sealed, Letter)
        except DamagedRecordError:
            return False
        return True

    def oldest(self, most: int) -> dict[int, tuple[str, Letter]]:
        """Of any lane: each with its lane, under its id."""
        rows = self._rows(select(inbox).order_by(inbox.c.id).limit(most))
        return {row.id: (row.lane, self._cipher.unseal(row.sealed, Letter)) for row in rows}

    def drop(self, ids: Sequence[int]) -> None:
        self._change(_DROP, ids=ids)

    def waiting(self, lane: str) -> dict[str, int]:
        """How many letters each chat has in a lane."""
        query = select(inbox.c.chat, func.count()).where(inbox.c.lane == lane).group_by(inbox.c.chat)
        return {row[0]: row[1] for row in self._rows(query)}

    def upload(self, data: bytes, now: float) -> str:
        upload_id = uuid.uuid4().hex
        self._change(uploads.insert(), id=upload_id, at=now, sealed=self._cipher.seal(data))
        return upload_id

    def uploaded(self, upload_id: str) -> bytes | None:
        sealed = self._connection.scalar(select(uploads.c.sealed).where(uploads.c.id == upload_id))
        return None if sealed is None else self._cipher.unseal(sealed, bytes)

    def discard_uploads(self, ids: Sequence[str]) -> None:
        """Delete those that did not become evidence."""
        self._change(uploads.delete().where(uploads.c.id.in_(ids), uploads.c.evidence_id.is_(None)))
