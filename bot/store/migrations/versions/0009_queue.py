"""A timer stays until its work is done, and a room's posts can be looked up."""

from alembic import op
from sqlalchemy import Column, Double, Integer

revision, down_revision = "0009", "0008"


def upgrade() -> None:
    op.add_column("timers", Column("tries", Integer, nullable=False, server_default="0"))
    op.add_column("timers", Column("not_before", Double, nullable=False, server_default="0"))
    op.create_index("posts_by_room", "posts", ["room", "id"])
