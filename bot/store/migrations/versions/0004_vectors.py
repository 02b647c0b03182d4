"""The embeddings of memories."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, LargeBinary, String

revision, down_revision = "0004", "0003"


def upgrade() -> None:
    serial = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "vectors",
        Column("record", serial, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
        Column("model", String, primary_key=True),
        Column("vector", LargeBinary, nullable=False),
    )
