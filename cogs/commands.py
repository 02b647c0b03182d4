"""Slash commands, menu entries, buttons and forms: each becomes a call of the controls."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import discord
import structlog
from discord import AppCommandOptionType as OptionType
from discord import InteractionType
from discord.app_commands import Choice
from discord.ext.commands import Cog

from bot.controls import Caller, Controls, Failure, RefusalError, Result, refusal_of, render
from bot.events import Attachment
from bot.wording import WordedError
from cogs.answers import PAGE, Answers
from cogs.callers import caller_of
from cogs.client import HearthBot
from cogs.components import filled_in, form_for
from cogs.definitions import Json, define
from cogs.failures import FAILURES, describe
from cogs.progress import progress_in
from cogs.syncing import sync
from cogs.venue import NO_PINGS

log = structlog.get_logger()

MAX_SUGGESTIONS, SUGGESTION_LIMIT = 25, 100

_NESTING = (OptionType.subcommand.value, OptionType.subcommand_group.value)


class Commands(Cog):
    def __init__(self, bot: HearthBot, controls: Controls) -> None:
        self._bot = bot
        self._controls = controls
        self._answers = Answers()

    @Cog.listener()
    async def on_shard_connect(self, shard: int) -> None:
        if shard == 0:  # all processes share the commands, so one speaks for them
            await sync(self._bot, define(list(self._controls.commands.values())))

    @Cog.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        try:
            await self._handle(interaction, cast("Json", interaction.data))
        except WordedError as refusal:
            await _say(interaction, refusal_of(refusal))
        except FAILURES as failure:
            log.warning("interaction.failed", room=str(interaction.channel_id), error=describe(failure))
            await _say(interaction, Failure("common.interaction_failed"))
        except Exception:
            log.exception("interaction.failed", room=str(interaction.channel_id))
            await _say(interaction, Failure("common.interaction_failed"))

    async def _handle(self, interaction: discord.Interaction, data: Json) -> None:
        match interaction.type:
            case InteractionType.application_command if "target_id" in data:
                paths = {command.menu: path for path, command in self._controls.commands.items()}
                await self._open(interaction, paths.get(data["name"], ""), {"message": data["target_id"]})
            case InteractionType.application_command:
                path, options = _invocation(data)
                await self._open(interaction, path, _values(options) | _attachments(options, data))
            case InteractionType.autocomplete:
                await self._suggest(interaction, *_invocation(data))
            case InteractionType.component if data["custom_id"].startswith(PAGE):
                await self._answers.turn_page(interaction, data["custom_id"])
            case InteractionType.component:
                await self._press(interaction, data["custom_id"])
            case InteractionType.modal_submit:
                command, values = self._controls.parse(data["custom_id"])
                await self._run(interaction, command.path, values | filled_in(data))

    async def _open(self, interaction: discord.Interaction, path: str, values: Mapping[str, Any]) -> None:
        command = self._controls.commands.get(path)
        if command and (fields := [one for one in command.parameters if one.option.in_form]):
            line, texts = await self._controls.open_form(self._caller(interaction), path, values)
            await interaction.response.send_modal(form_for(line, command, fields, texts))
        else:
            await self._run(interaction, path, values)

    async def _run(self, interaction: discord.Interaction, path: str, values: Mapping[str, Any]) -> None:
        if path not in self._controls.commands:  # Discord may still hold an older release's commands
            raise RefusalError.because("commands.gone")
        await interaction.response.defer(ephemeral=True, thinking=True)  # Discord waits for only three seconds
        async with progress_in(interaction) as progress:
            result = await self._controls.execute(replace(self._caller(interaction), progress=progress), path, values)
        await self._answers.show(interaction, render(result))

    async def _press(self, interaction: discord.Interaction, line: str) -> None:
        command, values = self._controls.parse(line)
        if missing := [one for one in command.parameters if one.is_required and one.name not in values]:
            await interaction.response.send_modal(form_for(line, command, missing, {}))
        else:
            await self._run(interaction, command.path, values)

    async def _suggest(self, interaction: discord.Interaction, path: str, options: list[Json]) -> None:
        name = next(option["name"] for option in options if option.get("focused"))
        fitting = await self._controls.suggest(self._caller(interaction), path, name, _values(options))
        texts = [text[:SUGGESTION_LIMIT] for text in fitting[:MAX_SUGGESTIONS]]
        await interaction.response.autocomplete([Choice(name=text, value=text) for text in texts])

    def _caller(self, interaction: discord.Interaction) -> Caller:
        return caller_of(interaction.user, self._bot.rooms.of_interaction(interaction), interaction.permissions)


def _invocation(data: Json) -> tuple[str, list[Json]]:
    """The path, and the options given at its end."""
    path, options = data["name"], data.get("options", [])
    while options and options[0]["type"] in _NESTING:
        path, options = f"{path} {options[0]['name']}", options[0].get("options", [])
    return path, options


def _values(options: list[Json]) -> Json:
    return {option["name"]: option.get("value") for option in options}


def _attachments(options: list[Json], data: Json) -> dict[str, Attachment]:
    return {
        option["name"]: Attachment(name=file["filename"], media_type="", size=file["size"], url=file["url"])
        for option in options
        if option["type"] == OptionType.attachment.value and (file := data["resolved"]["attachments"][option["value"]])
    }


async def _say(interaction: discord.Interaction, result: Result) -> None:
    sentence = render(result).text
    with suppress(*FAILURES):  # there is no other way to reach them
        if interaction.response.is_done():
            await interaction.followup.send(sentence, ephemeral=True, allowed_mentions=NO_PINGS)
        elif interaction.type is InteractionType.autocomplete:
            await interaction.response.autocomplete([])
        else:
            await interaction.response.send_message(sentence, ephemeral=True, allowed_mentions=NO_PINGS)
