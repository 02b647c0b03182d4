"""A loopback stand-in for Discord's gateway and REST API, enough for a chat bot to run unmodified."""

import asyncio
import itertools
import json
import re
import time
from collections.abc import Callable
from typing import Any

from aiohttp import web

from tests.e2e.gateway import Gateway
from tests.e2e.payloads import Json, now, snowflake, user
from tests.e2e.post import Post

MEMBER_PERMISSIONS = sum(1 << bit for bit in (6, 10, 11, 14, 15, 16, 18, 31, 35, 38))
VIEW_CHANNEL, SEND_MESSAGES, MANAGE_WEBHOOKS, EVERYTHING = 1 << 10, 1 << 11, 1 << 29, (1 << 50) - 1
MESSAGE_CONTENT = 1 << 19
TEXT, DM, THREAD, STRING_OPTION = 0, 1, 11, 3


def answer(data: Any, status: int = 200) -> web.Response:
    """discord.py accepts JSON only when the content type carries no charset."""
    headers = {"Via": "1.1 google"}  # without it, discord.py takes a 429 for a ban
    return web.Response(body=json.dumps(data).encode(), status=status, content_type="application/json", headers=headers)


class ApiError(Exception):
    def __init__(self, status: int, code: int, message: str, **extra: Any) -> None:
        self.status, self.body = status, {"code": code, "message": message, **extra}


class DiscordServer:
    def __init__(self) -> None:
        self.address = ""
        self.token = "the-bot-token-3141592653"
        self.application_flags = MESSAGE_CONTENT
        self.bot = user("Hearthbot", bot=True)
        self.owner = user("owner")
        self.guilds: dict[str, Json] = {}
        self.channels: dict[str, Json] = {}
        self.messages: dict[str, Json] = {}
        self.webhooks: dict[str, Json] = {}
        self.people: dict[str, Json] = {person["id"]: person for person in (self.bot, self.owner)}
        self.roles: dict[str, list[str]] = {}  # by person; only a request for the member tells of them
        self.commands: dict[str, list[Json]] = {}  # by guild id; the global ones under ""
        self.emojis: list[Json] = []
        self.posts: list[Post] = []
        self.replies: dict[str, list[Post]] = {}  # by interaction token
        self.refused: list[str] = []
        self.unknown_routes: list[str] = []
        # Given a request's body, the error to answer with instead of carrying it out.
        self.fault: Callable[[Any], ApiError | None] = lambda body: None
        self._interactions: dict[str, Json] = {}
        self._echoes: set[asyncio.Task[None]] = set()
        self.gateway = Gateway(self.bot, self.guilds)
        self.app = web.Application(client_max_size=30 << 20)
        self.app.router.add_get("/gateway{rest:/?}", self.gateway.connect)
        self.app.router.add_route("*", "/api/v10/{path:.*}", self._rest)

    # The world. Add guilds and text channels before the bot starts.

    def add_guild(self, name: str, *, webhooks: bool = True) -> str:
        guild_id = str(int(snowflake()) + (len(self.guilds) << 22))
        role = {"color": 0, "colors": {"primary_color": 0}, "hoist": False, "mentionable": False, "flags": 0}
        everyone = {**role, "id": guild_id, "name": "@everyone", "position": 0, "managed": False}
        own = {**role, "id": snowflake(), "name": "Hearthbot", "position": 1, "managed": True}
        everyone["permissions"] = str(MEMBER_PERMISSIONS)
        own |= {"permissions": str(MANAGE_WEBHOOKS if webhooks else 0), "tags": {"bot_id": self.bot["id"]}}
        self.guilds[guild_id] = {
            "id": guild_id, "name": name, "owner_id": self.owner["id"], "roles": [everyone, own],
            "members": [self._member(self.bot, [own["id"]])], "member_count": 1, "channels": [], "threads": [],
            "emojis": [], "stickers": [], "features": [], "joined_at": now(), "unavailable": False,
        }  # fmt: skip
        return guild_id

    def add_channel(self, guild_id: str, name: str, *, only_for: list[Json] | None = None) -> str:
        channel = {"id": snowflake(), "type": TEXT, "guild_id": guild_id, "name": name, "position": 0}
        channel |= {"permission_overwrites": [], "nsfw": False, "parent_id": None}
        if only_for:
            hidden = {"id": guild_id, "type": 0, "allow": "0", "deny": str(VIEW_CHANNEL)}
            shown = [{"id": p["id"], "type": 1, "allow": str(VIEW_CHANNEL), "deny": "0"} for p in (self.bot, *only_for)]
            channel["permission_overwrites"] = [hidden, *shown]
        self.guilds[guild_id]["channels"].append(channel)
        self.channels[channel["id"]] = channel
        return channel["id"]

    def add_dm(self, person: Json) -> str:
        for channel in self.channels.values():
            if channel.get("recipients") == [person]:
                return channel["id"]
        channel = {"id": snowflake(), "type": DM, "recipients": [person]}
        self.channels[channel["id"]] = channel
        return channel["id"]

    async def add_thread(self, parent_id: str, name: str) -> str:
        guild_id = self.channels[parent_id]["guild_id"]
        metadata = {"archived": False, "auto_archive_duration": 1440, "archive_timestamp": now(), "locked": False}
        thread = {"id": snowflake(), "type": THREAD, "guild_id": guild_id, "parent_id": parent_id, "name": name}
        thread |= {"owner_id": self.owner["id"], "message_count": 0, "member_count": 1, "thread_metadata": metadata}
        self.channels[thread["id"]] = thread
        self.guilds[guild_id]["threads"].append(thread)
        await self.gateway.dispatch("THREAD_CREATE", {**thread, "newly_created": True})
        return thread["id"]

    @property
    def standing(self) -> list[Post]:
        """The posts that have not been deleted, as a status line is."""
        return [post for post in self.posts if post.message["id"] in self.messages]

    def command(self, name: str) -> Json | None:
        synced = itertools.chain(*self.commands.values())
        return next((command for command in synced if (command["name"], command.get("type", 1)) == (name, 1)), None)

    # What people do.

    async def say(
        self, channel_id: str, author: Json, text: str, *, reply_to: Json | None = None, **extra: Any
    ) -> Json:
        self.people[author["id"]] = author
        message = self._message(channel_id, author, {"content": text})
        message |= extra
        if self.bot["id"] in text:
            message["mentions"] = [self.bot]
        if reply_to:
            reference = {"type": 0, "message_id": reply_to["id"], "channel_id": channel_id}
            message |= {"type": 19, "message_reference": reference, "referenced_message": reply_to}
            if reply_to["author"]["id"] == self.bot["id"]:
                message["mentions"] = [self.bot]
        await self.gateway.dispatch("MESSAGE_CREATE", message)
        return message

    async def edit(self, message: Json, text: str) -> None:
        message |= {"content": text, "edited_timestamp": now()}
        await self.gateway.dispatch("MESSAGE_UPDATE", message)

    async def delete(self, message: Json) -> None:
        self.messages.pop(message["id"], None)
        keys = ("id", "channel_id", "guild_id")
        await self.gateway.dispatch("MESSAGE_DELETE", {key: message[key] for key in keys if key in message})

    async def set_silenced(self, channel_id: str, is_silenced: bool) -> None:
        """Take away, or give back, the bot's permission to send messages."""
        denial = {"id": self.bot["id"], "type": 1, "allow": "0", "deny": str(SEND_MESSAGES)}
        self.channels[channel_id]["permission_overwrites"] = [denial] if is_silenced else []
        await self.gateway.dispatch("CHANNEL_UPDATE", self.channels[channel_id])

    async def delete_channel(self, channel_id: str) -> None:
        channel = self.channels.pop(channel_id)
        self.guilds[channel["guild_id"]]["channels"].remove(channel)
        self.webhooks = {key: hook for key, hook in self.webhooks.items() if hook["channel_id"] != channel_id}
        await self.gateway.dispatch("CHANNEL_DELETE", channel)

    async def slash(self, channel_id: str, author: Json, path: str, /, **values: Any) -> list[Post]:
        """Run a synced command, such as "trait set"; the list returned fills as the bot answers."""
        name, *subcommands = path.split()
        root = spec = self.command(name)
        for part in subcommands:
            spec = spec and next((option for option in spec.get("options", []) if option["name"] == part), None)
        assert root and spec, f"/{path} is not a synced command"
        known = {option["name"]: option for option in spec.get("options", [])}
        assert values.keys() <= known.keys(), f"/{path} takes {list(known)}, not {list(values)}"
        options = [self._option(known[key], value) for key, value in values.items()]
        for depth, part in enumerate(reversed(subcommands)):
            options = [{"name": part, "type": 1 + depth, "options": options}]
        channel, token = self.channels[channel_id], f"token{snowflake()}"
        permissions = EVERYTHING if author is self.owner else MEMBER_PERMISSIONS
        event = {
            "id": snowflake(), "application_id": self.bot["id"], "type": 2, "token": token, "version": 1,
            "channel": channel, "channel_id": channel_id, "attachment_size_limit": 10 << 20, "locale": "en-US",
            "app_permissions": str(MEMBER_PERMISSIONS), "entitlements": [], "authorizing_integration_owners": {},
            "data": {"id": root["id"], "name": name, "type": 1, "options": options},
        }  # fmt: skip
        if guild_id := channel.get("guild_id"):
            event |= {"guild_id": guild_id, "member": self._member(author) | {"permissions": str(permissions)}}
        else:
            event["user"] = author
        self.people[author["id"]], self._interactions[token], self.replies[token] = author, event, []
        needed = int(root.get("default_member_permissions") or 0)
        if permissions & needed == needed:  # otherwise Discord itself hides the command
            await self.gateway.dispatch("INTERACTION_CREATE", event)
        return self.replies[token]

    @staticmethod
    def _option(spec: Json, value: Any) -> Json:
        """What Discord sends when somebody types this value, or picks the choice that starts with it."""
        picked = (c["value"] for c in spec.get("choices", []) if c["name"].lower().startswith(str(value).lower()))
        value = next(picked, str(value) if spec["type"] == STRING_OPTION else value)
        return {"name": spec["name"], "type": spec["type"], "value": value}

    # REST.

    async def _rest(self, request: web.Request) -> web.Response:
        body: Any = {}
        if request.content_type == "multipart/form-data":
            form = await request.post()
            body = json.loads(str(form["payload_json"]))
            body["files"] = [part.filename for part in form.values() if isinstance(part, web.FileField)]
        elif request.can_read_body:
            body = await request.json()
        try:
            if request.headers.get("Authorization") not in (None, f"Bot {self.token}"):  # webhooks send none
                raise ApiError(401, 0, "401: Unauthorized")
            if fault := self.fault(body):
                raise fault
            result = await self._route(request.method, request.match_info["path"].split("/"), body, request.query)
        except ApiError as error:
            self.refused.append(f"{request.method} {request.path}: {error.body['message']}")
            return answer(error.body, error.status)
        return web.Response(status=204) if result is None else answer(result)

    async def _route(self, method: str, path: list[str], body: Any, query: Any) -> Any:
        match [method, *path]:
            case ["GET", "users", "@me"]:
                return self.bot
            case ["GET", "oauth2", "applications", "@me"] | ["GET", "applications", "@me"]:
                return {
                    "id": self.bot["id"], "name": "Hearthbot", "description": "", "icon": None, "bot_public": True,
                    "bot_require_code_grant": False, "owner": self.owner, "verify_key": "",
                    "flags": self.application_flags,
                }  # fmt: skip
            case ["GET", "gateway", *_]:
                limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
                return {"url": f"ws://{self.address}/gateway", "shards": 1, "session_start_limit": limit}
            case [("GET" | "PUT"), "applications", _, *scope, "commands"]:
                guild_id = scope[-1] if scope else ""
                if method == "PUT":
                    ids = {"application_id": self.bot["id"], "version": "1", "description": ""}
                    self.commands[guild_id] = [ids | command | {"id": snowflake()} for command in body]
                return self.commands.get(guild_id, [])
            case ["GET", "applications", _, "guilds", _, "commands", "permissions"]:
                return []
            case ["GET", "applications", _, "emojis"]:
                return {"items": self.emojis}
            case ["POST", "applications", _, "emojis"]:
                self.emojis.append({"id": snowflake(), "name": body["name"], "roles": []})
                return self.emojis[-1]
            case ["POST", "users", "@me", "channels"]:
                return self.channels[self.add_dm(self.people.get(str(body["recipient_id"]), self.owner))]
            case ["GET", "users", "@me", "guilds"]:
                return [guild for key, guild in self.guilds.items() if int(key) > int(query.get("after", 0))]
            case ["GET", "users", user_id] if user_id in self.people:
                return self.people[user_id]
            case ["GET", "guilds", guild_id, "members", user_id] if user_id in self.people:
                return self._member_of(guild_id, user_id)
            case ["GET", "guilds", guild_id, "webhooks"]:
                return [hook for hook in self.webhooks.values() if hook["guild_id"] == guild_id]
            case ["GET", "guilds", guild_id, ("channels" | "roles") as part]:
                return self.guilds[guild_id][part]
            case ["GET", "guilds", guild_id]:
                return self.guilds[guild_id]
            case [_, "channels", channel_id, *_] if channel_id not in self.channels:
                raise ApiError(404, 10003, "Unknown Channel")
            case ["GET", "channels", channel_id]:
                return self.channels[channel_id]
            case ["POST", "channels", _, "typing"] | [("PUT" | "DELETE"), "channels", _, "thread-members", _]:
                return None
            case [("PUT" | "DELETE"), "channels", _, "messages", _, "reactions", *_]:
                return None
            case ["GET", "channels", channel_id, "messages"]:
                before, after = int(query.get("before", 1 << 63)), int(query.get("after", 0))
                found = [m for m in self.messages.values() if m["channel_id"] == channel_id]
                found, limit = [m for m in found if after < int(m["id"]) < before], int(query.get("limit", 50))
                return (found[:limit] if "after" in query else found[-limit:])[::-1]
            case ["POST", "channels", channel_id, "messages"]:
                return await self._publish(channel_id, self.bot, body)
            case [_, "channels", _, "messages", message_id]:
                return await self._on_message(method, message_id, body)
            case [_, "channels", channel_id, "webhooks"]:
                return self._on_channel_webhooks(method, self.channels[channel_id], body)
            case ["POST", "interactions", _, token, "callback"]:
                post = self._reply(token, body.get("data") or {}) if body["type"] == 4 else None
                info = {"id": self._interactions[token]["id"], "type": 2}
                return {"interaction": info, "resource": {"type": body["type"], **({"message": post} if post else {})}}
            case [_, "webhooks", _, token, *rest] if token in self._interactions:
                return self._on_reply(method, token, rest[-1] if rest else None, body)
            case [_, "webhooks", webhook_id, *_] if webhook_id not in self.webhooks:
                raise ApiError(404, 10015, "Unknown Webhook")
            case ["POST", "webhooks", webhook_id, _]:
                message = await self._execute_webhook(self.webhooks[webhook_id], body, query.get("thread_id"))
                return message if query.get("wait") in ("1", "true", "True") else None
            case [("GET" | "PATCH"), "webhooks", webhook_id, *rest] if len(rest) < 2:
                self.webhooks[webhook_id]["name"] = body.get("name") or self.webhooks[webhook_id]["name"]
                return self.webhooks[webhook_id]
            case ["DELETE", "webhooks", webhook_id, *rest] if len(rest) < 2:
                del self.webhooks[webhook_id]
                return None
            case [_, "webhooks", _, _, "messages", message_id]:
                return await self._on_message(method, message_id, body)
        self.unknown_routes.append(f"{method} /{'/'.join(path)}")
        raise ApiError(404, 0, "This route is not simulated")

    def _on_channel_webhooks(self, method: str, channel: Json, body: Json) -> Any:
        if channel["type"] != TEXT:
            raise ApiError(400, 50024, "Cannot execute action on this channel type")
        if not int(self.guilds[channel["guild_id"]]["roles"][1]["permissions"]) & MANAGE_WEBHOOKS:
            raise ApiError(403, 50013, "Missing Permissions")
        existing = [hook for hook in self.webhooks.values() if hook["channel_id"] == channel["id"]]
        if method == "GET":
            return existing
        if len(existing) >= 15:
            raise ApiError(400, 30007, "Maximum number of webhooks reached (15)")
        hook = {"id": snowflake(), "type": 1, "name": body["name"], "avatar": None, "token": "t" * 68, "user": self.bot}
        hook |= {"channel_id": channel["id"], "guild_id": channel["guild_id"], "application_id": self.bot["id"]}
        self.webhooks[hook["id"]] = hook
        return hook

    async def _execute_webhook(self, hook: Json, body: Json, thread_id: str | None) -> Json:
        name = body.get("username") or hook["name"]
        if len(name) > 80 or re.search("discord|clyde", name, re.IGNORECASE):
            raise ApiError(400, 50035, "Invalid Form Body: username")
        author = {"id": hook["id"], "username": name, "discriminator": "0000", "avatar": None, "bot": True}
        marks = {"webhook_id": hook["id"], "application_id": self.bot["id"]}
        return await self._publish(thread_id or hook["channel_id"], author, body, **marks)

    async def _on_message(self, method: str, message_id: str, body: Json) -> Json | None:
        if not (message := self.messages.get(message_id)):
            raise ApiError(404, 10008, "Unknown Message")
        post = next((post for post in reversed(self.posts) if post.message is message), None)
        if method == "DELETE":
            await self.delete(message)
            return None
        if method == "PATCH" and post:
            self._check(message | body)
            post.edit(body)
            await self.gateway.dispatch("MESSAGE_UPDATE", message | {"edited_timestamp": now()})
        return message

    async def _publish(self, channel_id: str, author: Json, body: Json, **extra: Any) -> Json:
        self._check(body)
        message = self._message(channel_id, author, body)
        message |= extra
        self.posts.append(Post(message, time.monotonic(), time.monotonic(), body.get("allowed_mentions")))
        echo = asyncio.create_task(self.gateway.dispatch("MESSAGE_CREATE", message))
        self._echoes.add(echo)
        echo.add_done_callback(self._echoes.discard)
        return message

    def _on_reply(self, method: str, token: str, message_id: str | None, body: Json) -> Json | None:
        """Follow up on an interaction, or read, edit or delete an answer to it."""
        named = (post for post in self.replies[token] if message_id in ("@original", post.message["id"]))
        if method == "DELETE":
            return None
        if post := next(named, None):
            if method == "PATCH":
                self._check(post.message | body)
                post.edit(body)
            return post.message
        if method == "GET":  # deferred, and still "thinking"
            return self._unlisted(token, {})
        return self._reply(token, body)

    def _unlisted(self, token: str, body: Json) -> Json:
        return self.messages.pop(self._message(self._interactions[token]["channel_id"], self.bot, body)["id"])

    def _reply(self, token: str, body: Json) -> Json:
        self._check(body)
        message = self._unlisted(token, body)
        self.replies[token].append(Post(message, time.monotonic(), time.monotonic(), body.get("allowed_mentions")))
        return message

    @staticmethod
    def _check(body: Json) -> None:
        if len(body.get("content") or "") > 2000:
            raise ApiError(400, 50035, "Invalid Form Body: content must be 2000 or fewer in length")
        if not (body.get("content") or "").strip() and not any(body.get(k) for k in ("embeds", "components", "files")):
            raise ApiError(400, 50006, "Cannot send an empty message")

    @staticmethod
    def _member(person: Json, roles: list[str] | None = None) -> Json:
        return {"user": person, "roles": roles or [], "joined_at": now(), "deaf": False, "mute": False, "flags": 0}

    def _member_of(self, guild_id: str, user_id: str) -> Json:
        if user_id == self.bot["id"]:
            return self.guilds[guild_id]["members"][0]
        return self._member(self.people[user_id], self.roles.get(user_id))

    def _message(self, channel_id: str, author: Json, body: Json) -> Json:
        message = {
            "id": snowflake(), "channel_id": channel_id, "author": author, "content": body.get("content") or "",
            "timestamp": now(), "edited_timestamp": None, "tts": False, "mention_everyone": False, "mentions": [],
            "mention_roles": [], "attachments": [], "embeds": body.get("embeds") or [], "pinned": False, "type": 0,
            "components": body.get("components") or [], "flags": body.get("flags") or 0,
        }  # fmt: skip
        if guild_id := self.channels[channel_id].get("guild_id"):
            message["guild_id"] = guild_id
            if author["discriminator"] != "0000":
                message["member"] = self._member(author)
        self.messages[message["id"]] = message
        return message
