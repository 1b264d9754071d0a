"""What scheduled jobs and a restore tell the moderators."""

from dataclasses import replace

from upstander.domain.retraining import Retraining
from upstander.domain.views.reports import retraining_view
from upstander.domain.views.text import count
from upstander.domain.views.view import Button, Fact, Tone, View


def retrained(retraining: Retraining, community_id: int) -> View:
    return retraining_view(retraining, (Button("Versions", community_id, "models"),))


def model_withdrawn(refit: Retraining) -> View:
    why = (
        "A label was retracted or erased, or the level of learning was lowered, so the model was fitted "
        "again from the labels that stand."
    )
    return View("The base model is now in use alone", (why, refit.figures.reason))


def asking_for_labels(report: View, community_id: int, uncertain: int) -> View:
    """Adds an invitation to label the messages that the bot was unsure of, if there are any."""
    if not uncertain:
        return report
    unsure = (
        f"It let {count(uncertain, 'message')} pass that it was unsure of. Your answers correct its line."
    )
    return replace(
        report,
        blocks=(*report.blocks, Fact("Help it learn", unsure)),
        buttons=(*report.buttons, Button("Label them", community_id, "label")),
    )


def restored_from_backup(last_case: int) -> View:
    later = f"for a case after case {last_case}" if last_case else "from before this message"
    advice = (
        f"If there is a card here {later}, please delete it. The bot no longer knows of it, so it would go "
        "on showing members' words after they have expired or been erased. Decisions and settings since "
        "the backup are lost too: see /queue and /settings."
    )
    return View("The bot was restored from a backup", (advice,), tone=Tone.WARNING)


def job_failed(*, weekly: bool, report: bool) -> View:
    what = "This week's retraining or report" if weekly else "The report" if report else "Retraining"
    what_next = (
        "Moderation goes on as before, and no label is lost. Try /retrain or /stats later. "
        "If it fails again, ask whoever runs the bot to look at its log."
    )
    return View(f"{what} failed", (what_next,), tone=Tone.WARNING)
