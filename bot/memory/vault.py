"""Secrets that people let slip to a persona: encrypted, kept from every model, and given back only by DM."""

import base64
import hashlib
import os
import secrets
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

import structlog
from filelock import FileLock
from pydantic import SecretStr

from bot.events import Author
from bot.store import Choices, Records, Source
from bot.store.kinds import Secret
from bot.text.redaction import find_secrets
from bot.turns import Turn
from bot.venue import Post, Venue
from bot.wording import say

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

log = structlog.get_logger()

RETURNED = 5


class Vault:
    def __init__(self, records: Records, choices: Choices, venue: Venue, key: SecretStr | None, key_file: Path) -> None:
        self._records = records
        self._choices = choices
        self._venue = venue
        self._key = key
        self._key_file = key_file

    async def keep(self, turn: Turn) -> None:
        """After-work. The stored line has the secret masked; this keeps the whole line beside it, sealed."""
        event = turn.said
        if find_secrets(event.text) and self._choices.remembers(turn.room.server):
            sealed = self._cipher.encrypt(event.text.encode(errors="replace")).hex()
            record = Secret(
                server=turn.room.server,
                room=turn.room.id,
                persona=turn.replies[0].author.id,
                account=event.author.id,
                at=event.at,
                text=sealed,
                sources=[Source(fragment.id, event.author.id) for fragment in turn.fragments],
            )
            await self._records.keep(record)

    async def give_back(self, owner: Author, server: str) -> int:
        """DM the latest to their owner, and return how many. May raise VenueError."""
        from cryptography.fernet import InvalidToken

        kept = await self._records.of(Secret, server=server, account=owner.id, limit=RETURNED)
        for record in reversed(kept):
            try:
                text = say("memory.secret", text=self._cipher.decrypt(bytes.fromhex(record.text)).decode())
            except InvalidToken:
                text = say("memory.secret_lost")
            for start in range(0, len(text), self._venue.max_length):
                await self._venue.dm(owner.id, Post(text=text[start : start + self._venue.max_length]))
        return len(kept)

    @cached_property
    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet  # slow to import, and seldom needed

        key = self._key.get_secret_value() if self._key else _key_in(self._key_file)
        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))


def _key_in(file: Path) -> str:
    """Where there is none, one is made. It is on the disk, whole, before it has that name or seals anything."""
    if key := _read(file):
        return key
    with FileLock(f"{file}.lock"):  # another process may be making one
        if key := _read(file):
            return key
        with NamedTemporaryFile("w", dir=file.parent, prefix=file.name, delete=False) as draft:  # for its owner alone
            draft.write(key := secrets.token_urlsafe(32))
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(file)
        log.warning("secret_key.made", file=str(file), note="keep a copy; it opens nothing that an earlier key sealed")
        return key


def _read(file: Path) -> str:
    return file.read_text().strip("\0").strip() if file.exists() else ""  # a power cut can leave zeros
