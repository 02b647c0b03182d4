"""One webhook per channel, shared by the whole cast."""

import asyncio
import re

import discord
import structlog
from cachetools import LRUCache, TTLCache

from bot.venue import Face
from cogs.failures import FAILURES, describe
from cogs.framing import NAME_LIMIT

log = structlog.get_logger()

Home = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel | discord.StageChannel

NAME = "Hearthside"
CAPACITY = 10_000
REFUSAL_SECONDS = 600
_REFUSED_NAME = re.compile(r"discord|clyde|```|\A(?:everyone|here)\Z", re.IGNORECASE)


def can_wear(face: Face) -> bool:
    """Whether Discord lets a webhook post under this name."""
    return len(face.name) <= NAME_LIMIT and not _REFUSED_NAME.search(face.name)


class Webhooks:
    def __init__(self) -> None:
        self._by_channel: LRUCache[int, discord.Webhook] = LRUCache(CAPACITY)
        self._ids: LRUCache[int, None] = LRUCache(CAPACITY)
        # Discord bans an address that keeps making requests which it refuses.
        self._refused: TTLCache[int, None] = TTLCache(CAPACITY, REFUSAL_SECONDS)
        self._lookups: dict[int, asyncio.Task[discord.Webhook | None]] = {}

    def owns(self, webhook_id: int) -> bool:
        return webhook_id in self._ids

    def prepare(self, home: Home) -> None:
        """Start finding or making the channel's webhook, unless that is done, under way or bound to fail."""
        if home.id in self._by_channel or home.id in self._lookups or home.id in self._refused:
            return
        if home.permissions_for(home.guild.me).manage_webhooks:
            self._lookups[home.id] = asyncio.create_task(self._look_up(home))

    async def get(self, home: Home) -> discord.Webhook | None:
        """The channel's webhook, or None where we cannot have one."""
        self.prepare(home)
        if lookup := self._lookups.get(home.id):
            return await asyncio.shield(lookup)  # it is shared, so a cancelled turn must not cancel it
        return self._by_channel.get(home.id)

    def discard(self, home: Home, webhook: discord.Webhook) -> None:
        """Drop a webhook that has stopped working, but not the one that another post has made in its place."""
        if self._by_channel.get(home.id) is webhook:
            self.forget(home.id)

    def forget(self, channel_id: int) -> None:
        self._by_channel.pop(channel_id, None)
        self._refused.pop(channel_id, None)

    def cancel_lookups(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()

    async def _look_up(self, home: Home) -> discord.Webhook | None:
        try:
            ours = (webhook for webhook in await home.webhooks() if webhook.token and webhook.user == home.guild.me)
            webhook = next(ours, None) or await home.create_webhook(
                name=NAME, reason="Lets each persona post as itself"
            )
        except FAILURES as failure:
            log.warning("webhook.unavailable", room=str(home.id), error=describe(failure))
            if isinstance(failure, discord.HTTPException) and failure.status < 500:
                self._refused[home.id] = None
            return None
        finally:
            del self._lookups[home.id]
        self._by_channel[home.id], self._ids[webhook.id] = webhook, None
        return webhook
