"""What the commands on memories and documents share: the store and its embedder, with no engine around them."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from bot.events import Room
from bot.llm.embedder import Embedder
from bot.llm.remote_embedder import embedder_for
from bot.memory import Visibility
from bot.settings import Settings
from bot.store import Database, Records, open_database, rows


@asynccontextmanager
async def open_records(settings: Settings) -> AsyncIterator[tuple[Records, Embedder]]:
    """The embedder is not yet loaded."""
    embedder = embedder_for(settings)
    async with open_database(settings.database_address, settings.data_dir) as database, aclosing(embedder):
        yield Records(database), embedder


async def note_room(settings: Settings, database: Database, room: Room) -> None:
    """Unless the running bot has noted it, since that is better than what a file or an option says."""
    from bot.cli.terminal_venue import TerminalVenue  # slow to import, and a search needs none

    if room.id and not await rows.places(database).find(room=room.id):
        await Visibility(database, TerminalVenue(settings.data_dir)).note(room)
