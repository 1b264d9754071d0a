"""Conversations: each channel's recent turns, and how hostile messages were meant and taken."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# What was stored until now is a hostile reply or mention.
MEASURES = {
    "hostility": "0.8",
    "certainty": "1",
    "warmth": "0",
    "hurt": "0",
    "support": "0",
    "invitation": "0",
}


def upgrade() -> None:
    for name, default in MEASURES.items():
        op.add_column("remarks", sa.Column(name, sa.Double(), nullable=False, server_default=default))
    op.add_column("remarks", sa.Column("stance", sa.Text(), nullable=False, server_default="attack"))
    op.add_column("remarks", sa.Column("case_id", Id))
    op.create_index("ix_remarks_community_id_target_id", "remarks", ["community_id", "target", "id"])
    op.create_table(
        "conversations",
        sa.Column("community_id", Id, nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community_id"], ["communities.id"], name="fk_conversations_community_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("community_id", "channel", name="pk_conversations"),
    )
