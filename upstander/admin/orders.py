"""What the schedule tells a job's process."""

from dataclasses import dataclass
from typing import Any, Self

from upstander.config.settings import Settings
from upstander.storage.jobs import Job

# A job needs the database and the models, and never a token.
_NEEDED = {"home", "database_url", "train_on_content", "images", "model", "image_model"}
_NEEDED |= {"verdict_days", "evidence_days", "label_days"}


@dataclass(frozen=True, slots=True)
class Order:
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
