"""The index for recall. Filling it would take minutes, so that is noted here and done while the bot runs."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, SmallInteger, false

revision, down_revision = "0010", "0009"


def upgrade() -> None:
    serial = BigInteger().with_variant(Integer, "sqlite")
    for name, value, kind in (("postings", "weight", SmallInteger), ("cells", "signs", LargeBinary)):
        op.create_table(
            name,
            Column("token", BigInteger, primary_key=True),
            Column("record", serial, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True, index=True),
            Column("room", Integer, nullable=False),
            Column(value, kind, nullable=False),
            sqlite_with_rowid=False,
        )
    op.create_index("records_by_room", "records", ["server", "room", "kind", "persona", "at"])
    op.create_index("records_by_member", "records", ["account", "server", "kind", "persona"])
    op.add_column("vectors", Column("is_placed", Boolean, nullable=False, server_default=false()))
    op.create_table("backlog", Column("until", BigInteger, nullable=False))
    op.execute("INSERT INTO backlog SELECT id FROM records ORDER BY id DESC LIMIT 1")
