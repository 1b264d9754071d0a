"""What each community has taught the bot, kept in memory until it changes."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from cachetools import LRUCache

from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.images.reposts import RepostIndex
from upstander.domain.community import Community
from upstander.domain.label import Label
from upstander.domain.picture import Picture
from upstander.storage.crypto import DamagedRecordError
from upstander.storage.store import Store

COMMUNITIES_IN_MEMORY = 200

log = logging.getLogger(__name__)


class _Latest[T]:
    """The current version of a value, for each of the communities that were asked about last."""

    def __init__(self) -> None:
        self._held: LRUCache[int, tuple[int, T]] = LRUCache(COMMUNITIES_IN_MEMORY)
        self._lock = threading.Lock()

    def get(self, community_id: int, version: int, load: Callable[[], T]) -> T:
        with self._lock:
            held = self._held.get(community_id)
            if not held or held[0] != version:
                self._held[community_id] = held = version, load()
            return held[1]


@dataclass(frozen=True, slots=True)
class _ImageIndex:
    index: RepostIndex
    labels: dict[int, Label]


class ModelCache:
    def __init__(self, base_version: str) -> None:
        self._base_version = base_version
        self._models: _Latest[CommunityModel | None] = _Latest()
        self._galleries: _Latest[_ImageIndex] = _Latest()

    def model(self, store: Store, community: Community) -> CommunityModel | None:
        """Its live model, if it has one, as far as that holds on this base model."""

        def load() -> CommunityModel | None:
            try:
                live, weights = store.models.get(community.model_id), store.models.weights(community.model_id)
            except DamagedRecordError:
                log.error(
                    "The model of community %d is damaged, and is left out until /retrain.", community.id
                )
                return None
            if not live or not weights:
                return None
            model = CommunityModel.from_bytes(weights)
            return model if live.base_version == self._base_version else model.carried_over()

        return self._models.get(community.id, community.model_id or 0, load)

    def label_of(self, store: Store, community: Community, picture: Picture) -> Label | None:
        """What moderators said of this picture when it was posted before."""

        def load() -> _ImageIndex:
            labels = {label.id: label for label in store.labels.pictures(community.id)}
            return _ImageIndex(RepostIndex((id, label.fingerprint) for id, label in labels.items()), labels)

        index = self._galleries.get(community.id, community.revision, load)
        return index.labels.get(index.index.match(picture) or 0)
