"""The members of a chat take turns in the inbox."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("inbox", sa.Column("turn", sa.Double(), nullable=False, server_default="0"))
    op.drop_index("ix_inbox_lane_chat_id", "inbox")
    op.create_index("ix_inbox_lane_chat_turn_id", "inbox", ["lane", "chat", "turn", "id"])
