"""The schema. A change here needs a migration; a test compares the two."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    false,
)

from bot.store.strings import String, Text

metadata = MetaData()

_Serial = BigInteger().with_variant(Integer, "sqlite")  # SQLite counts up only a key declared INTEGER

# The only table that holds words, so that one step redacts and one function erases them all.
records = Table(
    "records",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("kind", String, nullable=False),
    Column("server", String, nullable=False),
    Column("room", String, nullable=False),
    Column("persona", String, nullable=False),
    Column("account", String, nullable=False),
    Column("at", Double, nullable=False),
    Column("text", Text, nullable=False),
    Column("details", JSON, nullable=False),
    Index("records_by_persona", "server", "persona", "kind"),
    Index("records_by_account", "account", "server", "kind"),
    Index("records_by_member", "account", "server", "kind", "persona"),
    Index("records_by_room", "server", "room", "kind", "persona", "at"),
    Index("records_by_time", "kind", "at"),
    sqlite_autoincrement=True,  # an erased record's id is never handed to another
)

sources = Table(
    "sources",
    metadata,
    Column("record", _Serial, ForeignKey("records.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("event", String, index=True),
    Column("account", String, index=True),
    Column("word", String),  # the fingerprint of one word that the record repeats; null if it is made from the whole
)

# What each record means, by one embedding model.
vectors = Table(
    "vectors",
    metadata,
    Column("record", _Serial, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
    Column("model", String, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
    Column("is_placed", Boolean, nullable=False, server_default=false()),  # it is listed in `cells`
)

# The index by words and by meaning: see index.py. Tokens and rooms are checksums.
postings, cells = (
    Table(
        name,
        metadata,
        Column("token", BigInteger, primary_key=True),
        Column("record", _Serial, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True, index=True),
        Column("room", Integer, nullable=False),
        Column(value, kind, nullable=False),
        sqlite_with_rowid=False,
    )
    for name, value, kind in (("postings", "weight", SmallInteger), ("cells", "signs", LargeBinary))
)

# While it has a row, memories up to that id may be missing from `postings`.
backlog = Table("backlog", metadata, Column("until", BigInteger, nullable=False))

# Webhook posts all have one author, so this is the only way to tell who wrote which.
posts = Table(
    "posts",
    metadata,
    Column("id", String, primary_key=True),
    Column("server", String, nullable=False, index=True),
    Column("room", String, nullable=False),
    Column("persona", String, nullable=False),
    Column("account", String, nullable=False),  # whom it answered
    Column("reply_to", String, nullable=False, index=True),
    Index("posts_by_room", "room", "id"),
)

# Whose words each post repeats. These outlast the records, since the post can be read back for as long as it stands.
echoes = Table(
    "echoes",
    metadata,
    Column("post", String, ForeignKey("posts.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("word", String, nullable=False),
    Column("event", String, index=True),
    Column("account", String, index=True),
)

hidden = Table(
    "hidden",
    metadata,
    Column("event", String, primary_key=True),
    Column("server", String, nullable=False, index=True),
)

usage = Table(
    "usage",
    metadata,
    Column("day", Integer, primary_key=True),  # UTC days since the Unix epoch
    Column("server", String, primary_key=True),
    Column("member", String, primary_key=True),
    Column("persona", String, primary_key=True),
    Column("purpose", String, primary_key=True),
    Column("model", String, primary_key=True),
    Column("calls", Integer, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cached_tokens", BigInteger, nullable=False, server_default="0"),  # these two are parts of the input
    Column("cache_write_tokens", BigInteger, nullable=False, server_default="0"),
)

# The queue of promised work. A row stays until its work is done.
timers = Table(
    "timers",
    metadata,
    Column("record", _Serial, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
    Column("due", Double, nullable=False, index=True),
    Column("tries", Integer, nullable=False, server_default="0"),  # those that have begun
    Column("not_before", Double, nullable=False, server_default="0"),  # it is being tried, or rests after a failure
)

choices = Table(
    "choices",
    metadata,
    Column("server", String, primary_key=True),
    Column("room", String, primary_key=True),
    Column("chosen", JSON, nullable=False),
)

# The rooms that hold memories, and the room whose audience stands for each.
places = Table(
    "places",
    metadata,
    Column("room", String, primary_key=True),
    Column("server", String, nullable=False, index=True),
    Column("parent", String),  # a thread's channel
    Column("judged_by", String, nullable=False),
)

relationships = Table(
    "relationships",
    metadata,
    Column("server", String, primary_key=True),
    Column("persona", String, primary_key=True),
    Column("account", String, primary_key=True),
    Column("character", String, primary_key=True),
    Column("exchanges", Integer, nullable=False),
    Column("points", Integer, nullable=False),
    Column("points_today", Integer, nullable=False),
    Column("first_at", Double, nullable=False),
    Column("last_at", Double, nullable=False),
    Column("studied_until", BigInteger, nullable=False),
)

minds = Table(
    "minds",
    metadata,
    Column("server", String, primary_key=True),
    Column("persona", String, primary_key=True),
    Column("mood", JSON, nullable=False),
    Column("exchanges", Integer, nullable=False),
    Column("thought_at", Double, nullable=False),
)

opt_outs = Table("opt_outs", metadata, Column("account", String, primary_key=True))

# What somebody wrote before they erased their data is still on Discord, and must not be read back.
erasures = Table("erasures", metadata, Column("digest", String, primary_key=True), Column("at", Double, nullable=False))
