"""The fields of a server's own persona that a manager may set one by one. A nested one is written `mood.warmth`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import to_jsonable_python

from bot.controls.results import RefusalError
from bot.personas import Persona
from bot.personas.cards.books import MAX_ENTRIES, MAX_PATTERN_SIZE
from bot.personas.keys import unrolled_size
from bot.personas.style import OPEN_LENGTHS

# A list of what is allowed, so that a field which is added later is the operator's until somebody decides otherwise.
EDITABLE = (
    *("name", "aliases", "nickname", "description", "personality", "scenario", "appearance", "interests", "traits"),
    *("greetings", "examples", "example_dialogue", "rejections", "system_prompt", "post_history_instructions"),
    *("lorebook", "lore.scan_depth", "lore.token_budget", "lore.recursive", "lore.by_meaning"),
    *("thermal.heat_rate", "thermal.decay_rate", "thermal.ambient_absorption", "thermal.mention_boost"),
    *("thermal.activation_threshold", "context_window_minutes", "min_context_messages", "permitted_actions"),
    *("mood.tension", "mood.energy", "mood.warmth", "mood.contentment", "domain.name", "domain.knowledge"),
    *("prompts.reply", "prompts.common_sense", "prompts.domain", "prompts.selection", "prompts.thought"),
    *("style.length", "style.temperature", "style.top_p", "style.frequency_penalty", "style.presence_penalty"),
)


def editable(persona: Persona) -> dict[str, Any]:
    return {path: to_jsonable_python(_value_at(path, persona)) for path in EDITABLE}


def _value_at(path: str, persona: Persona) -> object:
    group, _, key = path.rpartition(".")
    return getattr(getattr(persona, group) if group else persona, key, "")  # it may have no domain


def read_fields(text: str | None, option: str = "fields") -> dict[str, Any]:
    """From JSON. The values are judged when the whole persona is."""
    fields = None
    with suppress(ValueError, RecursionError):
        fields = json.loads(text or "{}")
    if not isinstance(fields, dict):
        raise RefusalError.because("editing.not_an_object", option=option)
    if others := [path for path in fields if path not in EDITABLE]:
        raise RefusalError.because("editing.not_editable", option=option, field=others[0][:80])
    if fields.get("style.length") not in (None, *OPEN_LENGTHS):
        raise RefusalError.because("commands.not_a_choice", option="style.length", choices=OPEN_LENGTHS)
    _check_lorebook(fields.get("lorebook"))
    return fields


def check_unchanged(persona: Persona, seen: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
    """Refuses to write over what somebody else has changed since the caller read it."""
    now = editable(persona) if seen else {}
    for path, value in seen.items():
        if path in changes and now[path] not in (value, changes[path]):
            raise RefusalError.because("editing.changed_by_another", option=path, now=now[path])


def revised(fields: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """None puts a field back to its default."""
    fields = dict(fields)
    for path, value in changes.items():
        group, _, key = path.rpartition(".")
        part = dict(fields.get(group) or {}) if group else fields
        part.pop(key, None)
        if value is not None:
            part[key] = value
        if group:
            fields[group] = part
    if not any((fields.get("domain") or {}).values()):
        fields.pop("domain", None)
    return fields


def _check_lorebook(entries: object) -> None:
    """The limits that reading a card keeps, and before any pattern is compiled."""
    if not isinstance(entries, list):
        return
    if len(entries) > MAX_ENTRIES:
        raise RefusalError.because("editing.too_many_entries", option="lorebook", most=MAX_ENTRIES)
    lists = (entry.get(name) for entry in entries if isinstance(entry, dict) for name in ("keys", "secondary_keys"))
    keys = (key.strip() for some in lists if isinstance(some, list) for key in some if isinstance(key, str))
    if sum(map(unrolled_size, keys)) > MAX_PATTERN_SIZE:
        raise RefusalError.because("lore.too_many_patterns", option="lorebook")
