"""Records to store, in which every piece of content holds `SECRET`."""

from collections import Counter
from dataclasses import replace
from datetime import date

from sqlalchemy import select

from upstander.config.policy import Mode, Policy
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.config.units import DAY
from upstander.domain.action import Action, ActionKind
from upstander.domain.assessment import Assessment, Finding
from upstander.domain.case import Case, CaseKind, Evidence, EvidenceContent, Parties, Purpose
from upstander.domain.community import Rules
from upstander.domain.conversation.turns import Conversation, Stance, Turn
from upstander.domain.label import Content, Label, Origin
from upstander.domain.message import Channel, Chat, Member, Message, Part, QueuedMessage, Source
from upstander.domain.views.view import say
from upstander.storage.queries.communities import Change
from upstander.storage.queries.jobs import JobKind
from upstander.storage.tables import metadata

NOW = 1_800_000_000.0
SECRET = "marzipan"
CHAT = Chat("-1001", "Chess club", "telegram")
ELSEWHERE = Chat("77", "Book club", "discord")
GENERAL = Channel("-1001", "general")
AUTHOR, TARGET, MODERATOR = (Member(str(n), f"{SECRET} {n}") for n in (11, 12, 13))
WORDS = f"you utter {SECRET} \0 🙃"


def message(number=1, text=WORDS, chat=CHAT, **more):
    return Message(chat, GENERAL, str(number), AUTHOR, NOW, (Part(Source.OWN, text),), **more)


def assessment(judged, score=0.9):
    finding = Finding(Source.OWN, judged.parts[0].text, score, "insult", scores={"ngrams": score})
    return Assessment(judged, Rules(Mode.REVIEW, DEFAULT_THRESHOLDS, False), [finding], "1")


def case(community_id, key="1", **changes):
    return replace(
        Case(community_id, CaseKind.MESSAGE, key, Parties(AUTHOR, GENERAL, TARGET), NOW), **changes
    )


def evidence_from(number=1, author=AUTHOR, at=NOW, parts=(Part(Source.OWN, WORDS),)):  # noqa: B008
    return Evidence(
        Purpose.ACCUSING, author, at, EvidenceContent(author.name, parts), GENERAL.id, str(number)
    )


def attack(number=1, at=NOW):
    return Turn(AUTHOR.id, at, str(number), 0.9, target=TARGET.id, certainty=1.0, stance=Stance.ATTACK)


def label(**changes):
    plain = Label(True, Origin.FLAGGED, NOW, "digest", scores={"base": 0.9}, author=AUTHOR.id)
    return replace(plain, **{"content": Content(WORDS), **changes})


def fill(database, chat=CHAT):
    """Put a row in nearly every table. Returns the case."""
    with database.writing() as store:
        here = store.communities.get_or_create(chat).id
        store.communities.set_policy(here, Policy(blocked_words=(SECRET,)))
        store.communities.record(here, Change(NOW, MODERATOR, f"blocked {SECRET}"))
        store.inbox.add([("text", QueuedMessage(message(2, chat=chat), NOW))])
        store.verdicts.add({here: [assessment(message(chat=chat))]}, NOW)
        store.totals.add({(here, date(2027, 1, 15), GENERAL): Counter(messages=1)})
        store.hostile.add(here, GENERAL.id, attack(), evidence_from())
        conversation = Conversation()
        conversation.add(attack(), AUTHOR)
        store.conversations.save({(here, GENERAL.id): conversation})
        opened = store.cases.add(case(here, card_message="5"))
        store.evidence.add(opened, evidence_from(), [store.inbox.upload(SECRET.encode(), NOW)])
        store.strikes.add(opened, AUTHOR.id, NOW + 30 * DAY)
        store.outbox.add(Action(here, ActionKind.REMOVE, NOW, opened.id, AUTHOR, GENERAL.id, "1"))
        store.outbox.announce(here, say(WORDS), NOW)
        store.tickets.issue_code(MODERATOR.id, WORDS, NOW)
        store.labels.add(here, label(case_id=opened.id, fingerprint=SECRET.encode()))
        store.jobs.request(here, JobKind.WEEKLY, NOW + DAY)
    return opened


def rows(database):
    """Every row of every table."""
    with database.engine.connect() as connection:
        return {
            name: [
                dict(row) for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()
            ]
            for name, table in metadata.tables.items()
        }
