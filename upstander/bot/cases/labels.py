"""A moderator's decision on a case, kept as a label."""

from upstander.bot.cases.evidence import digest_of
from upstander.bot.context import CommunityTx
from upstander.domain.assessment import Finding
from upstander.domain.case import Case, CaseKind, Evidence
from upstander.domain.label import Content, Label, Origin
from upstander.domain.retraining import Level, level_of

# From this share of the review threshold, a part of a message may be what a decision is about.
NEAR = 0.6
# A decision on an incident is about its pattern, and says little about any one message.
ORIGINS = {CaseKind.MESSAGE: Origin.FLAGGED, CaseKind.REPORT: Origin.REPORTED}


def label(tx: CommunityTx, case: Case, abusive: bool) -> None:
    """Labels the case's worst words or picture. Other pictures are kept only to know them again."""
    accusing = [item for item in tx.store.evidence.accusing(case) if item.statement]
    if case.kind not in ORIGINS or not accusing:
        return
    # An edit that reopened the case is judged apart from the version that was found harmless.
    cleared = tx.store.labels.cleared_in(case.id)
    accusing = [item for item in accusing if item.digest not in cleared] or accusing
    found = [(f, item) for item in accusing if item.statement for f in item.statement.findings]
    pictures = [(finding, item) for finding, item in found if finding.picture]
    suspect = [pair for pair in found if pair[0].score >= tx.policy.thresholds.review * NEAR]
    if found:
        subject, item = max(suspect or pictures or found, key=lambda pair: pair[0].score)
        beside = {digest_of(tx, finding): (finding, one) for finding, one in pictures}
        beside.pop(digest_of(tx, subject), None)
        for finding, one in beside.values():
            _add(tx, case, one, finding, abusive, Origin.BESIDE)
        _add(tx, case, item, subject, abusive, ORIGINS[case.kind])


def retract(tx: CommunityTx, case: Case) -> None:
    tx.store.labels.retract_case(tx.community.id, case.id, tx.now)


def _add(
    tx: CommunityTx, case: Case, item: Evidence, finding: Finding, abusive: bool, origin: Origin
) -> None:
    assert item.statement and case.parties.moderator
    picture = finding.picture
    keeps_content = level_of(tx.community, tx.settings) is Level.CONTENT and origin is not Origin.BESIDE
    tx.store.labels.add(
        tx.community.id,
        Label(
            abusive,
            origin,
            tx.now,
            digest=digest_of(tx, finding),
            fingerprint=picture.fingerprint if picture else b"",
            scores=finding.scores,
            model_version=item.statement.model_version,
            content=Content(finding.text, picture.features if picture else b"") if keeps_content else None,
            author=item.author.id,
            moderator=case.parties.moderator.id,
            case_id=case.id,
        ),
    )
