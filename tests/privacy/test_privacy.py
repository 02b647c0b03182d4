import json
from dataclasses import replace
from io import BytesIO
from random import Random
from zipfile import ZipFile

import pytest

from bot.audience import PRIVATE
from bot.clock import DAY
from bot.events import Author
from bot.store import where
from tests.fakes import use_tool
from tests.store.postgres import stored_bytes
from tests.store.test_store import note
from tests.world import ANA, ANAS_DM, ASIDE, BEN, ELSEWHERE, GENERAL, OWNER, speakers

ZELDA = Author(id="777000111222333", name="Zeldatrix")


def on_disk(world):
    return stored_bytes(world.settings).lower()


async def leave_every_kind_of_trace(world):
    world.model.script |= {
        "facts": {"facts": [{"line": 1, "fact": "Keeps an axolotl."}]},
        "summary": {"summary": "The axolotl escaped."},
        "thought": {"thought": "I like axolotls.", "preoccupation": "axolotl care"},
        "speaker": {"speaker": "Rook", "confidence": "high", "reason": "They spoke of an axolotl."},
    }
    await world.restart(prompt_tokens=1000)
    for n in range(14):
        await world.say(f"Mira, my axolotl {n} " + "and so on " * 35, by=ZELDA)
    await world.say("does anyone know a good pet shop?", by=BEN)
    await world.say("Mira, the axolotl's password is hunter2!x", by=ZELDA, where=ELSEWHERE)
    await world.command('trait set Mira pets "Loves an axolotl."', by=ZELDA)
    world.model.classify("COMPLEX_HIGH")
    world.model.script["action"] = {"action": "defer"}
    await world.say("Mira, rule on the axolotl", by=ZELDA, where=ASIDE)
    world.model.classify("COMPLEX_LOW")
    reminding = use_tool("remind", about="feed the axolotl", in_minutes=9999, timezone="Tokyo")
    world.model.script["reply"] = lambda call: "Set." if call.request.messages[-1].tool_results else reminding
    await world.say("Mira, remind me", by=ZELDA, where=ASIDE)
    world.model.classify("SIMPLE")
    world.model.script["reply"] = "Fine."
    await world.wait(600)


async def test_erasing_leaves_nothing_of_a_person_in_the_database_file(world):
    await world.say("Rook, I keep bees", by=ANA, where=ASIDE)
    await leave_every_kind_of_trace(world)
    kinds = {record.kind for record in await world.hearth.records.find()}
    assert kinds == {
        "line",
        "decision",
        "fact",
        "summary",
        "thought",
        "secret",
        "trait",
        "deferral",
        "reminder",
        "zone",
    }
    await world.command("privacy export", by=ZELDA)
    exported = json.loads(world.answer.files[0].data)
    assert "Keeps an axolotl." in str(exported) and "bees" not in str(exported) and exported["usage"]
    await world.command("privacy erase", by=ZELDA)
    assert b"axolotl" in on_disk(world)  # it asks first
    await world.command(world.answer.buttons[0].command, by=ZELDA)
    assert [word for word in (b"axolotl", b"zeldatrix", b"tokyo", ZELDA.id.encode()) if word in on_disk(world)] == []
    assert b"i keep bees" in on_disk(world)
    await world.restart()
    await world.say("Mira, hello", by=ZELDA)
    assert "axolotl" not in world.model.last_prompt


@pytest.mark.parametrize("restart", [False, True])
async def test_an_opted_out_members_lines_reach_no_model_and_no_disk(world, restart):
    await world.say("my axolotl is ill", by=ZELDA)
    await world.command("privacy opt-out sure=yes", by=ZELDA)
    assert await world.say("k: Mira, my axolotl", by=ZELDA) == []
    assert await world.say("Mira, my axolotl", by=Author(id="proxy:tavern", name="Kael", character="Kael")) == []
    quoted = await world.send("axolotl again", by=ZELDA)
    assert "opted out" in await world.command("memory add Mira axolotl", by=ZELDA)
    if restart:
        await world.restart()
    assert speakers(await world.say("Mira, look at this", reply_to=quoted)) == ["Mira"]
    assert not any("axolotl" in call.prompt or "Zelda" in call.prompt for call in world.model.calls)
    assert b"axolotl" not in on_disk(world)
    await world.command("privacy opt-in", by=ZELDA)
    await world.restart()
    assert speakers(await world.say("hi Mira", by=ZELDA)) == ["Mira"]


async def test_privacy_says_who_receives_what(world):
    await world.restart(openai_base_url="https://me:secret@openrouter.ai/api/v1")
    assert "language models at: openrouter.ai." in (about := await world.command("privacy", by=ANA))
    assert "30 days" in about


async def test_with_memory_off_nothing_said_is_kept_or_recalled(world):
    await world.say("Mira, my greyhound is Biscuit")
    await world.command("memory switch no")
    await world.say("Mira, my greyhound met an axolotl", where=ASIDE)
    assert "Biscuit" not in world.model.last_prompt
    assert "switched off" in await world.command("memory add Mira axolotl", by=ANA)
    await world.wait(600)
    assert b"axolotl" not in on_disk(world)


async def test_decisions_expire_and_memories_stay(world):
    await world.say("hi Mira")
    await world.wait(30 * DAY + 1)
    assert {record.kind for record in await world.hearth.records.find()} == {"line"}


async def test_a_servers_data_goes_a_week_after_removal_unless_the_bot_is_invited_back(world):
    for room in (GENERAL, ELSEWHERE, ANAS_DM):
        await world.say("hi Mira", where=room)
        await world.command("persona nickname Mira Mi", where=room)
    await world.hearth.privacy.take_stock([])
    await world.restart()
    await world.wait(6 * DAY)
    await world.hearth.privacy.joined([ELSEWHERE.server])
    await world.wait(DAY)
    assert {record.server for record in await world.hearth.records.find()} == {ELSEWHERE.server, ANAS_DM.server}
    assert GENERAL.server.encode() not in on_disk(world)


async def test_a_deleted_channel_takes_its_memories_and_its_threads(world):
    for room in (GENERAL, replace(GENERAL, id="12", parent=GENERAL.id), ASIDE):
        await world.say("hi Mira", where=room)
    await world.hearth.privacy.room_deleted(GENERAL.server, GENERAL.id)
    assert {record.room for record in await world.hearth.records.find()} == {ASIDE.id}


@pytest.mark.parametrize(
    ("restriction", "refused", "served"),
    [
        ({"allowed_servers": ("tavern",)}, {"by": ANA, "where": ELSEWHERE}, {}),
        ({"allowed_roles": ("vip",)}, {"by": BEN}, {"by": replace(ANA, roles=frozenset({"vip"}))}),
        ({"enable_dms": False}, {"by": ANA, "where": ANAS_DM}, {}),
        ({"blocked_members": (BEN.id,)}, {"by": BEN}, {"by": OWNER}),
    ],
)
async def test_the_operator_can_restrict_who_is_served_but_not_their_privacy(world, restriction, refused, served):
    await world.restart(**restriction)
    assert await world.say("hi Mira", **refused) == [] and world.model.calls == []
    assert "the operator has" in await world.command("persona list", **refused)
    assert "Kept" in await world.command("privacy", **refused)
    assert speakers(await world.say("hi Mira", **served)) == ["Mira"]


async def test_erasing_hides_every_fragment_of_an_exchange(world):
    await world.say_in_fragments("Mira, I live at 12 Elm Road", "is that nice?")
    await world.command("privacy erase sure=yes", by=ANA)
    await world.restart()
    await world.say("Mira, hello", by=BEN)
    assert "Elm" not in world.model.last_prompt and "that nice" not in world.model.last_prompt


async def test_opting_out_hides_what_a_proxy_reposted_earlier(world):
    original = await world.send("k: I live at 12 Elm Road")
    await world.send("I live at 12 Elm Road", by=Author(id="proxy:tavern", name="Kit", character="Kit"))
    await world.delete(original)
    await world.command("privacy opt-out sure=yes", by=ANA)
    await world.restart()
    await world.say("Mira, hello", by=BEN)
    assert "Elm" not in world.model.last_prompt


async def test_a_deleted_channel_takes_its_private_threads_along(world):
    await world.say("Mira, I live at 12 Elm Road", where=replace(GENERAL, id="13", parent=GENERAL.id, audience=PRIVATE))
    assert await world.hearth.records.find(kind="line")
    await world.hearth.privacy.room_deleted(GENERAL.server, GENERAL.id)
    assert await world.hearth.records.find(kind="line") == []


async def test_no_fact_is_drawn_out_once_memory_is_off(world):
    world.model.script["facts"] = {"facts": [{"line": 1, "fact": "Lives at Elm Road."}]}
    await world.say("Mira, I live at 12 Elm Road")
    await world.command("memory switch on=no")
    await world.wait(DAY)
    assert await world.hearth.records.find(kind="fact") == []


@pytest.mark.parametrize(("added", "removed"), [(0, 0), (1, 0), (0, 3), (60, 0)])
async def test_an_export_in_parts_misses_nothing_whatever_changes_between_them(world, monkeypatch, added, removed):
    monkeypatch.setattr("bot.privacy.exporting.UPLOAD_BYTES", 3000)
    records, exported = world.hearth.records, []
    notes = [note(Random(n).randbytes(100).hex(" ", 2), account=ANA.id) for n in range(60 + added)]
    kept = await records.keep(*notes[:60])
    lines = ["privacy export"]
    for line in lines:
        await world.command(line, by=ANA)
        (file,) = world.answer.files
        assert len(file.data) <= 3000
        if file.name == "your-data-1.zip":
            assert ("start again" in world.answer.text) == bool(exported)
            exported.clear()
        with ZipFile(BytesIO(file.data)) as archive:
            exported += json.loads(archive.read(archive.namelist()[0]))["records"]
        lines += [button.command for button in world.answer.buttons]
        if line == lines[0]:
            await records.erase(where.one_of("id", [one.id for one in kept[:removed]]))
            for one in notes[60:]:
                await records.keep(one)
    texts = [one["text"] for one in exported]
    assert len(lines) > 1 and [texts.count(one.text) for one in kept[removed:]] == [1] * (60 - removed)


async def test_a_word_that_is_edited_out_leaves_the_disk_though_its_exchange_stays(world):
    asked = await world.send("Mira, I keep an axolotl")
    await world.hearth.idle()
    await world.edit(asked, "Mira, I keep bees")
    await world.hearth.idle()
    assert b"axolotl" not in on_disk(world) and b"i keep bees" in on_disk(world)
