"""From a file's bytes to a persona or a lorebook."""

import re

from bot.personas.cards import books, png
from bot.personas.cards.card import EXTENSION, TEXT_FIELDS, Card, CardError
from bot.personas.cards.containers import Contents, unpack
from bot.personas.cards.extension import restored
from bot.personas.cards.values import Json, filled, first, from_base64, mapping, packed, text, texts, without
from bot.personas.names import fold
from bot.personas.schema import Persona, is_web_address

MAX_NAME = 80

_GREETINGS = ("first_mes", "alternate_greetings", "group_only_greetings")
_OLDER_NAMES = {  # Pygmalion's, from before V1
    "char_name": "name",
    "char_persona": "description",
    "world_scenario": "scenario",
    "char_greeting": "first_mes",
    "example_dialogue": "mes_example",
}
_USED = (
    *(*TEXT_FIELDS.values(), *_GREETINGS, *_OLDER_NAMES),
    *("name", "nickname", "assets", "avatar", "spec", "spec_version", "data"),
)


def read_card(data: bytes, file_name: str, *, trusted: bool = False) -> Card:
    """Go by the content; the name is for a CardError. Only a trusted card may set an id, models, tools or a voice."""
    try:
        return _read(unpack(data), trusted=trusted)
    except CardError as error:
        raise CardError(f"{file_name} cannot be imported: {error}.") from None


def _read(contents: Contents, *, trusted: bool) -> Card:
    notes: list[str] = []
    document = mapping(contents.document)
    fields = mapping(document.get("data")) or document
    fields = {new: fields[old] for old, new in _OLDER_NAMES.items() if old in fields} | filled(fields)
    if _is_world_info(document):
        if not (entries := books.read_entries(fields, notes)):
            raise CardError("its lorebook has no entries")
        return Card(None, entries, notes=tuple(dict.fromkeys(notes)))
    if not {"name", "char_name", "spec", "data", "first_mes"} & document.keys():
        raise CardError("it holds no character card or world info")
    fields = {key: document.get(key) for key in ("name", "first_mes", *TEXT_FIELDS.values())} | fields  # the V1 copy
    if not (name := _name(fields["name"], notes)):
        raise CardError("its character has no name")
    picture, address = _face(fields, contents, notes)
    book, extensions = mapping(fields.get("character_book")), mapping(fields.get("extensions"))
    rest = {"character_book": books.rest_of(book), "extensions": without(extensions, EXTENSION)}
    if text(mapping(extensions.get("depth_prompt")).get("prompt")) or extensions.get("regex_scripts"):
        notes.append("SillyTavern's character's note and regex scripts are kept for export, but do not apply here.")
    persona = Persona(
        name=name,
        nickname=_name(fields.get("nickname"), notes) or None,
        **{ours: text(fields[theirs]) for ours, theirs in TEXT_FIELDS.items()},
        greetings=[greeting for key in _GREETINGS for greeting in texts(fields.get(key))],
        lorebook=books.read_entries(book, notes),
        lore=books.read_settings(book),
        card_data=packed(without(fields, *_USED) | rest, indent=2),
        **{"avatar": address} | restored(mapping(extensions.get(EXTENSION)), notes, trusted=trusted),
    )
    return Card(persona, persona.lorebook, picture, tuple(dict.fromkeys(notes)))


def _is_world_info(document: Json) -> bool:
    spec = text(document.get("spec"))
    return spec.startswith("lorebook") or (not spec and "entries" in document and "first_mes" not in document)


def _name(value: object, notes: list[str]) -> str:
    name = " ".join(text(value).splitlines())
    if len(name) > MAX_NAME:
        notes.append(f"A name was cut to {MAX_NAME} characters.")
    return name[:MAX_NAME] if fold(name).strip("\u200b\u200c\u200d\u2060 ") else ""


def _face(fields: Json, contents: Contents, notes: list[str]) -> tuple[bytes | None, str | None]:
    """The picture, or else its web address, which is not fetched."""
    assets = [mapping(asset) for asset in listed] if isinstance(listed := fields.get("assets"), list) else []
    icons = sorted((one for one in assets if one.get("type") == "icon"), key=lambda one: one.get("name") != "main")
    if len(assets) > len(icons[:1]):
        notes.append("Assets other than the main picture were left out.")
    uri = text(first(icons[0], "uri") if icons else fields.get("avatar"))
    picture = contents.picture
    if embedded := re.match(r"embedd?ed://(.*)", uri):
        picture = contents.embedded(embedded[1]) or picture or b""
    elif uri.startswith("data:"):
        picture = from_base64(uri.partition(",")[2].encode())
    if picture is None:
        return None, uri if is_web_address(uri) else None
    if not (picture := png.as_png(picture)):
        notes.append("The picture is missing, damaged or too large, and was left out.")
    return None if picture == png.plain_picture() else picture, None
