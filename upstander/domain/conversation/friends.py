"""Applies what a community has learnt about roughness between friends."""

from dataclasses import replace

from upstander.domain.assessment import Assessment, Basis, Finding, worst_first
from upstander.domain.label import AMONG_FRIENDS, SCORE_AMONG_FRIENDS
from upstander.domain.message import Source


def among_friends(assessment: Assessment) -> Assessment:
    """Notes that the target takes teasing well, and scores the author's words as moderators do then."""

    def excused(finding: Finding) -> Finding:
        if finding.source is not Source.OWN or finding.basis is not Basis.MODEL:
            return finding
        score = finding.scores.get(SCORE_AMONG_FRIENDS, finding.score)
        return replace(finding, score=score, scores={**finding.scores, AMONG_FRIENDS: 1.0})

    return replace(assessment, findings=worst_first([*map(excused, assessment.findings)], assessment.rules))
