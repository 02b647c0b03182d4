import asyncio
import gc
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache

import pytest
import structlog
from pydantic import SecretStr

from bot.app import extensions
from bot.settings import Settings
from bot.store import open_database
from tests.store.postgres import SERVER, fresh_database
from tests.store.statements import compiling_once
from tests.world import World

PERSONAS = {
    "mira": "name: Mira\ndescription: A dry-witted astronomer who loves the night sky, telescopes and meteors.\n"
    "traits:\n  - name: deadpan\n    description: Understates everything.\n    strength: 0.8\n",
    "rook": "name: Rook\naliases: [Rookie]\ndescription: A gruff innkeeper who knows ale, roads and local gossip.\n"
    "rejections: [Not under my roof.]\n",
}


def pytest_configure():
    gc.set_threshold(50_000)  # imports make objects by the million, and free almost none


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _work_once():
    """A bot does these once, and a run of the tests would do them for each of its thousands of hearths."""
    with pytest.MonkeyPatch.context() as patch, compiling_once():
        patch.setattr(extensions, "entry_points", cache(extensions.entry_points))
        yield


@pytest.fixture(autouse=True)
def _plain_logs():
    """Whatever an earlier test set up. Left to itself, structlog would print to a command's own output."""
    structlog.reset_defaults()
    renderer = structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(processors=[renderer], logger_factory=structlog.stdlib.LoggerFactory())


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("EMBEDDING_MODEL", "none")  # the fast tests download nothing


@pytest.fixture(autouse=True)
def _loopback_only(request, monkeypatch):
    """Only a slow test may download anything."""
    resolve, refused = socket.getaddrinfo, []

    def guarded(host, *arguments, **options):
        if host not in ("localhost", "127.0.0.1", b"localhost", b"127.0.0.1"):
            refused.append(host)
            raise socket.gaierror(f"a fast test tried to reach {host}")
        return resolve(host, *arguments, **options)

    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert refused == []


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Migrated once, since that would otherwise be most of each test's time."""

    async def make(folder):
        async with open_database(None, folder):
            return folder / "hearthside.db"

    with ThreadPoolExecutor() as apart_from_the_tests_loop:
        return apart_from_the_tests_loop.submit(asyncio.run, make(tmp_path_factory.mktemp("empty"))).result()


@cache
def _usual_settings():
    return Settings(openai_api_key="test", chat_model="openai:chat", utility_model="openai:utility")


@pytest.fixture
def settings(tmp_path):
    (folder := tmp_path / "personas").mkdir()
    for name, text in PERSONAS.items():
        (folder / f"{name}.yaml").write_text(text, encoding="utf-8")
    return _usual_settings().model_copy(update={"personas_dir": folder, "data_dir": tmp_path / "data"})


@pytest.fixture
async def database_url():
    """A new PostgreSQL database if TEST_DATABASE_URL is set. Otherwise None, which means SQLite."""
    async with fresh_database() if SERVER else nullcontext() as url:
        yield url


@pytest.fixture
async def world(settings, empty_database, database_url):
    settings.data_dir.mkdir(exist_ok=True)
    if not database_url:
        shutil.copy(empty_database, settings.data_dir)
    world = World(settings.model_copy(update={"database_url": database_url and SecretStr(database_url)}))
    await world.restart()
    yield world
    await world.stop()
