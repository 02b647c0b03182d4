"""The websocket half of the loopback Discord: logins, shards, events and resumes."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.e2e.payloads import Json, snowflake

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 10, 11


@dataclass
class Session:
    socket: web.WebSocketResponse
    shard: list[int]
    events: list[Json] = field(default_factory=list)


class Gateway:
    def __init__(self, bot: Json, guilds: dict[str, Json]) -> None:
        self.refuse_with: int | None = None  # a close code with which to answer every login
        self.resumes = 0
        self._bot, self._guilds = bot, guilds
        self._sessions: dict[str, Session] = {}

    async def drop_connections(self) -> None:
        for session in self._sessions.values():
            await session.socket.close(code=4000)

    async def dispatch(self, name: str, data: Json) -> None:
        for session in list(self._sessions.values()):
            index, count = session.shard
            if (int(data.get("guild_id", 0)) >> 22) % count == index:
                await self._send(session, name, data)

    async def _send(self, session: Session, name: str, data: Json) -> None:
        session.events.append({"op": DISPATCH, "t": name, "s": len(session.events) + 1, "d": data})
        with suppress(ConnectionError):  # the event is kept for a resume
            await session.socket.send_json(session.events[-1])

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            if frame.type is not WSMsgType.TEXT:
                break
            packet = frame.json()
            op, data = packet["op"], packet.get("d")
            if op == HEARTBEAT:
                await asyncio.sleep(0.05)  # an instant answer makes discord.py misread its latency
                await socket.send_json({"op": HEARTBEAT_ACK})
            elif op == IDENTIFY and self.refuse_with:
                await socket.close(code=self.refuse_with)
            elif op == IDENTIFY:
                await self._identify(request.host, Session(socket, data.get("shard") or [0, 1]))
            elif op == RESUME:
                session = self._sessions[data["session_id"]]
                session.socket = socket
                self.resumes += 1
                for event in session.events[data["seq"] :]:
                    await socket.send_json(event)
                await self._send(session, "RESUMED", {})
        return socket

    async def _identify(self, address: str, session: Session) -> None:
        session_id = snowflake()
        self._sessions[session_id] = session
        index, count = session.shard
        guilds = [guild for key, guild in self._guilds.items() if (int(key) >> 22) % count == index]
        ready = {"v": 10, "user": self._bot, "session_id": session_id, "shard": session.shard}
        ready |= {"resume_gateway_url": f"ws://{address}/gateway", "application": {"id": self._bot["id"], "flags": 0}}
        ready["guilds"] = [{"id": guild["id"], "unavailable": True} for guild in guilds]
        await self._send(session, "READY", ready)
        for guild in guilds:
            await self._send(session, "GUILD_CREATE", guild)

    @property
    def connections(self) -> int:
        return sum(not session.socket.closed for session in self._sessions.values())
