"""How many of the input tokens were read from a cache, and how many were written to one."""

from alembic import op
from sqlalchemy import BigInteger, Column

revision, down_revision = "0008", "0007"


def upgrade() -> None:
    for name in ("cached_tokens", "cache_write_tokens"):
        op.add_column("usage", Column(name, BigInteger, nullable=False, server_default="0"))
