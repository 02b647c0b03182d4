"""The words that records and posts repeat, and when people erased their data."""

from alembic import op
from sqlalchemy import JSON, Column, Double, ForeignKey, String, column, table

revision, down_revision = "0007", "0006"


def upgrade() -> None:
    op.add_column("sources", Column("word", String))
    op.create_table(
        "echoes",
        Column("post", String, ForeignKey("posts.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("word", String, nullable=False),
        *(Column(name, String, index=True) for name in ("event", "account")),
    )
    op.create_table("erasures", Column("digest", String, primary_key=True), Column("at", Double, nullable=False))

    # These knew their message, and did not go with it.
    records = table("records", column("id"), column("kind"), column("details", JSON))
    sources, connection = table("sources", column("record"), column("event")), op.get_bind()
    for row in connection.execute(records.select().where(records.c.kind.in_(["deferral", "reminder"]))).all():
        connection.execute(sources.update().where(sources.c.record == row.id).values(event=row.details.get("event")))
