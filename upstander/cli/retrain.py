"""`upstander retrain`: the weekly retraining, now."""

import time
from contextlib import closing
from dataclasses import replace

from upstander.cli.options import AnyCommunity


def retrain(community: AnyCommunity = None) -> None:
    """Fit a new model on a community's labels. It is used if it measures better."""
    from upstander.admin.priority import give_way

    give_way()

    from upstander.admin import retraining
    from upstander.classifiers.text.classifier import Classifier
    from upstander.cli.community import at_least_one
    from upstander.cli.terminal import console, notes
    from upstander.cli.views import draw_view
    from upstander.config.settings import load_settings
    from upstander.domain.versions import retraining_view
    from upstander.storage.database import Database

    settings = load_settings()
    with closing(Database.open(settings)) as database:
        with database.reading() as store:
            communities = at_least_one(store, community)
        classifier = Classifier.load(settings.model)
        for one in communities:
            with notes.status("Retraining"):
                view = retraining_view(
                    retraining.retrain(database, one.id, settings, classifier, time.time())
                )
            console.print(draw_view(replace(view, title=f"{one.chat}: {view.title}")))
