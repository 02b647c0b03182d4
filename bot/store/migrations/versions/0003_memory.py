"""The rooms that hold memories, and relationships."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, String

revision, down_revision = "0003", "0002"


def upgrade() -> None:
    op.create_table(
        "places",
        Column("room", String, primary_key=True),
        Column("server", String, nullable=False, index=True),
        Column("parent", String),
        Column("judged_by", String, nullable=False),
    )
    op.create_table(
        "relationships",
        *(Column(name, String, primary_key=True) for name in ("server", "persona", "account", "character")),
        *(Column(name, Integer, nullable=False) for name in ("exchanges", "points", "points_today")),
        *(Column(name, Double, nullable=False) for name in ("first_at", "last_at")),
        Column("studied_until", BigInteger, nullable=False),
    )
