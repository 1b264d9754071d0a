"""What came of a retraining, in plain words."""

from collections.abc import Sequence

from upstander.classifiers.community.inputs import Lesson, tally
from upstander.classifiers.training.community.candidate import Candidate, Outcome
from upstander.domain.durations import count
from upstander.domain.retraining import FEWEST_LABELS, FEWEST_OF_EACH, Figures, Retraining


def figures_of(candidate: Candidate, lessons: Sequence[Lesson], live: Retraining | None) -> Figures:
    counts, old, new = tally(lessons), candidate.old, candidate.new
    rival = f"version {live.number}" if live else "the base model"
    if not old or not new:
        reason = _too_few(candidate, len(lessons), live)
    else:
        reason = (
            f"On {count(new.total, 'label')} that it was not fitted on, the new model made "
            f"{count(new.errors, 'mistake')} and {rival} made {old.errors:,}."
        )
        if candidate.outcome is Outcome.UNSAFE:
            reason = (
                "What the labels teach would make the bot flag plainly harmless sentences, or pass plainly "
                "abusive ones. Look for wrong decisions among the latest cases and examples."
            )
        elif candidate.outcome is Outcome.NO_BETTER:
            reason += " That is no clear gain. More decisions and examples will help."
    return Figures(reason, counts[True], counts[False], old, new)


def nothing_new(same: Retraining, live: Retraining | None) -> Figures:
    undone = "" if live and live.id == same.id else ", which was rolled back"
    reason = f"There are no new labels since version {same.number}{undone}. Each decision on a case adds one."
    return Figures(reason, same.figures.abusive, same.figures.harmless)


def _too_few(candidate: Candidate, labels: int, live: Retraining | None) -> str:
    kinds = {"abusive": FEWEST_OF_EACH - candidate.abusive, "harmless": FEWEST_OF_EACH - candidate.harmless}
    lacking = {kind: number for kind, number in kinds.items() if number > 0}
    in_all = max(FEWEST_LABELS - labels, sum(lacking.values()))
    needs = count(in_all, "more label")
    if lacking:
        needs += ", with at least " + " and ".join(f"{number} {kind}" for kind, number in lacking.items())
    since = f" since version {live.number}" if live else ""
    return (
        f"With {candidate.abusive:,} abusive and {candidate.harmless:,} harmless labels{since}, "
        f"a new model cannot be measured. It needs {needs}. Decide cases, or add examples of your own."
    )
