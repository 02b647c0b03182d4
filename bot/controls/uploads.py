"""Reading a file that a manager attached to a command."""

import asyncio

from bot.controls.results import RefusalError
from bot.events import Attachment
from bot.personas.cards import MAX_CARD_BYTES, Card, CardError, NamelessError, read_card
from bot.venue import Venue, bytes_of


async def download(file: Attachment, venue: Venue) -> bytes:
    if file.size > MAX_CARD_BYTES:
        raise RefusalError.because("editing.file_too_large", megabytes=MAX_CARD_BYTES // 1_000_000)
    return await bytes_of(file, venue)


async def card_in(file: Attachment, venue: Venue, name: str | None = None) -> Card:
    try:
        return await asyncio.to_thread(read_card, await download(file, venue), file.name, name=name)
    except NamelessError:
        raise RefusalError.because("editing.nameless_card") from None
    except CardError as error:
        raise RefusalError.because("editing.bad_card", why=str(error)) from None
