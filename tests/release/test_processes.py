"""The promises that only a real process can show."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.stage import Stage
from tests.release.offers import broken, slash_commands
from tests.release.test_offers import SNAPSHOTS, offered
from tests.store.snapshot import SCHEMAS, restore

pytestmark = pytest.mark.slow


def test_a_program_written_against_the_first_release_runs_unchanged(tmp_path):
    said = subprocess.check_output([sys.executable, Path(__file__).parent / "program.py"], cwd=tmp_path, text=True)
    assert said.splitlines() == ["Rook Rook tells ana that it turns at six in Hull."] * 2 + ["True"]


async def test_the_bot_starts_on_the_oldest_database_and_gives_discord_every_released_command(tmp_path):
    async with Stage(tmp_path) as stage:
        restore(min(SCHEMAS.glob("*.sql")), stage.database.parent)
        stage.env["EMBEDDING_MODEL"] = "none"
        await stage.start()
        assert [post.author for post in await stage.ask("hi Mira")] == ["Mira"]
        now = dict(one for command in stage.discord.commands[""] for one in slash_commands("slash", command))
    assert [problem for snapshot in SNAPSHOTS for problem in broken(offered(snapshot, "slash"), now)] == []
