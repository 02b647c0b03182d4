"""Hearthside's own fields, which travel in a card's extensions."""

from pydantic import ValidationError

from bot.personas.cards.card import STANDARD_FIELDS
from bot.personas.cards.values import Json, mapping, text, without
from bot.personas.schema import Persona, is_web_address
from bot.personas.style import OPEN_LENGTHS

# A list of what is allowed, so that a field which is added later needs trust until somebody decides otherwise.
_HARMLESS = {
    *("aliases", "avatar", "traits", "interests", "examples", "rejections", "appearance", "domain", "prompts", "mood"),
    *("thermal", "decision_strategy", "adapters", "rules", "context_window_minutes", "min_context_messages"),
    *("deliberation", "permitted_actions", "style"),
}
_CHAIN = ("decision_strategy", "adapters", "voting_models")  # valid only together


def own_fields(persona: Persona) -> Json:
    """Never a path, which would tell of the operator's disk."""
    fields = persona.model_dump(mode="json", exclude=STANDARD_FIELDS, exclude_defaults=True)
    return fields if is_web_address(persona.avatar or "") else without(fields, "avatar")


def restored(extension: Json, notes: list[str], *, trusted: bool) -> Json:
    fields = {key: value for key, value in extension.items() if key in Persona.model_fields.keys() - STANDARD_FIELDS}
    if not trusted:
        fields = _harmless(fields, notes)
    chain = {key: fields[key] for key in _CHAIN if key in fields}
    valid: Json = {}
    for part in (chain, *({key: value} for key, value in without(fields, *_CHAIN).items())):
        if _is_valid(part):
            valid |= part
        else:
            notes.append(f"Left out as unusable: {', '.join(part)}.")
    if extension.keys() - Persona.model_fields.keys():
        notes.append("Settings that this version of Hearthside does not know were left out.")
    return valid


def _harmless(fields: Json, notes: list[str]) -> Json:
    withheld = [key for key in fields if key not in _HARMLESS]
    if "vote" in text(fields.get("adapters")):  # it cannot work without its models
        withheld += ["decision_strategy", "adapters"]
    if "ethical" in mapping(fields.get("prompts")):
        withheld.append("prompts.ethical")
        fields = fields | {"prompts": without(fields["prompts"], "ethical")}
    if mapping(fields.get("style")).get("length") not in (None, *OPEN_LENGTHS):
        withheld.append("style.length")
        fields = fields | {"style": without(fields["style"], "length")}
    if withheld:
        notes.append(f"Left out, as only `hearthside persona import --trust` restores them: {', '.join(withheld)}.")
    return without(fields, *withheld)


def _is_valid(fields: Json) -> bool:
    try:
        avatar = Persona(name="anybody", **fields).avatar
    except ValidationError:
        return False
    return avatar is None or is_web_address(avatar)
