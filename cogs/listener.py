"""The way in: tells the engine what people write, edit and delete."""

import gc

import discord
import structlog
from cachetools import FIFOCache, LRUCache
from discord.ext.commands import Cog

from bot.app import Hearth
from bot.events import Event
from bot.scenes.activity import Connected, RoomChanged
from cogs.catching_up import CatchingUp
from cogs.client import HearthBot
from cogs.failures import FAILURES, describe
from cogs.translator import answers_a_command, is_quotable

log = structlog.get_logger()

REMEMBERED_MESSAGES, REMEMBERED_EDITS = 10_000, 2000


class Listener(Cog):
    def __init__(self, bot: HearthBot, hearth: Hearth) -> None:
        self._bot = bot
        self._hearth = hearth
        self._heard: FIFOCache[int, None] = FIFOCache(REMEMBERED_MESSAGES)
        self._edits: LRUCache[int, int] = LRUCache(REMEMBERED_EDITS)

    async def cog_load(self) -> None:
        # In place of the bot's own handler: a listener beside it would cost a second task for every message.
        self._bot.event(self.on_message)

    async def cog_unload(self) -> None:
        del self._bot.on_message

    @Cog.listener()
    async def on_ready(self) -> None:
        log.info("discord.ready", servers=len(self._bot.guilds), shards=len(self._bot.shards))
        is_first_run = self._hearth.records.database.is_new and not self._hearth.is_started
        await self._hearth.start()
        if not is_first_run:  # a new session, like a new process, is not told what it missed
            self._hearth.scheduler.soon(self._catch_up())
        await self._hearth.privacy.take_stock({str(guild.id) for guild in self._bot.guilds})
        gc.freeze()  # what start-up loaded lives for ever, and need not be looked through again
        gc.set_threshold(20_000)  # windows keep most of what a message allocates, so frequent collections free little

    @Cog.listener()
    async def on_shard_ready(self, shard: int) -> None:
        """Where there are several, `on_ready` does not follow one shard's new session."""
        if self._hearth.is_started and len(self._bot.shard_ids or range(self._bot.shard_count or 1)) > 1:
            self._hearth.scheduler.soon(self._catch_up(shard))

    async def on_message(self, message: discord.Message) -> None:
        if message.id in self._heard:  # Discord may deliver an event more than once
            return
        self._heard[message.id] = None
        if is_quotable(message) and (event := await self._event(message)):
            await self._hearth.engine.hear(event)

    @Cog.listener()
    async def on_raw_message_edit(self, update: discord.RawMessageUpdateEvent) -> None:
        message = update.message
        # A link preview or a pin is an update too, but leaves the time of the last edit as it was.
        version = hash((message.edited_at, message.content))
        may_differ = message.edited_at is not None or answers_a_command(message)  # which is filled in after a wait
        if is_edit := may_differ and self._edits.get(message.id) != version:
            self._edits[message.id] = version
        if not is_quotable(message) or not (event := await self._event(message)):
            return
        if is_edit:
            await self._hearth.engine.edited(event)
        else:
            self._hearth.engine.changes.previewed(event)

    @Cog.listener()
    async def on_raw_message_delete(self, deletion: discord.RawMessageDeleteEvent) -> None:
        await self._hearth.engine.deleted(str(deletion.channel_id), [str(deletion.message_id)])

    @Cog.listener()
    async def on_raw_bulk_message_delete(self, deletion: discord.RawBulkMessageDeleteEvent) -> None:
        await self._hearth.engine.deleted(str(deletion.channel_id), [str(key) for key in deletion.message_ids])

    @Cog.listener()
    async def on_guild_channel_pins_update(self, channel: discord.abc.GuildChannel | discord.Thread, _: object) -> None:
        parent = str(channel.parent_id) if isinstance(channel, discord.Thread) else None
        self._hearth.activity.publish(RoomChanged(str(channel.id), parent, "pins"))

    @Cog.listener()
    async def on_raw_thread_update(self, update: discord.RawThreadUpdateEvent) -> None:
        self._hearth.activity.publish(RoomChanged(str(update.thread_id), str(update.parent_id), "title"))

    async def _catch_up(self, shard: int | None = None) -> None:
        engine, catching_up = self._hearth.engine, CatchingUp(self._bot, self._hearth, shard)
        engine.absences.note_return()
        self._hearth.activity.publish(Connected())
        self._hearth.scheduler.soon(catching_up.erase_deleted())
        async for event in catching_up.unanswered():
            if int(event.id) not in self._heard:
                self._heard[int(event.id)] = None
                await engine.changes.hear_late(event)

    async def _event(self, message: discord.Message) -> Event | None:
        rooms, translator = self._bot.rooms, self._bot.translator
        if translator.is_ours(message):
            return None
        try:
            room = rooms.of(message) or await rooms.fetch(message.channel.id)
        except FAILURES as failure:
            log.warning("room.unknown", room=str(message.channel.id), error=describe(failure))
            return None
        return translator.event(message, room) if room else None
