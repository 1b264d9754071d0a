"""The pictures that a community's moderators have judged, and the search for a repost among them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.images.fingerprint import FINGERPRINT_BYTES, Wording
from upstander.classifiers.images.hashes import HASH_BYTES, MIRROR
from upstander.domain.picture import Picture

# Of 256 bits. Unrelated pictures differ in about half.
_MAX_DISTANCE = 40
# A hash is indexed by its first eight pairs of bytes. A repost shares several with some view, a stranger few.
_KEYS = 8
_CANDIDATES = 200
_COMPARISONS = 12


class KnownPictures:
    """Not safe to change from one thread while another searches."""

    def __init__(self, entries: Iterable[tuple[int, bytes]] = ()) -> None:
        """Take the id and `Picture.fingerprint` of each label, oldest first."""
        self._ids: list[int] = []
        self._fingerprints: list[bytes] = []
        self._keys = np.empty((_KEYS, 0), np.intp)
        self._extend(entries)

    def add(self, label_id: int, fingerprint: bytes) -> None:
        self._extend([(label_id, fingerprint)])

    def match(self, picture: Picture) -> int | None:
        """The id of the closest known picture with the same words; of equals, the latest."""
        if not picture.fingerprint or not self._ids:
            return None
        views = np.frombuffer(picture.fingerprint[:HASH_BYTES] + picture.views, np.uint8)
        views = views.reshape(-1, HASH_BYTES)
        views = np.concatenate([views, views ^ MIRROR])
        words = np.ascontiguousarray(views.view(np.uint64).T)
        wording = Wording.from_bytes(picture.fingerprint[HASH_BYTES:])

        compared: list[tuple[int, int]] = []
        for index in self._candidates(views):
            fingerprint = self._fingerprints[index]
            if wording.could_be_copy_of(Wording.from_bytes(fingerprint[HASH_BYTES:])):
                differences = words ^ np.frombuffer(fingerprint[:HASH_BYTES], np.uint64)[:, None]
                compared.append(
                    (int(np.bitwise_count(differences).sum(axis=0, dtype=np.uint16).min()), index)
                )
                if len(compared) == _COMPARISONS:
                    break
        close = [(-distance, index) for distance, index in compared if distance <= _MAX_DISTANCE]
        return self._ids[max(close)[1]] if close else None

    def _extend(self, entries: Iterable[tuple[int, bytes]]) -> None:
        added = [entry for entry in entries if len(entry[1]) == FINGERPRINT_BYTES]
        self._ids += [label_id for label_id, _ in added]
        self._fingerprints += [fingerprint for _, fingerprint in added]
        keys = np.frombuffer(b"".join(fingerprint[: 2 * _KEYS] for _, fingerprint in added), np.uint16)
        self._keys = np.ascontiguousarray(np.hstack([self._keys, keys.reshape(-1, _KEYS).T]))

    def _candidates(self, views: NDArray[np.uint8]) -> list[int]:
        """The known pictures that share most keys with the views; of equals, the latest first."""
        shared = np.zeros(len(self._ids), np.uint8)
        for known, seen in zip(self._keys, views.view(np.uint16).T, strict=False):
            table = np.zeros(2**16, np.uint8)
            table[seen] = 1
            shared += table.take(known)
        found = np.flatnonzero(shared)
        return list(found[np.argsort(shared[found], kind="stable")[::-1][:_CANDIDATES]].tolist())
