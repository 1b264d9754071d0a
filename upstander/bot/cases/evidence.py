"""A message, or a person's remark about one, as a piece of evidence."""

from dataclasses import replace

from upstander.bot.context import Work
from upstander.classifiers.text.normalise import text_digest
from upstander.domain.assessment import Finding, Judgement
from upstander.domain.case import Case, CaseKind, Evidence, Parties, Purpose, Statement
from upstander.domain.community import aimed_at
from upstander.domain.message import Member, Part, Source
from upstander.domain.views.text import clip

NOTE_CHARACTERS = 1000


def digest_of(work: Work, finding: Finding) -> str:
    if finding.picture:
        return work.store.digest(work.community.id, finding.picture.fingerprint or finding.picture.features)
    return text_digest(work.store, work.community.id, finding.text)


def exhibit(work: Work, judgement: Judgement, *, as_of_now: bool = False) -> Evidence:
    message = judgement.message
    statement = Statement(
        message.author.name,
        message.parts,
        tuple(judgement.findings),
        judgement.unread,
        judgement.model_version,
    )
    at = work.now if as_of_now or message.edited else min(message.sent_at, work.now)
    digest = digest_of(work, judgement.worst)
    return Evidence(Purpose.EXHIBIT, message.author, at, statement, message.channel.id, message.id, digest)


def excerpt(work: Work, judgement: Judgement) -> Evidence:
    """An exhibit for a case of many messages, where erasure could not tell whom each one quotes."""
    piece = exhibit(work, judgement)
    return replace(piece, statement=piece.statement and piece.statement.unquoted())


def note(work: Work, by: Member, text: str) -> Evidence:
    parts = (Part(Source.OWN, clip(text, NOTE_CHARACTERS)),) if text else ()
    return Evidence(Purpose.NOTE, by, work.now, Statement(by.name, parts))


def new_case(work: Work, kind: CaseKind, key: str, judgement: Judgement) -> Case:
    message, worst = judgement.message, judgement.worst
    parties = Parties(message.author, message.channel, next(iter(aimed_at(message)), None))
    # Under the threshold, the likeliest kind of abuse is only noise.
    category = worst.category if worst.score >= judgement.rules.thresholds.review else ""
    if kind is CaseKind.CONCERN:
        return work.store.cases.add(Case(work.community.id, kind, key, parties, work.now))
    return work.store.cases.add(Case(work.community.id, kind, key, parties, work.now, worst.score, category))
