"""Members' reports, among a case's evidence."""

from collections.abc import Iterable

from upstander.domain.case import ACCUSATIONS, Case, CaseKind, Evidence, Purpose

# The kinds of case whose `Purpose.NOTE` evidence is a member's report.
REPORTABLE = (*ACCUSATIONS, CaseKind.CONCERN)


def reports_in(case: Case, evidence: Iterable[Evidence]) -> list[Evidence]:
    return [item for item in evidence if item.purpose is Purpose.NOTE and case.kind in REPORTABLE]
