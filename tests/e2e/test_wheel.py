"""The bot as somebody installs it: from a wheel, in an environment of its own, away from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx2
import pytest
from aiohttp.test_utils import unused_port

from tests.e2e.post import authors
from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def run(*command: object) -> str:
    return subprocess.run(list(map(str, command)), cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--quiet", "--wheel", "--out-dir", folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def installed(wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> str | None:
    folder = tmp_path_factory.mktemp("environment")
    run("uv", "venv", "--quiet", "--python", sys.executable, folder)
    run("uv", "pip", "install", "--quiet", "--python", folder, wheel)
    return shutil.which("hearthside", path=folder / ("Scripts" if sys.platform == "win32" else "bin"))


def test_the_wheel_holds_every_tracked_file_and_no_database_or_key(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        packed = {name.removeprefix("bot/_defaults/") for name in archive.namelist()}
    tracked = set(run("git", "ls-files", "bot", "cogs", "personas", "data", ".env.example").splitlines())
    assert tracked and tracked - packed == set()
    assert [name for name in packed if ".db" in name or name.endswith((".key", ".env"))] == []


def test_a_wheel_built_in_a_used_clone_holds_none_of_the_operators_files(tmp_path: Path) -> None:
    for name in run("git", "ls-files", ":!tests").splitlines():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "data" / "mcp.yaml").write_text("servers: {}")
    run("uv", "build", "--quiet", "--wheel", tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as archive:
        packed = {name.removeprefix("bot/_defaults/data/") for name in archive.namelist()}
    assert "thermal.yaml" in packed and "mcp.yaml" not in packed


async def test_a_shipped_persona_answers_from_an_installed_wheel(installed: str, stage: Stage) -> None:
    run(installed, "init", stage.home)
    stage.command, stage.personas = (installed, "run"), {}
    stage.env = {"WEB_PORT": str(port := unused_port())}
    await stage.start()
    assert authors(await stage.ask("hello Bettany")) == ["Bettany"]
    assert len(stage.discord.emojis) == 1, "its picture did not ship"
    async with httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        assert [(await client.get(path)).status_code for path in ("/enter", "/static/site.css")] == [200, 200]
