"""The doctor's four questions to each model: for a reply, a structured answer, a tool call and the words after it."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Literal

from bot.app.extensions import installed_providers
from bot.errors import ConfigError
from bot.judgements.checkup import CHECKUP, trial
from bot.llm import Gateway, Message, Model, ModelError, Tag, ToolResult
from bot.llm.providers import real_providers
from bot.llm.providers.failures import SAYS
from bot.llm.remote_embedder import RemoteEmbedder
from bot.llm.standalone import open_models
from bot.operations.checks import CheckResult
from bot.personas import load_library
from bot.prompts import render
from bot.settings import Settings
from bot.tools.calculation import calculate

TAG = Tag(server="doctor", member="", persona="", purpose="checkup")


async def examine_models(settings: Settings) -> AsyncIterator[CheckResult]:
    """May raise ConfigError."""
    # With a database of its own, a broken one hides nothing about the models.
    async with open_models(settings, real_providers(settings) | installed_providers()) as gateway:
        models = gateway.models
        for model in dict.fromkeys([*models.chat, *models.utility, *gateway.usable(_own_models(settings))]):
            async for result in _examine(gateway, model):
                yield result
            if learned := gateway.learned_about(model):
                entry = f"{json.dumps(str(model))}: {json.dumps(learned)}"
                advice = f"It refused at first. To skip those tries, add to `models:` in quirks.yaml: {entry}"
                yield CheckResult("note", f"Model {model}", advice)
        if models.embedding:
            yield await _examine_embedder(models.embedding, settings)


async def _examine_embedder(model: Model, settings: Settings) -> CheckResult:
    subject = f"Embedding model {model}"
    async with aclosing(RemoteEmbedder(model, settings)) as embedder:
        await embedder.load()
        try:
            (vector,) = await embedder.embed(["hello"])
        except ModelError as error:
            return CheckResult("FAIL", subject, f"It gave no vectors ({_cause(error)}). {_remedy(model)}")
    return CheckResult("ok", subject, f"gives vectors of {len(vector)} numbers")


def _own_models(settings: Settings) -> list[str]:
    with suppress(ConfigError):  # reported with the files
        return [spec for persona in load_library(settings).personas for spec in persona.own_models]
    return []


async def _examine(gateway: Gateway, model: Model) -> AsyncIterator[CheckResult]:
    subject, only = f"Model {model}", [str(model)]
    try:
        await gateway.write(trial("reply"), TAG, models=only)
    except ModelError as error:
        yield CheckResult("FAIL", subject, f"No reply ({_cause(error)}). {_remedy(model)}")
        return
    yield CheckResult("ok", subject, "replies")

    try:
        await CHECKUP.ask(gateway, "form", TAG, models=only)
    except ModelError as error:
        yield CheckResult("FAIL", subject, f"No structured answer ({_cause(error)}). Choose one that can write JSON.")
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
    """As in a room: after the model has spoken, and on to its result. Several servers fail only there."""
    asked, greeting, only = trial("tool"), trial("reply").messages, [str(model)]
    request = replace(
        asked, messages=(*greeting, Message("assistant", "Hello."), *asked.messages), tools=(calculate.spec,)
    )
    try:
        said = await gateway.write(request, TAG, models=only)
        if not said.tool_calls:
            return "it answered in words"
        results = tuple(ToolResult(call.id, str(1234 * 5678)) for call in said.tool_calls)
        messages = (*request.messages, said, Message("user", render("answer_now"), tool_results=results))
        await gateway.write(replace(request, messages=messages, may_call_tools=False), TAG, models=only)
    except ModelError as error:
        return _cause(error)
    return None


def _cause(error: ModelError) -> str:
    """Nobody's words were sent, so the server's are shown whole."""
    return f"{str(error).partition(SAYS)[0]}{SAYS}{error.said}" if error.said else str(error)


def _remedy(model: Model) -> str:
    if model.provider == "local":
        return "Check the model's name, the network and the free disk space."
    if model.is_from_extension:
        return f"See the manual of the extension {model.provider.partition('.')[0]}."
    if model.endpoint:
        return f"Check the model's name, and the url and key of {model.provider} in endpoints.yaml."
    prefix = model.provider.upper()
    return f"Check the model's name, {prefix}_API_KEY and its credit, and {prefix}_BASE_URL if you set it."
