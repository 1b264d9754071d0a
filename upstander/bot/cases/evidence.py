"""A message, or a person's remark about one, as an item of evidence."""

from dataclasses import replace

from upstander.bot.context import CommunityTx
from upstander.classifiers.text.normalise import text_digest
from upstander.config.units import HOUR
from upstander.domain.assessment import Assessment, Finding
from upstander.domain.case import Case, CaseKind, Evidence, EvidenceContent, Parties, Purpose
from upstander.domain.community import aimed_at
from upstander.domain.message import Line, Member, Message, Part, Source
from upstander.domain.views.text import clip

NOTE_CHARACTERS = 1000


def digest_of(tx: CommunityTx, finding: Finding) -> str:
    if finding.picture:
        return tx.store.digest(tx.community.id, finding.picture.fingerprint or finding.picture.features)
    return text_digest(tx.store, tx.community.id, finding.text)


def evidence_from(tx: CommunityTx, assessment: Assessment, *, as_of_now: bool = False) -> Evidence:
    message = assessment.message
    statement = EvidenceContent(
        message.author.name,
        message.parts,
        tuple(assessment.findings),
        assessment.unread,
        assessment.model_version,
        message.sent_at if message.edited and tx.now - message.sent_at > HOUR else 0.0,
    )
    # Erasure finds a quote by the case's target, so one of anybody else cannot be kept.
    if assessment.target and message.targets and assessment.target.id != message.targets[0].id:
        statement = statement.unquoted()
    at = tx.now if as_of_now or message.edited else min(message.sent_at, tx.now)
    digest = digest_of(tx, assessment.worst)
    return Evidence(Purpose.ACCUSING, message.author, at, statement, message.channel.id, message.id, digest)


def excerpt(tx: CommunityTx, assessment: Assessment) -> Evidence:
    """Makes evidence without its quote, for a case in which erasure could not tell whose that is."""
    item = evidence_from(tx, assessment)
    return replace(item, statement=item.statement and item.statement.unquoted())


def add_context(tx: CommunityTx, case: Case, message: Message) -> None:
    """Keeps the lines before a message with its new case, so that they expire and are erased with it."""
    if not message.before or any(one.purpose is Purpose.CONTEXT for one in tx.store.evidence.of(case)):
        return
    erased = tx.store.erasure.asked_since(tx.community.id, message.before[0].at)
    for line in message.before:
        if line.text and line.author not in erased and line not in message.fragments:
            tx.store.evidence.add(case, replace(from_line(line, message, Purpose.CONTEXT), message=""))


def from_line(line: Line, message: Message, purpose: Purpose) -> Evidence:
    """Makes an item of evidence from one of the lines before a message."""
    author = message.author if line.author == message.author.id else Member(line.author, line.name)
    content = EvidenceContent(line.name, (Part(Source.OWN, line.text),))
    return Evidence(purpose, author, line.at, content, message.channel.id, line.id)


def note(tx: CommunityTx, by: Member, text: str) -> Evidence:
    parts = (Part(Source.OWN, clip(text, NOTE_CHARACTERS)),) if text else ()
    return Evidence(Purpose.NOTE, by, tx.now, EvidenceContent(by.name, parts))


def new_case(tx: CommunityTx, kind: CaseKind, key: str, assessment: Assessment) -> Case:
    message, worst = assessment.message, assessment.worst
    parties = Parties(
        message.author, message.channel, assessment.target or next(iter(aimed_at(message)), None)
    )
    # Under the threshold, the likeliest kind of abuse is only noise.
    category = worst.category if worst.score >= assessment.rules.thresholds.review else ""
    if kind is CaseKind.CONCERN:
        return tx.store.cases.add(Case(tx.community.id, kind, key, parties, tx.now))
    return tx.store.cases.add(Case(tx.community.id, kind, key, parties, tx.now, worst.score, category))
