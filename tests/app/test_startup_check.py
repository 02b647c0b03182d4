from structlog.testing import capture_logs

from bot.llm import ModelError


async def test_the_wake_up_check_is_one_line_and_makes_no_paid_call(world):
    world.model.script["ping"] = ModelError("the key was refused")
    with capture_logs() as logs:
        await world.restart()
    (line,) = (one for one in logs if one["event"] == "hearth.awake")
    assert (line["log_level"], line["personas"], line["store"]) == ("warning", "Mira, Rook", "sqlite, empty")
    assert "calculate" in line["tools"] and "openai:chat (the key was refused)" in line["models"]
    assert world.model.calls == []
