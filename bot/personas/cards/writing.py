"""From a persona to a card that other programs read too."""

import json
from base64 import b64encode

from bot.personas.cards import png
from bot.personas.cards.books import write_book
from bot.personas.cards.card import EXTENSION, TEXT_FIELDS, CardError
from bot.personas.cards.extension import own_fields
from bot.personas.cards.values import Json, filled, mapping, unpacked, without
from bot.personas.schema import Persona

_V1_FIELDS = ("name", "description", "personality", "scenario", "first_mes", "mes_example")


def write_card(persona: Persona, picture: bytes | None) -> bytes:
    """A PNG with a V3 and a V2 card in it. Raise CardError if the picture cannot be read."""
    data = _data(persona, "ccdefault:")
    cards = {b"chara": _document(data, 2), b"ccv3": _document(data, 3)}
    texts = {keyword: b64encode(json.dumps(card).encode()) for keyword, card in cards.items()}
    return png.with_texts(_readable(picture) if picture else png.plain_picture(), texts)


def write_json_card(persona: Persona, picture: bytes | None) -> bytes:
    """A V3 card with its picture inside."""
    icon = f"data:image/png;base64,{b64encode(_readable(picture)).decode()}" if picture else "ccdefault:"
    return json.dumps(_document(_data(persona, icon), 3), ensure_ascii=False, indent=2).encode() + b"\n"


def _readable(picture: bytes) -> bytes:
    if not (converted := png.as_png(picture)):
        raise CardError("The persona's picture is damaged or too large, so replace it and export again.")
    return converted


def _document(data: Json, version: int) -> Json:
    for_v1_readers = {key: data[key] for key in _V1_FIELDS}
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", **for_v1_readers, "data": data}


def _data(persona: Persona, icon: str) -> Json:
    rest = unpacked(persona.card_data)
    book = write_book(persona, mapping(rest.get("character_book")))
    has_book = persona.lorebook or "character_book" in rest or persona.lore.model_dump(exclude_defaults=True)
    return {
        **dict.fromkeys(("creator_notes", "creator", "character_version"), ""),
        "tags": [],
        **without(rest, "character_book"),
        "name": persona.name,
        **{theirs: getattr(persona, ours) for ours, theirs in TEXT_FIELDS.items()},
        "first_mes": next(iter(persona.greetings), ""),
        "alternate_greetings": persona.greetings[1:],
        "group_only_greetings": [],
        **filled({"nickname": persona.nickname, "character_book": book if has_book else None}),
        "assets": [{"type": "icon", "uri": icon, "name": "main", "ext": "png"}],
        "extensions": mapping(rest.get("extensions")) | {EXTENSION: own_fields(persona)},
    }
