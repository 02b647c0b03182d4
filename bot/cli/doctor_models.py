"""The doctor's three questions to each model: for a reply, a structured answer and a tool call."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from bot.app.extensions import find_extensions
from bot.errors import ConfigError
from bot.judgements.checkup import CHECKUP, trial
from bot.llm import Gateway, Model, ModelError, Tag
from bot.llm.providers import real_providers
from bot.llm.standalone import open_models
from bot.operations.checks import CheckResult
from bot.personas import load_library
from bot.settings import Settings
from bot.tools.calculation import calculate

TAG = Tag(server="doctor", member="", persona="", purpose="checkup")


async def examine_models(settings: Settings) -> AsyncIterator[CheckResult]:
    """May raise ConfigError."""
    theirs = {name: one for each in find_extensions() for name, one in each.by_full_name(each.providers).items()}
    # With a database of its own, a broken one hides nothing about the models.
    async with open_models(settings, real_providers(settings) | theirs) as gateway:
        models = gateway.models
        for model in dict.fromkeys([*models.chat, *models.utility, *gateway.usable(_own_models(settings))]):
            async for result in _examine(gateway, model):
                yield result


def _own_models(settings: Settings) -> list[str]:
    with suppress(ConfigError):  # reported with the files
        return [spec for persona in load_library(settings).personas for spec in persona.own_models]
    return []


async def _examine(gateway: Gateway, model: Model) -> AsyncIterator[CheckResult]:
    subject, only = f"Model {model}", [str(model)]
    try:
        await gateway.write(trial("reply"), TAG, models=only)
    except ModelError as error:
        yield CheckResult("FAIL", subject, f"No reply ({error}). {_remedy(model)}")
        return
    yield CheckResult("ok", subject, "replies")

    try:
        await CHECKUP.ask(gateway, "form", TAG, models=only)
    except ModelError as error:
        yield CheckResult("FAIL", subject, f"No structured answer ({error}). Choose a model that can write JSON.")
    else:
        yield CheckResult("ok", subject, "gives a structured answer")

    if not (fault := await _tool_fault(gateway, model)):
        yield CheckResult("ok", subject, "calls a tool")
    else:
        only_judges = model in gateway.models.utility and model not in gateway.models.chat
        verdict: Literal["note", "FAIL"] = (
            "note" if model.quirks.weak or gateway.models.is_cautious or only_judges else "FAIL"
        )
        remedy = "For tools, choose a model that supports them (llama.cpp also needs --jinja)."
        yield CheckResult(verdict, subject, f"No tool call ({fault}). {remedy}")


async def _tool_fault(gateway: Gateway, model: Model) -> str | None:
    try:
        said = await gateway.write(replace(trial("tool"), tools=(calculate.spec,)), TAG, models=[str(model)])
    except ModelError as error:
        return str(error)
    return None if said.tool_calls else "it answered in words"


def _remedy(model: Model) -> str:
    if model.provider == "local":
        return "Check the model's name, the network and the free disk space."
    if model.is_from_extension:
        return f"See the manual of the extension {model.provider.partition('.')[0]}."
    if model.endpoint:
        return f"Check the model's name, and the url and key of {model.provider} in endpoints.yaml."
    prefix = model.provider.upper()
    return f"Check the model's name, {prefix}_API_KEY and its credit, and {prefix}_BASE_URL if you set it."
