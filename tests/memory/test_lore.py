from dataclasses import replace
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from bot.events import Event
from bot.llm import estimate_tokens
from bot.memory.lore import MAX_SLOW_PATTERNS, Lore
from bot.personas import Library, Persona
from bot.personas.reloading import Reloader
from bot.personas.server_personas import ServerPersonas
from bot.scenes import Trace, Turn
from bot.scenes.scene import Scene
from tests.world import ANA, GENERAL

NO_CAST = SimpleNamespace(library=Library((), {}, ()), at=lambda room: (), server_personas=ServerPersonas(None))


class OneScene(dict):
    def known(self, persona, events):
        return events


async def told(entries, *said, tokens=1000, quote=None, **lore):
    """The entries that a persona is given when the last of these messages is answered."""
    scene = Scene()
    scene.events.extend(Event(id=str(n), room=GENERAL, author=ANA, at=n, text=text) for n, text in enumerate(said))
    event = replace(scene.events[-1], quote=quote and replace(scene.events[0], text=quote))
    informant = Lore(NO_CAST, OneScene({GENERAL.id: scene}))
    persona = Persona(name="Rook", lorebook=entries, lore=lore)
    note = await informant.brief(Turn([event], Trace((event.id,), event.at, [])), persona, tokens)
    assert estimate_tokens(note) <= tokens
    return [line.removeprefix("- ") for line in note.splitlines()[1:]]


def entry(*keys, content="lore", **fields):
    return {"keys": keys, "content": content, **fields}


@pytest.mark.parametrize(
    ("key", "cue", "miss"),
    [
        ("rat", "a RAT!", "pirates"),
        ("old mill", "the Old\nMill's wheel", "old miller"),
        ("café", "CAFE?", "cafeteria"),
        ("погреб", "где ПОГРЕБ?", "погребение"),
        ("地下室", "地下室里有什么", "地下"),
        ("龙", "那条龙在哪", "那条蛇"),
        ("C++", "I like c++", "I like c"),
        (r"/\bdrag(on|ons)\b/i", "DRAGONS", "dragoon"),
        ("/Inn/", "Inner", "inn"),
    ],
)
async def test_a_key_matches_as_words_or_as_a_pattern(key, cue, miss):
    assert await told([entry(key)], cue) and not await told([entry(key)], miss)


async def test_a_case_sensitive_key_tells_a_name_from_a_word():
    book = [entry("Rosé", case_sensitive=True)]
    assert await told(book, "ask Rosé") and not await told(book, "some rosé")


@pytest.mark.parametrize(
    ("logic", "fires"), [("and_any", [1, 2]), ("and_all", [2]), ("not_any", [0]), ("not_all", [0, 1])]
)
async def test_secondary_keys_narrow_a_cue(logic, fires):
    book = [entry("inn", secondary_keys=["ale", "bed"], logic=logic)]
    assert [n for n, text in enumerate(["inn", "inn ale", "inn ale bed", "ale"]) if await told(book, text)] == fires


async def test_only_an_enabled_constant_entry_needs_no_cue():
    book = [entry(), entry(""), entry(content="always", constant=True), entry("hi", constant=True, enabled=False)]
    assert await told(book, "hi") == ["always"]


async def test_keys_are_sought_as_deep_as_the_entry_or_else_the_persona_says():
    book = [entry("inn", content="usual"), entry("inn", content="deep", scan_depth=3), entry("inn", scan_depth=0)]
    assert await told(book, "inn", "a", scan_depth=2) == ["usual", "deep"]
    assert await told(book, "inn", "a", "b", scan_depth=2) == ["deep"]


async def test_a_quoted_message_is_a_cue():
    assert await told([entry("inn")], "tell me more", quote="the inn")


@pytest.mark.parametrize("budget", [{"token_budget": 80}, {"tokens": 100}])
async def test_under_either_budget_priority_chooses_and_order_arranges(budget):
    book = [
        entry("inn", content="a" * 100, order=3),
        entry("inn", content="b" * 100, order=2),
        entry("inn", content="c" * 100, order=1, priority=9),
        entry("inn", content="d" * 900, order=0),
    ]
    first, shortened, last = await told(book, "inn", **budget)
    assert (first, last) == ("c" * 100, "a" * 100) and shortened.startswith("b") and "[…]" in shortened


async def test_one_entry_cues_another_only_if_the_book_is_recursive():
    book = [entry("inn", content="a cellar"), entry("cellar", content="under the inn")]
    assert await told(book, "inn") == ["a cellar"]
    assert await told(book, "inn", recursive=True) == ["a cellar", "under the inn"]


async def test_runaway_patterns_are_given_up_and_the_rest_still_fires(monkeypatch):
    monkeypatch.setattr("bot.personas.keys.PATTERN_SECONDS", 0.005)
    book = [*(entry(f"/(a|aa)+$(?#{n})/") for n in range(10)), entry("inn", content="{{ kept }}")]
    with capture_logs() as logs:
        assert await told(book, "a" * 80 + "! inn") == ["{{ kept }}"]
    assert [log["event"] for log in logs] == ["lore.slow_pattern"] * MAX_SLOW_PATTERNS


async def test_a_personas_own_lore_reaches_nobody_else(world):
    await world.extend("rook", "lorebook:\n  - keys: [cellar]\n    content: A basilisk sleeps there.\n")
    await world.say("Rook, what is in the Cellar?")
    assert "basilisk" in world.model.last_prompt
    assert "Rook was told 1 lorebook entry." in (why := await world.command("why")) and "basilisk" not in why
    await world.say("Mira, what is in the cellar?")
    assert "basilisk" not in world.model.last_prompt


async def test_the_shared_lorebook_reloads_and_outlasts_a_typo(world):
    reloader, path = Reloader(world.settings, world.hearth.casts), world.settings.data_dir / "lorebook.yaml"
    await reloader.look()
    for text, name in (("lorebook: [{keys: cellar, content: A basilisk.}]", "Mira"), ("lorebook: [", "Rook")):
        path.write_text(text)
        await reloader.look()
        await world.say(f"{name}, what is in the cellar?")
        assert "basilisk" in world.model.last_prompt
    path.unlink()
    await reloader.look()
    assert not world.hearth.casts.library.lorebook


async def test_a_key_may_match_inside_words():
    assert await told([entry("dragon", whole_words=False)], "Dragons!") and not await told([entry("dragon")], "dragons")


@pytest.mark.parametrize(
    "said", ["마탑에서는", "마탑입니다", "마탑이라는 곳", "마탑들에게도", "마탑이었어요", "마탑인가요?"]
)
async def test_a_korean_key_takes_endings(said):
    assert await told([entry("마탑")], said) and not await told([entry("마탑")], "마탑주")


async def test_a_long_entry_keeps_the_sentences_that_bear_on_the_cue_and_leaves_room_for_others():
    pears = "They brought up pears. " * 200
    book = [entry("ferry", content=f"The ferry sank. {pears}Her captain fled. {pears}", order=200), entry("ferry")]
    short, long = await told(book, "who was the ferry's captain?", token_budget=80)
    assert short == "lore" and long.startswith("The ferry sank.") and long.endswith("[…] Her captain fled. […]")


@pytest.mark.parametrize("content", ["word " * 999, "龙" * 999, "가나 다. " * 999, "a.\n" * 999])
@pytest.mark.parametrize("tokens", [20, 57, 300])
async def test_any_long_entry_is_shortened_to_the_budget(content, tokens):
    (short,) = await told([entry("inn", content=content)], "inn", token_budget=tokens)
    assert estimate_tokens(short) <= tokens
