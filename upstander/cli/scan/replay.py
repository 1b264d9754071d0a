"""A history, judged a batch at a time as the bot judges a chat."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from upstander.bot.pipeline.names import Names
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.process import ImageProcess
from upstander.classifiers.text.classifier import Classifier
from upstander.cli.pictures import picture_process
from upstander.cli.scan.case_finder import CaseFinder
from upstander.cli.scan.messages import MessageBuilder
from upstander.config.settings import Settings
from upstander.domain.assessment import UNTAUGHT, Assessment, ScoringInput
from upstander.domain.community import Community
from upstander.domain.picture import Picture
from upstander.files.exports import HistoryEntry
from upstander.storage.database import Database

# A batch ends at any of these, which bounds both its memory and the wait for its verdicts.
_BATCH_MESSAGES, _BATCH_CHARACTERS, _BATCH_PICTURES = 1000, 500_000, 8
_MISSING = "The picture is not on disk where the file says. An export has pictures only if it is asked to."
_SWITCHED_OFF = "Pictures are switched off by the `images` setting."


@dataclass(frozen=True, slots=True)
class AssessedEntry:
    entry: HistoryEntry
    assessment: Assessment
    pictures: dict[Path, Picture]
    """Those that could be read."""


@dataclass(frozen=True, slots=True)
class _Scorer:
    """The community whose settings, labels and model count. Its database is only read."""

    scorer: MessageScorer
    database: Database
    community: Community

    def assess(self, inputs: Sequence[ScoringInput]) -> list[Assessment]:
        with self.database.reading() as store:
            return self.scorer.assess(store, inputs)


class Replay:
    def __init__(
        self,
        settings: Settings,
        scratch: Database,
        batch_scorer: _Scorer,
        images: ImageProcess,
        every_case: bool,
    ) -> None:
        self._settings, self._batch_scorer, self._images = settings, batch_scorer, images
        self._builder, self._names = MessageBuilder(), Names()
        self.case_finder = CaseFinder(settings, scratch, self._builder, every_case)

    def assess(self, entries: Iterable[HistoryEntry]) -> Iterator[AssessedEntry]:
        """One for each entry, in order."""
        for batch in _batches(entries):
            inputs, pictures = zip(*map(self._arrive, batch), strict=True)
            new_names = self._names.unjudged(inputs)
            assessments = self._batch_scorer.assess(inputs)
            names = self._batch_scorer.assess(list(new_names.values()))
            self._names.remember(new_names)
            self.case_finder.add(zip(batch, assessments, strict=True), names)
            yield from map(AssessedEntry, batch, assessments, pictures, strict=False)

    def _arrive(self, entry: HistoryEntry) -> tuple[ScoringInput, dict[Path, Picture]]:
        pictures, unread = {}, [_MISSING] * entry.missing_images
        for path in entry.images:
            try:
                pictures[path] = self._read(path)
            except UnreadableImageError as error:
                unread.append(str(error))
        message = self._builder.message(entry)
        read, community = tuple(pictures.values()), self._batch_scorer.community
        return ScoringInput(
            message, message.sent_at, read, unread=tuple(unread), community=community
        ), pictures

    def _read(self, path: Path) -> Picture:
        if not self._settings.images:
            raise UnreadableImageError(_SWITCHED_OFF)
        return self._images.read_file(path)


@contextmanager
def replaying(settings: Settings, community: str | None, every_case: bool = False) -> Iterator[Replay]:
    scorer = MessageScorer(Classifier.load(settings.model))
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(prefix="upstander-scan-")))
        # The key is never written down, so what a killed scan leaves behind cannot be read.
        own = {"home": home, "database_url": None, "secret_key": SecretStr(secrets.token_urlsafe())}
        scratch = stack.enter_context(closing(Database.open(settings.model_copy(update=own))))
        batch_scorer = _Scorer(scorer, scratch, UNTAUGHT)
        if community is not None:
            database = stack.enter_context(closing(Database.open(settings)))
            with database.reading() as store:
                named = store.communities.named(community)
            # Today's shields would cover all of the past.
            batch_scorer = _Scorer(scorer, database, replace(named, policy=named.policy.changed(shields={})))
        images = stack.enter_context(picture_process(settings))
        yield Replay(settings, scratch, batch_scorer, images, every_case)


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
