"""A moderator's decision on a case, kept as a label."""

from upstander.bot.cases.evidence import digest_of
from upstander.bot.context import Work
from upstander.domain.assessment import Finding
from upstander.domain.case import Case, CaseKind, Evidence
from upstander.domain.incidents import NEAR
from upstander.domain.label import Content, Label, Origin
from upstander.domain.retraining import Level, level_of

# A ruling on an incident is about its pattern, and says little about any one message.
ORIGINS = {CaseKind.MESSAGE: Origin.FLAGGED, CaseKind.REPORT: Origin.REPORTED}


def label(work: Work, case: Case, abusive: bool) -> None:
    """The decision is about the worst words or picture. Other pictures are kept only to know them again."""
    exhibits = [piece for piece in work.store.evidence.exhibits(case) if piece.statement]
    if case.kind not in ORIGINS or not exhibits:
        return
    # An edit that reopened the case is judged apart from the version that was found harmless.
    earlier = work.store.labels.repeats(work.community.id, [piece.digest for piece in exhibits])
    exhibits = [piece for piece in exhibits if earlier.get(piece.digest, True)] or exhibits
    found = [(f, piece) for piece in exhibits if piece.statement for f in piece.statement.findings]
    pictures = [(finding, piece) for finding, piece in found if finding.picture]
    suspect = [pair for pair in found if pair[0].score >= work.policy.thresholds.review * NEAR]
    if found:
        subject, piece = max(suspect or pictures or found, key=lambda pair: pair[0].score)
        beside = {digest_of(work, finding): (finding, one) for finding, one in pictures}
        beside.pop(digest_of(work, subject), None)
        for finding, one in beside.values():
            _add(work, case, one, finding, abusive, Origin.BESIDE)
        _add(work, case, piece, subject, abusive, ORIGINS[case.kind])


def retract(work: Work, case: Case) -> None:
    work.store.labels.retract_case(work.community.id, case.id, work.now)


def _add(work: Work, case: Case, piece: Evidence, finding: Finding, abusive: bool, origin: Origin) -> None:
    assert piece.statement and case.parties.moderator
    picture = finding.picture
    keeps_content = level_of(work.community, work.settings) is Level.CONTENT and origin is not Origin.BESIDE
    work.store.labels.add(
        work.community.id,
        Label(
            abusive,
            origin,
            work.now,
            digest=digest_of(work, finding),
            fingerprint=picture.fingerprint if picture else b"",
            scores=finding.scores,
            model_version=piece.statement.model_version,
            content=Content(finding.text, picture.features if picture else b"") if keeps_content else None,
            author=piece.author.id,
            moderator=case.parties.moderator.id,
            case_id=case.id,
        ),
    )
