"""How a change is stored: one flat record. Only the ledger may import this."""

from dataclasses import asdict

from bot.store import Record, Records, Source, tables
from bot.traits.changes import ALL_MEMBERS, Asker, Change, Learned

_KIND = "trait"


async def append(records: Records, change: Change, asker: Asker) -> Change:
    details = {"action": change.action, "by": change.by, "undoes": change.undoes, **asdict(change.trait)}
    record = Record(
        kind=_KIND,
        server=asker.room.server,
        room=asker.room.id,
        persona=change.persona,
        account=change.member,
        at=change.at,
        text=details.pop("description"),
        details=details,
        sources=[Source(None, asker.author.id)],  # no event: deleting the request does not undo the change
    )
    (kept,) = await records.keep(record)
    return _change(kept)


async def read(records: Records, server: str, account: str, persona: str | None) -> list[Change]:
    """The server's changes and this account's own, newest first. There is no way to read anybody else's."""
    visible = tables.records.c.account.in_([ALL_MEMBERS, account])
    found = await records.find(
        visible, kind=_KIND, server=server, limit=None, **({"persona": persona} if persona else {})
    )
    return [_change(record) for record in found]


def _change(record: Record) -> Change:
    details = dict(record.details)
    return Change(
        id=record.id,
        room=record.room,
        persona=record.persona,
        member=record.account,
        at=record.at,
        action=details.pop("action"),
        by=details.pop("by"),
        undoes=details.pop("undoes"),
        trait=Learned(description=record.text, **details),
    )
