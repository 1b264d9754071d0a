"""Scores messages with the base models and a policy. Needs no database, so `check` and `evaluate` use it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from upstander.bot.pipeline.wordlists import find_blocked, finder
from upstander.classifiers.images.verdict import is_doubtful, judge_pictures
from upstander.classifiers.text.classifier import MAX_CHARACTERS, Classifier, Depth, classify_on_all_cores
from upstander.classifiers.text.normalise import Normalised, normalise
from upstander.classifiers.text.readings import Prepared, prepare
from upstander.config.policy import Policy
from upstander.domain.assessment import Assessment, Basis, Finding, ScoringInput, worst_first
from upstander.domain.community import Rules, rules_for
from upstander.domain.label import SCORE_AMONG_FRIENDS, scores_of
from upstander.domain.message import Part, Source
from upstander.domain.picture import UNREAD_WRITING, Picture
from upstander.domain.verdict import ABUSE_CATEGORIES, LIKELY, Verdict

_UNSCORED = Verdict(0.0, {})


@dataclass(slots=True)
class Segment:
    """One text or picture of a message, on its way to a finding."""

    part: Part
    plain: str
    """A text once normalised, or a picture's words as they are."""
    read: str
    """What the models read: the same, without the community's allowed words."""
    picture: Picture | None = None
    base: Verdict = _UNSCORED
    adjusted: Verdict | None = None
    """The verdict of the community's own model, if it has one."""
    among_friends: float | None = None
    """Its score if it is said between friends, where the community has learnt to excuse that."""
    labelled: bool | None = None
    """Whether moderators found the same words or picture abusive, if they have judged it."""
    label_in_doubt: bool = False
    """Their label may not hold here, so it removes nothing by itself."""


@dataclass(frozen=True, slots=True)
class Scored:
    """A message with the base models' verdicts."""

    item: ScoringInput
    rules: Rules
    texts: list[Segment]
    pictures: list[Segment]


def assess_by_base(classifier: Classifier, inputs: Sequence[ScoringInput]) -> list[Assessment]:
    """Assesses each message without anything that its community has taught the bot."""
    return [assessment_of(one, classifier.version) for one in score(classifier, inputs)]


def score(classifier: Classifier, inputs: Sequence[ScoringInput]) -> list[Scored]:
    """Runs the base models on every part of the messages, in one batch."""
    scored = [_split(item) for item in inputs]
    for hurried, depth in ((False, Depth.USUAL), (True, Depth.QUICK)):
        if segments := [each for one in scored if one.item.hurried == hurried for each in one.texts]:
            verdicts = classify_on_all_cores(classifier, [each.read for each in segments], depth)
            for segment, verdict in zip(segments, verdicts, strict=True):
                segment.base = verdict
    shown = [segment for one in scored for segment in one.pictures]
    for segment, verdict in zip(shown, judge_pictures(classifier, as_read(shown)), strict=True):
        segment.base = verdict
    return scored


def as_read(segments: Sequence[Segment]) -> list[Picture]:
    """The segments' pictures, with the words that the models are to read."""
    return [replace(one.picture, words=one.read) for one in segments if one.picture]


def assessment_of(scored: Scored, model_version: str) -> Assessment:
    """Applies the community's policy to a message's verdicts."""
    item = scored.item
    findings = [_finding(item, segment) for segment in (*scored.texts, *scored.pictures)]
    return Assessment(
        item.message,
        scored.rules,
        worst_first(findings, scored.rules),
        model_version,
        (*item.unread, *(UNREAD_WRITING for one in item.pictures if one.has_unread_writing)),
        item.hurried,
        item.community.id,
        item.referral,
        item.uploads,
        item.follow_up,
    )


def _split(item: ScoringInput) -> Scored:
    """Cuts a message into segments. The exempt are read too, since they may be at risk."""
    policy = item.community.policy
    texts = [
        _segment(policy, Part(part.source, part.text[start : start + MAX_CHARACTERS]))
        for part in item.message.parts
        if part.source is not Source.QUOTE
        for start in range(0, len(part.text), MAX_CHARACTERS)
    ]
    pictures = [
        Segment(Part(Source.PICTURE, one.words), one.words, _unallowed(policy, one.words), one)
        for one in item.pictures
    ]
    return Scored(item, rules_for(policy, item.message, item.at), texts, pictures)


def _segment(policy: Policy, part: Part) -> Segment:
    plain = read = prepare(part.text)
    if policy.allowed_words:
        read = Prepared(plain if (rest := _unallowed(policy, part.text)) == part.text else normalise(rest))
        read.readings = tuple(
            replace(one, text=Normalised(_unallowed(policy, one.text))) for one in plain.readings
        )
    return Segment(part, plain, read)


def _unallowed(policy: Policy, text: str) -> str:
    """The text without the community's allowed words."""
    if not policy.allowed_words:
        return text
    lines = [finder(policy.allowed_words).subn("", normalise(line)) for line in text.splitlines()]
    return "\n".join(line for line, _ in lines)[:MAX_CHARACTERS] if any(n for _, n in lines) else text


def _finding(item: ScoringInput, segment: Segment) -> Finding:
    policy, verdict, picture = item.community.policy, segment.adjusted or segment.base, segment.picture
    score, category = _counted(policy, verdict)
    finding = Finding(
        segment.part.source,
        segment.part.text,
        score,
        category,
        scores=scores_of(segment.base),
        concern=verdict.concern,
        doubtful=is_doubtful(picture, segment.base) if picture else item.hurried,
        picture=picture and replace(picture, views=b""),
        categories=verdict.categories,
        signals=verdict.signals,
    )
    if segment.among_friends is not None and score == verdict.score:
        finding = replace(finding, scores={**finding.scores, SCORE_AMONG_FRIENDS: segment.among_friends})
    if score > segment.base.score and _only_swears(verdict):
        # The community has learnt that swearing counts.
        finding = replace(finding, category="profanity")
    # A label outranks a blocked word in a picture, where the word may have been misread.
    if picture:
        return _with_label(_with_blocked_words(policy, finding, segment.plain), segment)
    return _with_blocked_words(policy, _with_label(finding, segment), segment.plain)


def _counted(policy: Policy, verdict: Verdict) -> tuple[float, str]:
    """The score and the category that count here. If the likeliest kind is switched off, the others do."""
    score, category, kinds = verdict.score, verdict.category, verdict.categories
    if category in policy.categories_off:
        others = [(kinds[name], name) for name in ABUSE_CATEGORIES if name not in policy.categories_off]
        score, category = max(others, default=(0.0, ""))
    if "profanity" not in policy.categories_off and kinds["profanity"] > score:
        return kinds["profanity"], "profanity"
    return score, category


def _only_swears(verdict: Verdict) -> bool:
    return (
        max(verdict.categories[name] for name in ABUSE_CATEGORIES) < LIKELY <= verdict.categories["profanity"]
    )


def _with_label(finding: Finding, segment: Segment) -> Finding:
    """Puts a moderator's label in place of the score. It also ends the models' doubt about a picture."""
    if segment.labelled is None:
        return finding
    doubtful = segment.labelled and (segment.label_in_doubt or (finding.doubtful and not segment.picture))
    return replace(finding, score=float(segment.labelled), basis=Basis.REPEAT, doubtful=doubtful)


def _with_blocked_words(policy: Policy, finding: Finding, text: str) -> Finding:
    if not policy.blocked_words or not (found := find_blocked(policy.blocked_words, text)):
        return finding
    category = finding.category if finding.score >= policy.thresholds.review else Basis.BLOCKED_WORD.value
    # A word may have been misread in a picture, and in a handle it may be someone else's name.
    doubtful = (
        finding.source is Source.PICTURE or found.borrowed
    ) and finding.score < policy.thresholds.remove
    return replace(finding, score=1.0, category=category, basis=Basis.BLOCKED_WORD, doubtful=doubtful)
