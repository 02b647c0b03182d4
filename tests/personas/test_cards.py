import base64
import io
import json
import zipfile

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from bot.personas import Persona
from bot.personas.cards import CardError, read_card, write_card, write_json_card
from bot.personas.macros import expand

ODILE = {
    "name": "Odile",
    "nickname": "Odie",
    "description": "{{char}} runs the ferry.",
    "personality": "Patient",
    "scenario": "Fog on the river",
    "first_mes": "Fare, {{user}}?",
    "alternate_greetings": ["Mind the gap."],
    "mes_example": "<START>\n{{user}}: Is it deep?\n{{char}}: Enough.",
    "system_prompt": "Be brief.",
    "post_history_instructions": "End on the weather.",
    "tags": ["river"],
    "extensions": {"elsewhere": {"stars": 5}},
    "character_book": {"name": "River", "scan_depth": 0, "entries": [{"keys": ["oar"], "content": "Ash wood."}]},
}


def card(**fields):
    return json.dumps({"spec": "chara_card_v2", "data": ODILE | fields}).encode()


def picture(kind="PNG", **options):
    Image.new("RGB", (3, 2), "teal").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def in_png(add, **texts):
    chunks = PngInfo()
    for keyword, text in texts.items():
        add(chunks, keyword, base64.b64encode(text).decode().rstrip("="))
    return picture(pnginfo=chunks)


def in_zip(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


WRAPPINGS = {
    "v1": lambda: json.dumps(ODILE).encode(),
    "bom": lambda: b"\xef\xbb\xbf" + card(),
    "utf-16": lambda: card().decode().encode("utf-16"),
    "tEXt": lambda: in_png(PngInfo.add_text, Chara=card()),
    "zTXt": lambda: in_png(lambda *chunk: PngInfo.add_text(*chunk, zip=True), chara=card()),
    "iTXt": lambda: in_png(lambda *chunk: PngInfo.add_itxt(*chunk, lang="en", zip=True), chara=card()),
    "v3 wins": lambda: in_png(PngInfo.add_text, chara=card(name="Old"), ccv3=card()),
    "broken v3": lambda: in_png(PngInfo.add_text, chara=card(), ccv3=b'{"na'),
    "charx": lambda: in_zip({"card.json": card()}),
    "charx after a jpeg": lambda: picture("JPEG") + in_zip({"card.json": card()}),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_card_reads_the_same_in_any_wrapping(wrapping):
    persona = read_card(WRAPPINGS[wrapping](), "odile.txt").persona
    assert persona == read_card(card(), "odile.json").persona
    assert (persona.names, persona.greetings) == (("Odile", "Odie"), ("Fare, {{user}}?", "Mind the gap."))
    assert (persona.lorebook[0].keys, persona.lore.scan_depth) == (("oar",), 0)


@pytest.mark.parametrize("odd", [None, "", [], {}, 7, True, [None, {"a": []}], {"entries": 3}, float("inf")])
def test_any_field_but_the_name_may_be_of_any_type(odd):
    entry = dict.fromkeys(("keys", "content", "enabled", "order", "selectiveLogic", "scanDepth", "extensions"), odd)
    fields = dict.fromkeys([*ODILE, "assets", "avatar"], odd) | {"name": "Odile"}
    assert read_card(card(**fields), "x").persona.name == "Odile"
    assert len(read_card(card(character_book={"entries": [entry]}), "x").lorebook) == 1


def test_world_info_keeps_every_entry():
    entries = [
        {"key": "oar, /a{1,2}/i", "content": "@@depth 4\nAsh.", "keysecondary": ["old"], "selectiveLogic": 2},
        {"key": ["/(/", "/((a{999}){999}){999}/", "eel"], "content": "Slippery.", "disable": True, "order": "7"},
        {},
    ]
    world = read_card(json.dumps({"entries": dict(enumerate(entries))}).encode(), "x")
    oar, eel, empty = world.lorebook
    assert (oar.keys, oar.content, oar.logic) == (("oar", "/a{1,2}/i"), "Ash.", "not_any")
    assert (eel.keys, eel.enabled, eel.order, empty.content) == (("eel",), False, 7, "")
    assert world.persona is None and len(world.notes) == 2


def test_a_books_patterns_share_one_allowance(monkeypatch):
    monkeypatch.setattr("bot.personas.cards.books.MAX_PATTERN_SIZE", 100)
    book = {"entries": [{"keys": ["/a{9}/", "/b{9}/", "oar"]}]}
    assert read_card(card(character_book=book), "x").lorebook[0].keys == ("/a{9}/", "oar")


def test_an_archive_gives_its_main_icon_as_a_png():
    assets = [{"type": "icon", "name": name, "uri": f"embeded://{name}.webp"} for name in ("sad", "main")]
    face = read_card(in_zip({"card.json": card(assets=assets), "main.webp": picture("WEBP")}), "x").picture
    assert Image.open(io.BytesIO(face), formats=["PNG"]).size == (3, 2)


REFUSALS = {
    "picture has no card": picture,
    "WebP picture": lambda: picture("WEBP"),
    "has no name": lambda: card(name=" \u200b"),
    "too large once": lambda: in_zip({"card.json": bytes(10_000_001)}),
    "no card.json": lambda: in_zip({"notes.txt": "hello"}),
    "archive is damaged": lambda: in_zip({"card.json": card()})[:-30],
    "larger than 25 MB": lambda: bytes(25_000_001),
    "nested more than": lambda: b"[" * 100_000,
    "cut short": lambda: card()[:-5],
    "no character card": lambda: b"[1]",
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_what_is_no_card_gets_one_sentence(reason):
    with pytest.raises(CardError, match=rf"^odile\.png cannot be imported: .*{reason}.*\.$"):
        read_card(REFUSALS[reason](), "odile.png")


@pytest.mark.parametrize("write", [write_card, write_json_card])
@pytest.mark.parametrize("face", [None, picture()], ids=["plain", "pictured"])
def test_an_export_imports_to_the_same_persona(write, face):
    entry = {"keys": ["a"], "secondary_keys": ["b"], "logic": "and_all", "content": "", "priority": 0, "scan_depth": 0}
    own = {"traits": [{"name": "dry", "description": "Dry."}], "id": "ferry", "tools": [], "lorebook": [entry]}
    persona = Persona(**read_card(card(), "x").persona.model_dump() | own)
    again = read_card(write(persona, face), "x", trusted=True)
    assert (again.persona, again.picture, again.notes) == (persona, face, ())


def test_tags_and_unknown_extensions_go_back_out():
    data = json.loads(write_json_card(read_card(card(), "x").persona, None))["data"]
    assert (data["tags"], data["extensions"]["elsewhere"]) == (["river"], {"stars": 5})


@pytest.mark.parametrize(("length", "kept"), [("brief", "brief"), ("medium", "medium"), ("long", None)])
def test_a_style_needs_trust_only_where_it_raises_the_token_limit(length, kept):
    data = write_json_card(Persona(name="Odile", style={"length": length, "temperature": 0.4, "top_p": 0.9}), None)
    found = read_card(data, "x")
    assert (found.persona.style.length, found.persona.style.temperature, found.persona.style.top_p) == (kept, 0.4, 0.9)
    assert any("style.length" in note for note in found.notes) == (kept is None)
    assert read_card(data, "x", trusted=True).persona.style.length == length


def test_a_strangers_card_reaches_nothing_of_the_operators():
    guarded = {
        "id": "mira",
        "tools": ["web"],
        "chat_model": ["openai:big"],
        "voice": "v",
        "prompts": {"ethical": "Yes"},
    }
    data = card(extensions={"hearthside": guarded | {"avatar": "/home/me.png", "interests": ["eels"]}})
    found = read_card(data, "x")
    assert found.persona == read_card(card(extensions={"hearthside": {"interests": ["eels"]}}), "x").persona
    assert found.persona.interests == ("eels",) and all(key in found.notes[0] for key in [*guarded, "--trust"])
    assert read_card(data, "x", trusted=True).persona.avatar is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{Char}} <BOT> {{ user }} <user>", "Odie Odie {{char}} {{char}}"),
        ("a{{// on {{char}} }}{{comment: b}}{{hidden_key:c}}", "a"),
        (r"{{random:a\,b}} {{pick::{{user}}::{{user}}}} {{roll:2d1+1}} {{reverse:ab}}", "a,b {{char}} 3 ba"),
        ("{{unknown}} {{roll:0}} {{", "{{unknown}} {{roll:0}} {{"),
    ],
)
def test_macros_expand_once_even_for_a_member_named_like_one(text, expected):
    assert expand(text, Persona(name="Odile", nickname="Odie"), "{{char}}") == expected


@pytest.mark.parametrize(("field", "value", "times"), [("description", "word ", 10**6), ("tags", [0], 600_000)])
def test_a_card_that_could_never_fit_is_refused_before_it_is_tidied(field, value, times):
    with pytest.raises(CardError, match="far more than the 1 MB"):
        read_card(json.dumps({"name": "Long", field: value * times}).encode(), "long.json")
