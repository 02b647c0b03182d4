"""Telling Discord about our commands, but only when it holds something else."""

from collections.abc import Iterable, Mapping
from typing import Any

import discord
import structlog

from cogs.definitions import Json
from cogs.failures import FAILURES, describe

log = structlog.get_logger()

# Discord adds fields of its own, such as ids, versions and localisations.
_OUR_FIELDS = {
    *("type", "name", "description", "options", "default_member_permissions", "contexts", "integration_types"),
    *("required", "choices", "value", "autocomplete", "min_value", "max_value", "max_length"),
}


async def sync(client: discord.Client, definitions: list[Json]) -> None:
    """A failure is only logged, since the personas can talk without commands."""
    assert client.application_id
    try:
        held = await client.http.get_global_commands(client.application_id)
        if _by_name(held) != _by_name(definitions):
            await client.http.bulk_upsert_global_commands(client.application_id, definitions)
            log.info("commands.synced", count=len(definitions))
    except FAILURES as failure:
        log.warning("commands.sync_failed", error=describe(failure))


def _by_name(definitions: Iterable[Mapping[str, Any]]) -> dict[tuple[int, str], object]:
    return {(one["type"], one["name"]): _essence(one) for one in definitions}


def _essence(node: object) -> object:
    if isinstance(node, list):
        return [_essence(item) for item in node]
    if isinstance(node, dict):
        return {key: _essence(value) for key, value in node.items() if key in _OUR_FIELDS and not _is_default(value)}
    return node


def _is_default(value: object) -> bool:
    """Discord fills in some of these and leaves out others. A limit of 0 is not one of them."""
    return value is False or value in (None, "", [])
