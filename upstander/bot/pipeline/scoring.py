"""Assesses messages with what each community has taught the bot: its own model, and its labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from upstander.bot.pipeline.base_scoring import Scored, as_read, assessment_of, score
from upstander.bot.pipeline.model_cache import ModelCache
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.text.normalise import text_digest
from upstander.domain.assessment import Assessment, ScoringInput
from upstander.domain.community import Community
from upstander.domain.label import Origin
from upstander.domain.picture import Picture
from upstander.domain.precedent import ruling
from upstander.domain.verdict import is_serious
from upstander.storage.store import Store

type Explain = Callable[[str], list[str]]


class MessageScorer:
    """The base models with each community's own on top. Safe to share between threads."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self._model_cache = ModelCache(classifier.version)

    def assess(self, store: Store, inputs: Sequence[ScoringInput]) -> list[Assessment]:
        """Gives an assessment for each input, in order."""
        scored, by_community = score(self.classifier, inputs), defaultdict(list)
        for one in scored:
            by_community[one.item.community.id].append(one)
        for theirs in by_community.values():
            self._adjust_texts(store, theirs[0].item.community, theirs)
            self._adjust_pictures(store, theirs[0].item.community, theirs)
        return [assessment_of(one, self.classifier.version) for one in scored]

    def score_text(
        self, store: Store, community: Community, text: str, pictures: Sequence[Picture] = ()
    ) -> Assessment:
        """Gives what an ordinary member would get for posting this."""
        return self.assess(store, [ScoringInput.of_text(text, pictures, community)])[0]

    def explainer(self, store: Store, community: Community) -> Explain:
        """Gives the words that drove a text's score here. It needs the database no longer."""
        model = self._model_cache.model(store, community)
        return partial(model.explain, self.classifier) if model else self.classifier.explain

    def _adjust_texts(self, store: Store, community: Community, scored: Sequence[Scored]) -> None:
        if not (segments := [segment for one in scored for segment in one.texts]):
            return
        if model := self._model_cache.model(store, community):
            texts, base = [one.read for one in segments], [one.base for one in segments]
            for segment, verdict in zip(segments, model.adjust(self.classifier, texts, base), strict=True):
                segment.adjusted = verdict
                if verdict.score >= community.policy.thresholds.review:
                    segment.among_friends = model.among_friends(self.classifier, segment.read, segment.base)
        digests = [text_digest(store, community.id, one.plain or one.part.text) for one in segments]
        if not (precedents := store.labels.precedents(community.id, set(digests))):
            return
        earlier = map(precedents.get, digests)
        for one in scored:
            for segment in one.texts:
                if theirs := next(earlier):
                    serious = is_serious(segment.base.categories)
                    segment.labelled = ruling(theirs, one.item.message, segment.plain, serious=serious)
                    # Words can be abuse one day and harmless the next, unless the model agrees.
                    verdict = segment.adjusted or segment.base
                    segment.label_in_doubt = verdict.score < one.rules.thresholds.review

    def _adjust_pictures(self, store: Store, community: Community, scored: Sequence[Scored]) -> None:
        if not (segments := [segment for one in scored for segment in one.pictures]):
            return
        if model := self._model_cache.model(store, community):
            verdicts = model.judge_pictures(self.classifier, as_read(segments))
            for segment, verdict in zip(segments, verdicts, strict=True):
                segment.adjusted = verdict
        for one in scored:
            for segment in one.pictures:
                label = segment.picture and self._model_cache.label_of(store, community, segment.picture)
                # A victim may show a threat, and that frees nobody else to post it.
                anyones = not is_serious(segment.base.categories)
                if label and (label.abusive or anyones or label.author in ("", one.item.message.author.id)):
                    segment.labelled, segment.label_in_doubt = label.abusive, label.origin is Origin.BESIDE
