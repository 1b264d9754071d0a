"""A history, sent through the bot's own pipeline on a database that is thrown away."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from upstander.bot.judge import Judge
from upstander.bot.pipeline import Pipeline
from upstander.classifiers.classifier import Classifier
from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.process import SHIPPED_MODEL, ImageProcess
from upstander.cli.scan.incidents import Incidents
from upstander.cli.scan.messages import Transcript
from upstander.config.settings import Settings
from upstander.domain.community import Community
from upstander.domain.judgement import Judgement
from upstander.domain.letter import Arrival, Letter
from upstander.domain.message import Chat
from upstander.domain.picture import Picture
from upstander.storage.database import Database
from upstander.storage.files.history import HistoryEntry
from upstander.storage.store import Store

_CHAT = Chat("scan")
# A batch ends at any of these, which bounds both its memory and the wait for its verdicts.
_BATCH_MESSAGES, _BATCH_CHARACTERS, _BATCH_PICTURES = 1000, 500_000, 8
_MISSING = "The picture is not on disk where the file says."
_SWITCHED_OFF = "Pictures are switched off by the `images` setting."


@dataclass(frozen=True, slots=True)
class Judged:
    entry: HistoryEntry
    judgement: Judgement
    pictures: dict[Path, Picture]
    """Those that could be read."""


class _CommunityJudge(Judge):
    """Judges as a real community's bot would, reading that community's database and never writing to it."""

    def __init__(self, classifier: Classifier, database: Database, name: str) -> None:
        super().__init__(classifier)
        self._database = database
        with database.reading() as store:
            community = store.communities.named(name)
        # Today's shields would cover all of the past.
        self._community = replace(community, policy=community.policy.changed(shields={}))

    def judge(
        self, store: Store, dockets: Sequence[tuple[Community, Sequence[Arrival]]]
    ) -> list[list[Judgement]]:
        with self._database.reading() as own:
            return super().judge(own, [(self._community, arrivals) for _, arrivals in dockets])


class Replay:
    def __init__(self, settings: Settings, database: Database, judge: Judge, images: ImageProcess) -> None:
        self._settings, self._database, self._images = settings, database, images
        self._pipeline = Pipeline(settings, database, judge)
        self._transcript = Transcript(_CHAT)
        self.incidents = Incidents()

    def judge(self, entries: Iterable[HistoryEntry]) -> Iterator[Judged]:
        """One for each entry, in order."""
        for batch in _batches(entries):
            arrivals, pictures = zip(*map(self._arrive, batch), strict=True)
            for entry, judgement, read in zip(batch, self._pipeline.process(arrivals), pictures, strict=True):
                assert judgement, "Every message has an id, and there is no desk."
                yield Judged(entry, judgement, read)
            self._gather_incidents(arrivals[-1].at)
        self._gather_incidents(None)

    def _gather_incidents(self, now: float | None) -> None:
        """Take those that have ended out of the database, and with them all else that is no longer needed."""
        with self._database.writing() as store:
            for case in store.replays.ended_incidents(now):
                self.incidents.add(case, store.evidence.of(case), self._transcript.dated)
            if now is not None:
                store.replays.sweep(now)

    def _arrive(self, entry: HistoryEntry) -> tuple[Arrival, dict[Path, Picture]]:
        pictures, unread = {}, [_MISSING] * entry.missing_images
        for path in entry.images:
            try:
                pictures[path] = self._read(path)
            except UnreadableImageError as error:
                unread.append(str(error))
        message = self._transcript.message(entry)
        letter = Letter(message, message.sent_at, unread=tuple(unread))
        return Arrival(letter, message.sent_at, tuple(pictures.values())), pictures

    def _read(self, path: Path) -> Picture:
        if not self._settings.images:
            raise UnreadableImageError(_SWITCHED_OFF)
        return self._images.read_file(path)


@contextmanager
def replaying(settings: Settings, community: str | None) -> Iterator[Replay]:
    classifier = Classifier.load(settings.model)
    with ExitStack() as stack:
        judge = Judge(classifier)
        if community is not None:
            judge = _CommunityJudge(
                classifier, stack.enter_context(closing(Database.open(settings))), community
            )
        home = Path(stack.enter_context(TemporaryDirectory(prefix="upstander-scan-")))
        # The key is never written down, so what a killed scan leaves behind cannot be read.
        own = {"home": home, "database_url": None, "secret_key": SecretStr(secrets.token_urlsafe())}
        settings = settings.model_copy(update=own)
        database = stack.enter_context(closing(Database.open(settings)))
        images = stack.enter_context(ImageProcess(settings.image_model or SHIPPED_MODEL))
        yield Replay(settings, database, judge, images)


def _batches(entries: Iterable[HistoryEntry]) -> Iterator[list[HistoryEntry]]:
    batch: list[HistoryEntry] = []
    characters = pictures = 0
    for entry in entries:
        batch.append(entry)
        characters += len(entry.text)
        pictures += len(entry.images)
        if len(batch) >= _BATCH_MESSAGES or characters >= _BATCH_CHARACTERS or pictures >= _BATCH_PICTURES:
            yield batch
            batch, characters, pictures = [], 0, 0
    if batch:
        yield batch
