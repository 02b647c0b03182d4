"""Measures the prompts that docs/measurements.md reports: `uv run pytest -s tests/llm/typical_day.py`."""

from collections import defaultdict
from statistics import mean

import pytest

from bot.files import shipped
from bot.llm.trimming import estimate_input
from tests.world import ANA, BEN

LINES = (
    "I got back from the coast last night and the trains were a complete mess again",
    "did you at least get to see the lighthouse, or was it closed for the winter?",
    "it was open, though the fog was so thick that I could barely see the rocks",
    "does anybody know a good way to keep bread from going stale on a long walk?",
)
REPLY = "I have heard worse, though not this week. Sit down, get warm, and tell me the rest of it from the start. " * 2


@pytest.mark.parametrize("needs_examples", [False, True])
async def test_measure_an_afternoon(world, needs_examples):
    (world.settings.data_dir / "quirks.yaml").write_text(f"models: {{'*': {{needs_examples: {needs_examples}}}}}")
    await world.restart(personas_dir=shipped("personas"), daily_tokens_per_member=2_000_000)
    host = world.hearth.casts.library.personas[0].name
    world.model.script["reply"] = REPLY
    for number in range(300):
        line = LINES[number % len(LINES)]
        await world.say(f"{host}, {line}" if number % 5 == 0 else line, by=(ANA, BEN)[number % 2])
        await world.wait(60)
    sizes = defaultdict(list)
    for call in world.model.calls:
        sizes[call.kind].append(estimate_input(call.request))
    for kind, tokens in sizes.items():
        print(f"{kind}: {len(tokens)} calls of {mean(tokens):.0f} tokens, {sum(tokens)} in all")  # noqa: T201
    assert len(sizes["reply"]) >= 60
