"""The models' verdicts on a message, as a community's own labels and policy change them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from upstander.bot.pipeline.model_cache import ModelCache
from upstander.bot.pipeline.wordlists import finder
from upstander.classifiers.images.verdict import is_doubtful, judge_pictures
from upstander.classifiers.text.classifier import MAX_CHARACTERS, Classifier, Depth, classify_on_all_cores
from upstander.classifiers.text.normalise import Plain, normalise, text_digest
from upstander.config.policy import Policy
from upstander.domain.assessment import Assessment, Basis, Finding, worst_first
from upstander.domain.community import Community, Rules, rules_for
from upstander.domain.label import Origin, scores_of
from upstander.domain.message import Channel, Member, Message, Part, QueuedMessage, ScoringInput, Source
from upstander.domain.picture import Picture
from upstander.domain.verdict import ABUSE_CATEGORIES, Verdict
from upstander.storage.store import Store

type Explain = Callable[[str], list[str]]


@dataclass(frozen=True, slots=True)
class _Segment:
    part: Part
    plain: Plain
    read: Plain
    """What the models are to read: the same, without the community's allowed words."""


@dataclass(frozen=True, slots=True)
class _Prepared:
    scoring_input: ScoringInput
    rules: Rules
    passages: list[_Segment]


class MessageScorer:
    """Safe to share between threads."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self._model_cache = ModelCache(classifier.version)

    def assess(
        self, store: Store, groups: Sequence[tuple[Community, Sequence[ScoringInput]]]
    ) -> list[list[Assessment]]:
        """An assessment for each input of each community. The base model reads them all in one batch."""
        all_prepared = [[_prepare(community, one) for one in inputs] for community, inputs in groups]
        verdicts: dict[tuple[str, bool], Verdict] = {}
        for hurried, depth in ((False, Depth.USUAL), (True, Depth.QUICK)):
            heard = (one for each in all_prepared for one in each if one.scoring_input.hurried == hurried)
            if texts := list(dict.fromkeys(segment.read for one in heard for segment in one.passages)):
                scored = classify_on_all_cores(self.classifier, texts, depth)
                verdicts |= {(text, hurried): verdict for text, verdict in scored.items()}
        return [
            self._in_community(store, community, theirs, verdicts)
            for (community, _), theirs in zip(groups, all_prepared, strict=True)
        ]

    def score_text(
        self, store: Store, community: Community, text: str, pictures: Sequence[Picture] = ()
    ) -> Assessment:
        """What an ordinary member would get for posting this."""
        message = Message(community.chat, Channel(""), "", Member(""), 0, (Part(Source.OWN, text),))
        return self.assess(
            store, [(community, [ScoringInput(QueuedMessage(message, 0), 0, tuple(pictures))])]
        )[0][0]

    def explainer(self, store: Store, community: Community) -> Explain:
        """Gives the words that drove a text's score here. It needs the database no longer."""
        model = self._model_cache.model(store, community)
        return partial(model.explain, self.classifier) if model else self.classifier.explain

    def _in_community(
        self,
        store: Store,
        community: Community,
        all_prepared: Sequence[_Prepared],
        verdicts: Mapping[tuple[str, bool], Verdict],
    ) -> list[Assessment]:
        passages = [segment for one in all_prepared for segment in one.passages]
        base = adjusted = [
            verdicts[each.read, one.scoring_input.hurried] for one in all_prepared for each in one.passages
        ]
        if passages and (model := self._model_cache.model(store, community)):
            adjusted = model.adjust(self.classifier, [one.read for one in passages], base)
        digests = [text_digest(store, community.id, one.plain or one.part.text) for one in passages]
        repeats = store.labels.repeats(community.id, set(digests))
        scored = zip(base, adjusted, digests, strict=True)

        assessments = []
        for prepared in all_prepared:
            scoring_input, rules, findings = prepared.scoring_input, prepared.rules, []
            for segment, (by_base, verdict, digest) in zip(prepared.passages, scored, strict=False):
                finding = _finding(community.policy, segment.part, by_base, verdict, scoring_input.hurried)
                if digest in repeats:
                    # Words can be abuse in one place and harmless in the next, unless the model agrees.
                    finding = _as_repeat(finding, repeats[digest], finding.score < rules.thresholds.review)
                findings.append(_with_blocked_words(community.policy, finding, segment.plain))
            findings += self._in_pictures(store, community, scoring_input.pictures)
            assessments.append(
                Assessment(
                    scoring_input.queued.message,
                    rules,
                    worst_first(findings, rules),
                    self.classifier.version,
                    scoring_input.queued.unread,
                    scoring_input.hurried,
                )
            )
        return assessments

    def _in_pictures(self, store: Store, community: Community, pictures: Sequence[Picture]) -> list[Finding]:
        if not pictures:
            return []
        policy, model, findings = community.policy, self._model_cache.model(store, community), []
        read = [replace(picture, words=_without_allowed(policy, picture.words)) for picture in pictures]
        base = judge_pictures(self.classifier, read)
        adjusted = model.judge_pictures(self.classifier, read) if model else base
        for picture, by_base, verdict in zip(pictures, base, adjusted, strict=True):
            finding = _finding(
                policy, Part(Source.PICTURE, picture.words), by_base, verdict, is_doubtful(picture, by_base)
            )
            finding = replace(finding, picture=replace(picture, views=b""))
            finding = _with_blocked_words(policy, finding, picture.words)
            if label := self._model_cache.label_of(store, community, picture):
                # The models' doubt is about their own score, and a moderator has seen this very picture.
                known = replace(finding, doubtful=False)
                finding = _as_repeat(known, label.abusive, label.origin is Origin.BESIDE)
            findings.append(finding)
        return findings


def _prepare(community: Community, scoring_input: ScoringInput) -> _Prepared:
    queued, policy = scoring_input.queued, community.policy
    rules = rules_for(policy, queued.message, scoring_input.at)
    parts = [
        Part(part.source, part.text[start : start + MAX_CHARACTERS])
        for part in queued.message.parts
        if part.source is not Source.QUOTE and (queued.referral or not rules.exempt)
        for start in range(0, len(part.text), MAX_CHARACTERS)
    ]
    return _Prepared(scoring_input, rules, [_segment(policy, part) for part in parts])


def _segment(policy: Policy, part: Part) -> _Segment:
    plain, rest = Plain(normalise(part.text)), _without_allowed(policy, part.text)
    return _Segment(part, plain, plain if rest == part.text else Plain(normalise(rest)))


def _without_allowed(policy: Policy, text: str) -> str:
    if not policy.allowed_words:
        return text
    lines = [finder(policy.allowed_words).subn("", normalise(line)) for line in text.splitlines()]
    return "\n".join(line for line, _ in lines)[:MAX_CHARACTERS] if any(n for _, n in lines) else text


def _finding(policy: Policy, part: Part, by_base: Verdict, verdict: Verdict, doubtful: bool) -> Finding:
    """Where the kind of abuse that fits best is switched off, only the other kinds count."""
    score, category = verdict.score, verdict.category
    if category in policy.categories_off:
        others = [(verdict.categories[n], n) for n in ABUSE_CATEGORIES if n not in policy.categories_off]
        score, category = max(others, default=(0.0, ""))
    if "profanity" not in policy.categories_off and verdict.categories["profanity"] > score:
        score, category = verdict.categories["profanity"], "profanity"
    return Finding(
        part.source,
        part.text,
        score,
        category,
        scores=scores_of(by_base),
        concern=verdict.concern,
        doubtful=doubtful,
        categories=verdict.categories,
    )


def _as_repeat(finding: Finding, abusive: bool, doubtful: bool) -> Finding:
    doubtful = (doubtful or finding.doubtful) and abusive
    return replace(finding, score=float(abusive), basis=Basis.REPEAT, doubtful=doubtful)


def _with_blocked_words(policy: Policy, finding: Finding, text: str) -> Finding:
    if not policy.blocked_words or not finder(policy.blocked_words).search(normalise(text)):
        return finding
    category = finding.category if finding.score >= policy.thresholds.review else Basis.BLOCKED_WORD.value
    # A word may have been misread in a picture.
    doubtful = finding.source is Source.PICTURE and finding.score < policy.thresholds.remove
    return replace(finding, score=1.0, category=category, basis=Basis.BLOCKED_WORD, doubtful=doubtful)
