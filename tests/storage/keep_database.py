"""Keep a small database from this version, which later ones must open. Run it once for each release:

python -m tests.storage.keep_database
"""

import tempfile
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from tests.admin.learning_fixture import uses_of
from tests.storage.records import NOW, TARGET, WORDS, evidence_from, fill, label
from upstander import Classifier
from upstander.admin.learning.retraining import retrain
from upstander.config.settings import Settings
from upstander.domain.assessment import Finding
from upstander.domain.case import EvidenceContent
from upstander.domain.label import Content, Origin
from upstander.domain.message import Source
from upstander.domain.picture import Picture
from upstander.storage.backup import back_up
from upstander.storage.database import Database

RELEASED = Path(__file__).with_name("released")
KEY = "the key of the kept databases"


def main():
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=home, database_url=None, secret_key=KEY)
        with closing(Database.open(settings)) as database:
            opened = fill(database)
            picture = Picture(WORDS, b"fingerprint", b"features", 0.5, b"preview")
            shown = EvidenceContent(
                TARGET.name, findings=(Finding(Source.PICTURE, WORDS, 0.9, "insult", picture=picture),)
            )
            with database.writing() as store:
                store.evidence.add(opened, replace(evidence_from(2, TARGET, NOW + 1), statement=shown))
                for text in uses_of("snorvel"):
                    example = label(
                        origin=Origin.WRITTEN, digest=text, scores={}, author="", content=Content(text)
                    )
                    store.labels.add(opened.community_id, example)
            assert retrain(database, opened.community_id, settings, Classifier.load(), NOW).promoted
        back_up(settings, RELEASED / f"{version('upstander')}.db")


if __name__ == "__main__":
    main()
