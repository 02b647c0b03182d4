from collections.abc import AsyncIterator
from pathlib import Path

import pytest

from tests.e2e.stage import Stage


@pytest.fixture
async def stage(tmp_path: Path) -> AsyncIterator[Stage]:
    async with Stage(tmp_path) as stage:
        yield stage
    print(*stage.discord.refused, stage.log, sep="\n")  # noqa: T201  # pytest shows it only beside a failure
    assert not stage.discord.unknown_routes, "the bot called routes that the loopback Discord lacks"
