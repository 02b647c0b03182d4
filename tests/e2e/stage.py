"""Run the bot as a real process between the loopback Discord and the loopback model server."""

import asyncio
import itertools
import os
import signal
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from aiohttp import web

from tests.e2e.discord_server import DiscordServer
from tests.e2e.model_server import CHAT_MODEL, UTILITY_MODEL, ModelServer
from tests.e2e.payloads import Json, snowflake, user
from tests.e2e.post import Post

PERSONAS = {
    "mira": "name: Mira\ndescription: A dry-witted astronomer who loves the night sky, telescopes and meteors.\n"
    "traits:\n  - name: deadpan\n    description: Understates everything.\n    strength: 0.8\n",
    "rook": "name: Rook\naliases: [Rookie]\ndescription: A gruff innkeeper who knows ale, roads and local gossip.\n",
}
COMMAND = Path(sysconfig.get_path("scripts")) / "hearthside"
REDIRECT = Path(__file__).parent / "redirect"
MODEL_KEY = "the-model-key-2718281828"
READY = "discord.ready"
PASSED_ON = ("PATH", "HOME", "LANG", "HF_", "SSL_", "REQUESTS_")


class Stage:
    """Arrange the world, then `await stage.start()`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.command: tuple[Any, ...] = (COMMAND, "run")
        self.is_piped = False  # its standard input and output
        self.discord, self.model = DiscordServer(), ModelServer()
        self.guild = self.discord.add_guild("Tavern")
        self.general = self.discord.add_channel(self.guild, "general")
        self.ana, self.ben, self.owner = user("ana"), user("ben"), self.discord.owner
        self.personas = dict(PERSONAS)
        self.env: dict[str, str] = {}
        self.quiet_s = 1.5  # how long a silence means that the bot has finished
        self.process: asyncio.subprocess.Process | None = None
        self.model_url = ""
        self._runners: list[web.AppRunner] = []

    async def __aenter__(self) -> Self:
        self.discord.address = await self._serve(self.discord.app)
        self.model_url = f"http://{await self._serve(self.model.app)}/v1"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop(signal.SIGKILL)
        for runner in self._runners:
            await runner.cleanup()

    async def _serve(self, app: web.Application) -> str:
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        self._runners.append(runner)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return f"127.0.0.1:{runner.addresses[0][1]}"

    async def file(self, name: str, data: bytes, kind: str) -> Json:
        """For a message's `attachments`."""

        async def download(_: web.Request) -> web.Response:
            return web.Response(body=data)

        app = web.Application()
        app.router.add_get("/{name}", download)
        url = f"http://{await self._serve(app)}/{name}"
        sent = {"id": snowflake(), "filename": name, "size": len(data), "content_type": kind}
        return sent | {"url": url, "proxy_url": url}

    async def launch(self) -> asyncio.subprocess.Process:
        """Start the process, without waiting for it to connect."""
        (self.home / "personas").mkdir(exist_ok=True)
        for name, text in self.personas.items():
            (self.home / "personas" / f"{name}.yaml").write_text(text, encoding="utf-8")
        env = {key: value for key, value in os.environ.items() if key.startswith(PASSED_ON)}
        env |= {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(REDIRECT), os.environ.get("PYTHONPATH")])),
            "LOOPBACK_DISCORD": self.discord.address,
            "DISCORD_TOKEN": self.discord.token,
            "OPENAI_API_KEY": MODEL_KEY,
            "OPENAI_BASE_URL": self.model_url,
            "CHAT_MODEL": f"openai:{CHAT_MODEL}",
            "UTILITY_MODEL": f"openai:{UTILITY_MODEL}",
            "PERSONAS_DIR": str(self.home / "personas"),
            "DATA_DIR": str(self.home / "data"),
        }
        with (self.home / "log").open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(
                *self.command,
                cwd=self.home,
                env=env | self.env,
                stdin=asyncio.subprocess.PIPE if self.is_piped else asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE if self.is_piped else log,
                stderr=log,
            )
        return self.process

    async def start(self) -> None:
        earlier_starts = self.log.count(READY)
        process = await self.launch()
        await self.until(
            lambda: self.log.count(READY) > earlier_starts or process.returncode is not None, "a login", 90
        )
        assert process.returncode is None, f"the bot exited with status {process.returncode}"

    async def stop(self, how: signal.Signals = signal.SIGTERM) -> int | None:
        if self.process and self.process.returncode is None:
            self.process.send_signal(how)
            await asyncio.wait_for(self.process.wait(), 20)
            await self.until(lambda: not self.discord.gateway.connections, "the gateway to close")
        return self.process.returncode if self.process else None

    @property
    def database(self) -> Path:
        return self.home / "data" / "hearthside.db"

    def said_in(self, channel_id: str) -> list[str]:
        """What the bot has posted there and left standing, without status lines."""
        return [post.speech for post in self.discord.standing if post.channel == channel_id and post.speech]

    @property
    def last_prompt(self) -> str:
        """The prompt behind the latest post: not that of a summary, which comes later or from the utility model."""
        posted_at = max(post.changed_at for post in self.discord.posts)
        calls = [call for call in self.model.prose_calls if call.at < posted_at]
        assert calls, "no model wrote the reply"
        return ([call for call in calls if call.body["model"] != UTILITY_MODEL] or calls)[-1].prompt

    @property
    def ever_shown(self) -> str:
        """All that a reader could have seen, even if it was then edited or deleted."""
        return "\n".join(text for post in self.discord.posts for text in (*post.earlier_texts, post.text))

    @property
    def log(self) -> str:
        path = self.home / "log"
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""

    @staticmethod
    async def until(condition: Callable[[], Any], what: str, seconds: float = 15) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"waited {seconds:.0f} s for {what}"
            await asyncio.sleep(0.02)

    async def settle(self, quiet: float | None = None, limit: float = 90) -> None:
        """Wait until nothing has been posted or edited, and no model call has run, for `quiet` seconds."""
        start, quiet = time.monotonic(), quiet or self.quiet_s

        def last_activity() -> float:
            posts = itertools.chain(self.discord.posts, *self.discord.replies.values())
            return max([start, *(post.changed_at for post in posts), *(call.ended_at for call in self.model.calls)])

        await self.until(lambda: time.monotonic() - last_activity() > quiet, "the bot to fall quiet", limit)

    async def ask(self, text: str, *, by: Json | None = None, where: str | None = None, **extra: Any) -> list[Post]:
        """Say something that must be answered, and return all that the bot posted and left standing."""
        asked = await self.discord.say(where or self.general, by or self.ana, text, **extra)

        def answers() -> list[Post]:
            return [post for post in self.discord.standing if int(post.message["id"]) > int(asked["id"])]

        while True:
            await self.until(answers, f"an answer to {text[:60]!r}", 45)
            await self.settle()
            if answers():  # else it was only a status line
                return answers()

    async def slash(self, path: str, /, *, by: Json | None = None, where: str | None = None, **values: Any) -> str:
        await self.until(lambda: self.discord.command(path.split()[0]), f"/{path} to be synced", 5)
        replies = await self.discord.slash(where or self.general, by or self.owner, path, **values)
        await self.until(lambda: replies, f"an answer to /{path}")
        await self.settle(0.5)
        return "\n".join(reply.text for reply in replies)
