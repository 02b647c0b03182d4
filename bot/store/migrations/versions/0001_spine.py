"""Records and their sources, posts, hidden events, usage and timers."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Index, Integer, String, Text

revision, down_revision = "0001", None


def upgrade() -> None:
    serial = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "records",
        Column("id", serial, primary_key=True),
        *(Column(name, String, nullable=False) for name in ("kind", "server", "room", "persona", "account")),
        Column("at", Double, nullable=False),
        Column("text", Text, nullable=False),
        Column("details", JSON, nullable=False),
        Index("records_by_persona", "server", "persona", "kind"),
        Index("records_by_account", "account", "server", "kind"),
        Index("records_by_time", "kind", "at"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sources",
        Column("record", serial, ForeignKey("records.id", ondelete="CASCADE"), nullable=False, index=True),
        *(Column(name, String, index=True) for name in ("event", "account")),
    )
    op.create_table(
        "posts",
        Column("id", String, primary_key=True),
        *(Column(name, String, nullable=False) for name in ("room", "persona", "account")),
        *(Column(name, String, nullable=False, index=True) for name in ("server", "reply_to")),
    )
    op.create_table(
        "hidden", Column("event", String, primary_key=True), Column("server", String, nullable=False, index=True)
    )
    op.create_table(
        "usage",
        Column("day", Integer, primary_key=True),
        *(Column(name, String, primary_key=True) for name in ("server", "member", "persona", "purpose", "model")),
        Column("calls", Integer, nullable=False),
        *(Column(name, BigInteger, nullable=False) for name in ("input_tokens", "output_tokens")),
    )
    op.create_table(
        "timers",
        Column("record", serial, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
        Column("due", Double, nullable=False, index=True),
    )
