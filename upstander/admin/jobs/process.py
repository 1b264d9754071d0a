"""One job, in a process of its own that gives way to the bot: `python -m upstander.admin.jobs.process`.

Its input is a `JobSpec` on one line, and it ends when that input closes. It prints only what went wrong.
"""

import os
import sys
import time
import traceback
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from upstander.config.settings import Settings
from upstander.errors import UpstanderError
from upstander.processes import exit_after, lower_priority
from upstander.storage.queries.jobs import Job

# A job needs the database and the models, and never a token.
_NEEDED = {"home", "database_url", "train_on_content", "images", "model", "image_model"}
_NEEDED |= {"verdict_days", "evidence_days", "label_days"}


@dataclass(frozen=True, slots=True)
class JobSpec:
    job: Job
    values: dict[str, Any]
    now: float

    @classmethod
    def of(cls, job: Job, settings: Settings, now: float) -> Self:
        values = settings.model_dump(mode="json", include=_NEEDED)
        return cls(
            job, values | {"secret_key": settings.secret_key and settings.secret_key.get_secret_value()}, now
        )

    @property
    def settings(self) -> Settings:
        return Settings(**self.values)


def main() -> None:
    lower_priority()
    spec, began = msgspec.json.decode(sys.stdin.buffer.readline(), type=JobSpec), time.monotonic()
    exit_after(lambda: os.read(sys.stdin.fileno(), 1))
    try:
        # Loading the libraries is work too, so it waits until the priority is low.
        from upstander.admin.jobs.handlers import run_job
        from upstander.storage.database import Database

        settings = spec.settings
        with closing(Database.open(settings)) as database:
            run_job(spec.job, settings, database, lambda: spec.now + time.monotonic() - began)
    except Exception as error:
        # Any other exception's message may quote a member.
        place = traceback.extract_tb(error.__traceback__)[-1]
        unexpected = f"{type(error).__name__} in {place.filename}, line {place.lineno}."
        print(error if isinstance(error, UpstanderError) else unexpected)
        sys.exit(1)


if __name__ == "__main__":
    main()
