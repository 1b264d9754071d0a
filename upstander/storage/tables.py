"""The schema. Times are seconds since the epoch, and a column named `sealed` is encrypted.

A column keeps its stored name for good. Where the code calls it something else, `key` says what.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

from upstander.config.policy import LOWEST_THRESHOLD

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# SQLite counts up by itself only in a column declared INTEGER, which has 64 bits there.
Id = BigInteger().with_variant(Integer(), "sqlite")
# A query can use a partial index only if it repeats the index's condition to the letter.
NOTABLE = f"score >= {LOWEST_THRESHOLD}"
IN_ALBUM = "album <> ''"
BY_A_MODERATOR = "moderator <> ''"
UNERASED = "sealed IS NOT NULL"
PENDING = "outcome = 'pending'"


def _table(name: str, *parts: Any) -> Table:
    """Ids are never used again: buttons and model versions refer to them long after."""
    return Table(name, metadata, Column("id", Id, primary_key=True), *parts, sqlite_autoincrement=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _owner(name: str, table: str, **options: Any) -> Column[Any]:
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _community(**options: Any) -> Column[Any]:
    return _owner("community_id", "communities", nullable=False, **options)


def _partial(name: str, condition: str, *columns: str) -> Index:
    return Index(name, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


notes = Table("notes", metadata, Column("key", Text, primary_key=True), _required("value", Text))

communities = _table(
    "communities",
    _required("platform", Text),
    _required("chat", Text),
    Column("former_chat", Text, index=True),
    _required("name", Text),
    _required("sealed", LargeBinary),  # the policy
    _required("desk", Text, key="mod_channel", default="", index=True),
    _required("desk_problem", Text, key="mod_channel_problem", default=""),
    _required("keeper", Text, key="setup_admin", default=""),
    _required("greeted", Boolean, default=False),
    Column("left_at", Double),
    Column("model_id", Id),
    _required("revision", Integer, default=0),
    UniqueConstraint("chat", "platform"),
)

inbox = _table(
    "inbox",
    _required("lane", Text, key="queue"),
    _required("chat", Text),
    _required("received_at", Double),
    _required("sealed", LargeBinary),
    _required("turn", Double, server_default="0"),  # its place in its chat's line
    Index(None, "queue", "chat", "turn", "id"),
)

verdicts = _table(
    "verdicts",
    _community(),
    _required("channel", Text),
    _required("message", Text),
    _required("digest", Text),
    _required("at", Double, index=True),
    _required("author", Text),
    _required("target", Text),
    _required("album", Text),
    _required("score", Double),
    _required("category", Text),
    _required("decision", Text),
    _required("model_version", Text),
    _required("scores", JSON),
    _required("unread", Integer),  # pictures that could not be judged
    _required("hurried", Boolean),
    UniqueConstraint("community_id", "channel", "message", "digest"),
    _partial("ix_verdicts_notable", NOTABLE, "community_id", "at", "score", "channel", "digest"),
    _partial("ix_verdicts_album", IN_ALBUM, "community_id", "album"),
)

COUNTERS = ("messages", "flagged", "hurried", "unread", "negative", "neutral", "positive")
totals = Table(
    "totals",
    metadata,
    _community(primary_key=True),
    Column("day", Integer, primary_key=True),  # `date.toordinal()`, in the community's time zone
    Column("channel", Text, primary_key=True),  # threads and topics count towards their parent
    _required("channel_name", Text),
    *(_required(counter, Integer) for counter in COUNTERS),
)

remarks = _table(
    "remarks",
    _community(),
    _required("channel", Text),
    _required("message", Text),
    _required("author", Text),
    _required("target", Text),
    _required("at", Double, index=True),
    _required("sealed", LargeBinary),
    _required("hostility", Double, server_default="0.8"),
    _required("certainty", Double, server_default="1"),
    *(_required(name, Double, server_default="0") for name in ("warmth", "hurt", "support", "invitation")),
    _required("stance", Text, server_default="attack"),
    Column("case_id", Id),  # the incident that it is part of
    UniqueConstraint("community_id", "target", "channel", "message"),
    Index(None, "community_id", "author"),
    Index(None, "community_id", "target", "id"),
)

conversations = Table(
    "conversations",
    metadata,
    _community(primary_key=True),
    Column("channel", Text, primary_key=True),
    _required("expires_at", Double),  # when the oldest thing in it does
    _required("sealed", LargeBinary),
)

cases = _table(
    "cases",
    _community(),
    _required("kind", Text),
    _required("key", Text),
    _required("state", Text),
    _required("member", Text),
    _required("target", Text),
    _required("moderator", Text),
    _required("channel", Text),  # as in `totals`
    _required("sealed", LargeBinary),  # the parties, with their names
    _required("score", Double),
    _required("category", Text),
    _required("opened_at", Double),
    Column("decided_at", Double),
    _required("automatic", Boolean),
    Column("parent_id", Id, index=True),
    _required("attention", Text),
    _required("ping", Boolean),
    _required("card_desk", Text, key="card_channel"),
    _required("card_message", Text),
    UniqueConstraint("community_id", "key"),
    Index(None, "community_id", "member"),
    Index(None, "community_id", "target"),
    Index(None, "community_id", "opened_at", "kind"),
    # These two hold all that the queue and the week's figures ask, which spares reading the rows.
    Index("ix_cases_queue", "community_id", "state", "kind", "category", "score", "parent_id", "opened_at"),
    _partial(
        "ix_cases_decided",
        BY_A_MODERATOR,
        *("community_id", "decided_at", "moderator", "opened_at", "state", "kind", "automatic", "parent_id"),
    ),
    Index(None, "community_id", "attention", "opened_at"),
)

evidence = _table(
    "evidence",
    _community(),
    _owner("case_id", "cases", nullable=False, index=True),
    _required("purpose", Text),
    _required("author", Text),
    _required("author_kind", Text),
    _required("channel", Text),
    _required("message", Text),
    _required("digest", Text),
    _required("at", Double),
    Column("sealed", LargeBinary),
    Index(None, "community_id", "author"),
    _partial("ix_evidence_unerased", UNERASED, "at"),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Text, primary_key=True),
    _owner("evidence_id", "evidence", index=True),  # empty while the picture waits to be judged
    _required("at", Double),
    _required("sealed", LargeBinary),
)

strikes = _table(
    "strikes",
    _community(),
    _owner("case_id", "cases", nullable=False),
    _required("member", Text),
    _required("expires_at", Double),
    UniqueConstraint("case_id", "member"),
    Index(None, "community_id", "member"),
)

outbox = _table(
    "outbox",
    _community(),
    _owner("case_id", "cases", index=True),
    _required("deed", Text, key="kind"),
    _required("lane", Text, key="queue"),
    _required("member", Text),
    _required("member_kind", Text),
    _required("channel", Text),
    _required("message", Text),
    _required("until", Double),
    Column("subject", Id),
    Column("memo", Text),
    _required("outcome", Text),
    _required("problem", Text),
    _required("attempts", Integer),
    _required("created_at", Double),
    _required("due_at", Double),
    _partial("ix_outbox_pending", PENDING, "community_id", "queue", "due_at"),
    Index(None, "community_id", "kind", "member", "until"),
)

announcements = _table(
    "announcements", _community(), _required("at", Double), _required("sealed", LargeBinary)
)

changes = _table("changes", _community(index=True), _required("at", Double), _required("sealed", LargeBinary))

# Kept so that restoring a backup does not bring back what a member has since had erased.
erasures = _table("erasures", _community(), _required("member", Text), _required("at", Double))

tickets = Table(
    "tickets",
    metadata,
    Column("code", Text, primary_key=True),
    _required("holder", Text),
    _required("expires_at", Double),
    _required("sealed", LargeBinary),
)

labels = _table(
    "labels",
    _community(),
    _required("abusive", Boolean),
    _required("origin", Text),
    _required("at", Double),
    _required("digest", Text),
    Column("fingerprint", LargeBinary),  # encrypted
    _required("scores", JSON),
    _required("model_version", Text),
    Column("sealed", LargeBinary),  # the content
    _required("author", Text),
    _required("moderator", Text),
    Column("case_id", Id, index=True),
    Index(None, "community_id", "digest"),
)

models = _table(
    "models",
    _community(index=True),
    _required("created_at", Double),
    Column("number", Integer),  # empty if it was not promoted
    _required("base_version", Text),
    _required("level", Text),
    _required("last_label_id", Id),  # it was fitted on the labels up to this one
    _required("figures", JSON),
    Column("sealed", LargeBinary),  # empty if it was not promoted, or has been withdrawn
    Column("sealed_words", LargeBinary),
    _required("owed", Boolean, default=False),  # it was withdrawn while live, and a refit is still to come
)

jobs = _table(
    "jobs",
    _community(index=True),
    _required("kind", Text),
    _required("due_at", Double, index=True),
    _required("claimed_until", Double, default=0.0),
    _required("attempts", Integer, default=0),
    _required("slot", Text, default=""),
)
