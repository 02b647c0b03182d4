"""A webhook takes its picture only as an address. One that has none becomes an application emoji, and gets one."""

import asyncio
import hashlib
import zlib

import discord
import structlog
from cachetools import LRUCache, TTLCache

from bot.personas.pictures import read_picture, thumbnail
from bot.venue import Face
from cogs.failures import FAILURES, describe

log = structlog.get_logger()

PREFIX = "face_"
MAX_EMOJIS = 2000  # Discord's limit for an application
RECHECK_SECONDS = 600  # for a picture that was replaced on disk, or an upload that failed


class Faces:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._addresses: TTLCache[str, str | None] = TTLCache(MAX_EMOJIS, RECHECK_SECONDS)  # by avatar
        self._uploaded: LRUCache[str, str] = LRUCache(MAX_EMOJIS)  # by emoji name
        self._uploading = asyncio.Lock()

    async def address(self, face: Face) -> str:
        if (avatar := face.avatar) and not avatar.startswith(("http://", "https://")):
            if avatar not in self._addresses:
                self._addresses[avatar] = await self._host(avatar, face.name)
            avatar = self._addresses.get(avatar)
        default = zlib.crc32(face.name.encode()) % len(discord.DefaultAvatar)  # `hash` would differ after a restart
        return avatar or f"{discord.Asset.BASE}/embed/avatars/{default}.png"

    async def _host(self, avatar: str, persona: str) -> str | None:
        try:
            picture = await asyncio.to_thread(read_picture, avatar)
            name = PREFIX + hashlib.sha256(picture).hexdigest()[:24]
            async with self._uploading:
                if name not in self._uploaded:
                    self._uploaded[name] = await self._upload(name, picture)
            return self._uploaded[name]
        except (ValueError, OSError, *FAILURES) as failure:
            cause = describe(failure) if isinstance(failure, FAILURES) else str(failure)
            log.warning("face.unavailable", persona=persona, cause=cause)
            return None

    async def _upload(self, name: str, picture: bytes) -> str:
        emojis = await self._client.fetch_application_emojis()
        if known := next((emoji for emoji in emojis if emoji.name == name), None):
            return known.url
        if len(emojis) >= MAX_EMOJIS and (ours := [emoji for emoji in emojis if emoji.name.startswith(PREFIX)]):
            oldest = min(ours, key=lambda emoji: emoji.id)
            await oldest.delete()
            self._uploaded.pop(oldest.name, None)  # so that it is uploaded again if it is still worn
        image = await asyncio.to_thread(thumbnail, picture)
        return (await self._client.create_application_emoji(name=name, image=image)).url
