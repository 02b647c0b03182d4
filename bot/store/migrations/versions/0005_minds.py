"""Each persona's mood on each server, and when it last had a thought."""

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, String

revision, down_revision = "0005", "0004"


def upgrade() -> None:
    op.create_table(
        "minds",
        Column("server", String, primary_key=True),
        Column("persona", String, primary_key=True),
        Column("mood", JSON, nullable=False),
        Column("exchanges", Integer, nullable=False),
        Column("thought_at", Double, nullable=False),
    )
