"""No database takes a lone surrogate, and PostgreSQL takes no NUL."""

import json

from structlog.testing import capture_logs

from bot.events import Author

ODD = "Ka\0el\ud83d"


async def test_odd_names_and_words_are_stored_found_exported_and_erased(world):
    author = Author(id=f"log:{ODD}", name=ODD, character=ODD)
    world.model.script["facts"] = {"facts": [{"line": 1, "fact": "Keeps bees\0."}]}
    with capture_logs() as logs:
        assert await world.say(f"Mira, {ODD} keeps bees", by=author)
        await world.wait(600)
        for line in (
            f"memory add Mira {ODD}",
            f"memory forget {ODD}",
            f"persona nickname Mira {ODD}",
            "privacy export",
        ):
            await world.command(line, by=author)
        assert json.loads(world.answer.files[0].data)["relationships"][0]["character"] == "Kael?"
        await world.command("privacy erase sure=yes", by=author)
    assert [line for line in logs if line["log_level"] in ("warning", "error")] == []
    assert await world.hearth.records.find() == []
