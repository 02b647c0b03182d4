"""A story's world and summary, and recapping, exporting and moving it."""

import re
from dataclasses import replace

import pytest
from lxml import html
from markdown_it import MarkdownIt

from bot.audience import Audience, Grant
from bot.events import Author, Room
from bot.llm import ModelError, estimate_tokens
from bot.stories.world import exporting
from bot.stories.world.kinds import Chapter
from tests.world import ANA, ASIDE, BEN, GENERAL


def marks(call):
    return list(dict.fromkeys(re.findall(r"XY[A-Z]+", call.prompt)))


def keep_record(call):
    """As a faithful model would. What follows "pockets" is a thing, and what follows "enters" the place."""
    lines = call.prompt.split("The story:")[-1]
    changes = [{"topic": "thing", "name": one, "state": "carried"} for one in re.findall(r"pockets (\w+)", lines)]
    changes += [{"topic": "place", "name": "", "state": one} for one in re.findall(r"enters (\w+)", lines)]
    return {"what_happened": " ".join(["They walked on. " * 12, *re.findall(r"XY[A-Z]+", lines)]), "changes": changes}


@pytest.fixture
async def table(world):
    world.model.script |= {
        "what_happened": keep_record,
        "story_so_far": lambda call: {"story_so_far": " ".join(["They went far. " * 15, *marks(call)])},
        "recap": lambda call: {"recap": " ".join(["So far:", *marks(call)])},
    }
    await world.command("scene begin")
    return world


async def act(world, text, **how):
    world.clock.advance(5)
    event = await world.send(text, **how)
    await world.hearth.idle()
    return event


async def play(world, posts, **how):
    for number in range(posts):
        await act(world, f"*takes step {number} down the long and winding road*", by=BEN, **how)


async def prompt_of(world, name="Mira", **how):
    await act(world, f"{name}, what now?", **how)
    return world.model.last_prompt


def paid(world):
    return len(world.model.asked("what_happened")) + len(world.model.asked("story_so_far"))


@pytest.mark.parametrize("posts", [120, pytest.param(600, marks=pytest.mark.slow)])
async def test_the_first_post_outlasts_hundreds_and_is_cheap_to_take_back(table, posts):
    first = await act(table, "*pockets XYKEY*")
    await act(table, "*swears the XYOATH*")
    await play(table, 60)
    assert "thing (XYKEY): carried" in await prompt_of(table)
    await play(table, posts - 60)
    await table.restart()
    prompt = await prompt_of(table)
    assert "XYKEY" in prompt and "XYOATH" in prompt
    assert estimate_tokens(table.model.asked("reply")[-1].request.context) < 2000
    assert paid(table) < posts / 6 and not table.model.asked("summary")

    before, finish = paid(table), table.model.hold("what_happened")
    await table.delete(first)
    replies = len(table.model.asked("reply"))
    await table.send("Mira, and now?")
    await table.until(lambda: len(table.model.asked("reply")) > replies)
    assert "XYKEY" not in table.model.last_prompt and "XYOATH" in table.model.last_prompt
    finish.set()
    assert "XYOATH" in await prompt_of(table)
    assert paid(table) - before <= 6
    assert not [one for one in await table.hearth.records.of(Chapter) if "XYKEY" in one.words]


@pytest.mark.parametrize("is_down", [False, True])
async def test_nothing_falls_between_the_summary_and_a_small_window(table, is_down):
    await table.restart(prompt_tokens=1500)
    if is_down:
        table.model.script["what_happened"] = ModelError("down")
    said = [f"XY{letter}Q" for letter in "ABCDEFGHIJKLMNOP"[: 8 if is_down else 16]]
    for count, word in enumerate(said, 1):
        await act(table, f"Mira, {word} is what the sign by the road says, and we all stop for a while to read it")
        assert [one for one in said[:count] if one not in table.model.last_prompt] == []


async def test_a_failed_call_is_made_good_and_a_hopeless_one_holds_nothing_up(table):
    table.model.script["what_happened"] = {"what_happened": ""}
    await act(table, "*pockets XYKEY*")
    await play(table, 14)
    assert paid(table) == 1
    for _ in range(2):
        await table.wait(61)
        await play(table, 1)
    assert "XYKEY" in await table.command("scene world") and paid(table) == 3


async def test_a_weak_model_keeps_no_record_and_is_shown_the_lines(table):
    await table.restart(cautious=True, prompt_tokens=1500)
    await act(table, "*pockets XYKEY*")
    await play(table, 40)
    assert "XYKEY" in await prompt_of(table) and "some are left out" in table.model.last_prompt
    assert "too small" in await table.command("scene world")
    assert "step 39" in await table.command("scene recap")
    assert not paid(table) and not table.model.asked("recap")


async def test_edits_and_erasure_remake_only_what_they_touch(table):
    said = await act(table, "*pockets XYKEY*")
    await act(table, "*pockets XYROPE*", by=BEN)
    await play(table, 26)
    before = paid(table)
    await table.edit(said, "*pockets XYCOIN*")
    await table.hearth.idle()
    shown = await table.command("scene world")
    assert "XYCOIN" in shown and "XYKEY" not in shown and paid(table) == before + 1
    await table.hearth.privacy.erase_person(ANA.id, opts_out=True)
    await table.hearth.idle()
    shown = await table.command("scene world")
    assert "XYROPE" in shown and "XYCOIN" not in shown


async def test_each_knows_only_what_they_were_there_for(table):
    stories = table.hearth.controls.commands["scene world"].run.__self__.stories
    await act(table, "*pockets XYOPEN*")
    await stories.change(GENERAL.id, present=["mira"], away=[ANA.id])
    await table.wait(60)
    await act(table, "*pockets XYHIDDEN*", by=BEN)
    await play(table, 50)
    await stories.change(GENERAL.id, present=None, away=[])
    await table.wait(60)
    await table.command('whisper persona=Mira text="XYWHISPER"', by=BEN)
    await play(table, 60)
    assert "XYHIDDEN" in await prompt_of(table, "Mira")
    assert "XYHIDDEN" not in (prompt := await prompt_of(table, "Rook")) and "XYOPEN" in prompt
    for by in (ANA, BEN):
        shown = [await table.command(f"scene {one}", by=by) for one in ("world", "recap", "export")]
        for text in (*shown[:2], table.answer.files[0].data.decode()):
            assert "XYOPEN" in text and "XYWHISPER" not in text and ("XYHIDDEN" in text) == (by is BEN)
    await table.command('scene correct what=summary text="XYHIDDEN was taken"')
    assert "XYHIDDEN" not in await prompt_of(table, "Rook") + await table.command("scene world", by=ANA)
    for one in ("world", "recap", "export"):
        assert "Read Message History" in await table.command(f"scene {one}", by=BEN, may_read_back=False)


async def test_a_correction_outlasts_remaking_until_the_story_changes_the_item(table):
    await act(table, "*enters XYCAVE*")
    aside = await act(table, "*hums*")
    await play(table, 14)
    assert "game master" in await table.command("scene correct what=place text=XYTOWER", by=BEN)
    await table.command("scene correct what=place text=XYTOWER")
    await table.delete(aside)
    await play(table, 14)
    assert "place: XYTOWER" in await prompt_of(table)
    await act(table, "*enters XYMARSH*")
    await play(table, 14)
    assert "place: XYMARSH" in (prompt := await prompt_of(table)) and "XYTOWER" not in prompt


async def test_a_corrected_summary_stands_but_loses_words_that_are_taken_back(table):
    oath = await act(table, "*swears the XYOATH*")
    await play(table, 14)
    await table.command('scene correct what=summary text="XYDRAGON heard XYOATH"')
    await table.delete(oath)
    await table.hearth.idle()
    shown = await table.command("scene world")
    assert "XYDRAGON" in shown and "XYOATH" not in shown and "walked" not in shown


async def test_repeated_recaps_cost_one_call(table):
    await act(table, "*pockets XYKEY*")
    await table.wait(14 * 86400)
    await table.restart()
    assert ["XYKEY" in await table.command("scene recap", by=by) for by in (BEN, BEN, ANA)] == [True] * 3
    await act(table, "*pockets XYROPE*")
    assert "XYROPE" in await table.command("scene recap", by=BEN)
    assert len(table.model.asked("recap")) == 1


@pytest.mark.parametrize("form", ["html", "markdown"])
async def test_in_an_export_peoples_text_stays_text(table, form):
    text = "*nods* <script>x</script> ![a](http://a.example/p)\n# Head\n\n**Bram**\n===\n```\n1. <img src=x>\r---"
    await act(table, text, by=Author(id="7", name="<i>eve</i>\n# x"))
    await table.command("scene end")
    await table.command(f"scene export format={form}", by=BEN)
    page = table.answer.files[0].data.decode()
    body = html.document_fromstring(page if form == "html" else MarkdownIt().render(page)).body
    tags = [one.tag for one in body.iterdescendants() if one.tag not in ("p", "br")]
    own = ["article", "h3", "bdi", "em", "strong"] if form == "html" else ["strong", "blockquote", "em"]
    assert tags == ["h1", "h2", *own] and "<script>x</script>" in body.text_content()


async def test_a_long_export_comes_in_parts(table, monkeypatch):
    monkeypatch.setattr(exporting, "PART_BYTES", 1200)
    await play(table, 5)
    assert "part 2 of 2" in await table.command("scene export part=2")
    assert "step 4" in table.answer.files[0].data.decode()
    assert "only 2 parts" in await table.command("scene export part=3")


async def test_a_story_goes_on_where_it_is_moved_and_outlasts_its_old_room(table):
    await table.command("scene note text=XYNOTE")
    await act(table, "*pockets XYKEY*")
    await play(table, 14)
    await table.command("scene correct what=time text=XYDUSK")
    await table.command('whisper persona=Mira text="XYWHISPER"')
    assert "goes on in #aside" in await table.command(f"scene move channel={ASIDE.id}")
    assert [one.room for one in table.venue.events[-2:]] == [ASIDE, GENERAL]
    await table.restart()
    prompt = await prompt_of(table, where=ASIDE)
    assert all(word in prompt for word in ("XYNOTE", "XYKEY", "XYDUSK", "XYWHISPER", "step 13", "step 9"))
    assert "No scene" in await table.command("scene world")
    await table.hearth.privacy.room_deleted(GENERAL.server, GENERAL.id)
    prompt = await prompt_of(table, where=ASIDE)
    assert "XYNOTE" in prompt and "XYDUSK" in prompt and "XYKEY" not in prompt


@pytest.mark.parametrize(
    ("here", "there", "rights", "why"),
    [
        ({"audience": Audience((Grant(True, frozenset("9")),))}, {}, {}, "may be able to read"),
        ({"is_adult": True}, {}, {}, "age-restricted"),
        ({}, {"can_post": False}, {}, "cannot post"),
        ({}, {"server": "elsewhere"}, {}, "in which you can write"),
        ({}, {}, {"writes_in": lambda _: False}, "in which you can write"),
        ({}, {"id": GENERAL.id}, {}, "already"),
        ({}, {}, {"by": BEN}, "game master"),
    ],
)
async def test_a_move_is_refused_with_its_reason(table, here, there, rights, why):
    room = replace(Room(id="50", server=GENERAL.server), **there)
    table.venue.rooms |= {room.id: room, GENERAL.id: replace(GENERAL, **here)}
    assert why in await table.command(f"scene move channel={room.id}", **rights)
    assert "Nothing is noted" in await table.command("scene world")


async def test_a_reroll_neither_reads_nor_leaves_the_reply_that_it_replaces(table):
    await table.command("scene narrator persona=Rook")
    for _ in range(6):
        await act(table, "*looks around*")
    table.model.script["reply"] = "A stranger pockets XYPURSE."
    await act(table, "*waits*")
    table.model.script["reply"] = "A stranger pockets XYSPOON."
    await table.command("reroll", by=ANA)
    assert "XYPURSE" not in table.model.asked("reply")[-1].request.context
    await play(table, 8)
    shown = await table.command("scene world")
    assert "XYSPOON" in shown and "XYPURSE" not in shown


@pytest.mark.parametrize("prompt_tokens", [8000, 2500])
async def test_the_summary_keeps_its_order_around_an_absence(table, prompt_tokens):
    await table.restart(prompt_tokens=prompt_tokens)
    await act(table, "*swears XYFIRST*")
    await play(table, 12)
    await table.command("scene away Mira")
    await act(table, "*swears XYSECOND*")
    await table.command("scene present Mira")
    await play(table, 12)
    await act(table, "*swears XYTHIRD*")
    await play(table, 14)
    told = re.findall(r"XY[A-Z]+", await table.command("scene world"))
    assert told == re.findall(r"XY[A-Z]+", await table.command("scene recap"))
    has_room = prompt_tokens == 8000
    assert told == (["XYFIRST", "XYSECOND", "XYTHIRD"] if has_room else ["XYFIRST", "XYTHIRD", "XYSECOND"])


async def test_the_last_lines_are_told_once_after_a_move(table):
    await act(table, "*whistles XYTUNE*")
    await table.command(f"scene move {ASIDE.id}")
    assert (await prompt_of(table, where=ASIDE)).count("XYTUNE") == 1


async def test_a_scene_that_has_ended_is_recapped(table):
    await act(table, "*swears XYOATH*")
    await table.command("scene end")
    assert "XYOATH" in await table.command("scene recap", by=BEN)


async def test_a_message_asks_no_more_of_the_store_in_an_old_story(table, monkeypatch):
    database, sizes = table.hearth.records.database, []
    read = database.read

    async def counting(query):
        rows = await read(query)
        lists = [one for one in query.compile().params.values() if isinstance(one, list)]
        sizes.append(len(rows) + sum(map(len, lists)) if "records.details" in str(query) else 0)
        return rows

    async def most_asked():
        with monkeypatch.context() as patch:
            patch.setattr(database, "read", counting)
            await play(table, 12)
        return max(sizes)

    await play(table, 24)
    young = await most_asked()
    await play(table, 48)
    assert await most_asked() <= young + 2
