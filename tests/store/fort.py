"""A second server for the kept databases, with every kind of record that the first release did not store."""

import json
from unittest.mock import patch

from bot.clock import MINUTE
from bot.controls import Caller
from bot.dashboard.tokens import Tokens
from bot.events import Attachment, Author, Room
from bot.knowledge.kinds import Loose
from bot.store.kinds import AccountRemoval, ModeratorsAnswer, Retraction, RoomRemoval
from bot.venue import VenueError
from tests.fakes import FakeModel, use_tool
from tests.traits.script import hear_a_complaint
from tests.world import ANA, OWNER

SERVER = "fort"
HALL, HELP, TABLE, CELLAR = ROOMS = [
    Room(id=str(number), server=SERVER, name=name)
    for number, name in enumerate(("hall", "help", "table", "cellar"), 40)
]
LEAVER = Author(id="4", name="dee")
TOKEN_RANDOM = "ab" * 32


async def live(world):
    world.venue.rooms |= {room.id: room for room in ROOMS}
    for part in (_teach, _play, _chat, _make_a_token, _leave_work_undone):
        world.model.script = FakeModel().script
        await part(world)


async def _upload(world, path, name, text):
    world.venue.files[name] = data = text.encode()
    file = Attachment(name=name, media_type="", size=len(data), url=name)
    await world.hearth.controls.execute(Caller(author=OWNER, room=HALL), path, {"file": file})
    await world.hearth.idle()


async def _teach(world):
    await world.command("channel mode help", where=HELP)
    await world.say("is there a Linux version?", where=HELP)
    await _upload(world, "knowledge add", "faq.md", "# Saves\nSaves are kept in the XYZZY folder.")
    await world.command('ruling add "How long do refunds take?" "Refunds take a fortnight."', where=HALL)
    book = {"entries": [{"keys": ["well"], "content": "A basilisk sleeps in it."}]}
    await _upload(world, "lore add", "Old Fort.json", json.dumps(book))


async def _play(world):
    world.model.script["what_happened"] = {
        "what_happened": "They crossed the moor.",
        "changes": [{"topic": "thing", "name": "lantern", "state": "carried"}],
    }
    await world.command("scene begin", where=TABLE)
    await world.command('character set Kael "A one-eyed ranger."', by=ANA, where=TABLE)
    await world.command('scene note "The bridge is rotten."', where=TABLE)
    for step in range(40):
        world.clock.advance(5)
        await world.say(f"*takes step {step} down the long and winding road*", where=TABLE)
    await world.command('scene correct place "Blackwater Keep"', where=TABLE)
    await world.command('whisper Mira "I stole the signet."', by=ANA, where=TABLE)
    world.model.script["reply"] = "Bats."
    await world.say("Mira, open the tomb", where=TABLE)
    await world.command("scene away Rook", where=TABLE)
    world.model.script["reply"] = "Gold."
    await world.command("reroll", by=ANA, where=TABLE)


async def _chat(world):
    await world.command("timezone UTC", by=ANA, where=HALL)
    await world.command("checkins true", by=ANA, where=HALL)
    world.model.script["facts"] = {"facts": [{"line": 1, "fact": "Has a job interview tomorrow.", "days_ahead": 1}]}
    await world.say("Mira, I have a job interview tomorrow", where=HALL)
    await world.wait(10 * MINUTE)
    world.model.script["facts"] = {"facts": []}

    world.model.classify("COMPLEX_LOW")
    rolling = use_tool("roll_dice", notation="1d20")
    world.model.script["reply"] = lambda call: "Fate." if call.request.messages[-1].tool_results else rolling
    await world.say("Rook, let the dice settle it", where=HALL)

    world.model.script = FakeModel().script | {"reply": "A marmoset, I hear."}
    await world.say("my marmoset has escaped", by=OWNER, where=HALL)
    await world.say("Rook, what is loose in here?", where=HALL)  # the reply echoes somebody else's word

    world.model.script = FakeModel().script
    hear_a_complaint(world.model, "too many questions", "few questions", "Asks few questions.")
    await world.say("Mira, you ask too many questions", where=HALL)


async def _make_a_token(world):
    with patch("secrets.token_hex", lambda size: TOKEN_RANDOM[: 2 * size]):
        await Tokens(world.hearth.records, world.clock).make(Caller(author=OWNER, room=HALL), "ci", "events")


async def _leave_work_undone(world):
    """As a process does that is killed once it has promised these."""
    records, scheduler = world.hearth.records, world.hearth.scheduler
    await world.say("Mira, I breed ferrets", by=LEAVER, where=HALL)
    await world.say("Mira, the cellar is full of turnips", where=CELLAR)
    await world.posts_after(regretted := await world.send("Rook, I am afraid of geese", where=HALL))
    world.model.classify("COMPLEX_HIGH")
    world.model.script["action"] = {"action": "defer"}
    await world.say("Mira, may I lower the drawbridge?", where=HALL)

    async def fail(_):
        raise VenueError("down")

    scheduler.on_timer(ModeratorsAnswer.kind, fail)
    (question,) = await records.find(kind="deferral", server=SERVER)
    await world.command(f'deferred answer {question.id} "Only at noon."', where=HALL)
    await records.keep(Loose(server=SERVER, room="", at=0, text="abandoned"))
    await scheduler.promise(AccountRemoval(text=LEAVER.id))
    await scheduler.promise(RoomRemoval(server=SERVER, room=CELLAR.id))
    await scheduler.promise(Retraction(events=[regretted.id]))
