"""What moderators chose for a server or a room."""

from alembic import op
from sqlalchemy import JSON, Column, String

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    op.create_table(
        "choices",
        Column("server", String, primary_key=True),
        Column("room", String, primary_key=True),
        Column("chosen", JSON, nullable=False),
    )
