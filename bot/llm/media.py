"""Making pictures and speech, within each server's daily ration. A call is one attempt, and may raise ModelError."""

import asyncio
import re
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from bot.errors import ConfigError
from bot.llm.budget import PICTURES, SPEECH_CHARACTERS, Budget
from bot.llm.errors import MalformedError
from bot.llm.messages import Tag
from bot.llm.models import Model
from bot.settings import Settings
from bot.text.redaction import redact

PIPER = "piper"

# Servers do not always send the format that was asked for, and Discord goes by the file's name.
_PICTURE_FORMATS = {"jpg": rb"\xff\xd8\xff", "png": rb"\x89PNG", "webp": rb"RIFF....WEBP"}
_AUDIO_FORMATS = {"mp3": rb"ID3|\xff[\xe0-\xff]", "wav": rb"RIFF....WAVE", "ogg": rb"OggS", "flac": rb"fLaC"}


class Media(NamedTuple):
    data: bytes
    extension: str


class Painter:
    def __init__(self, name: str, settings: Settings, budget: Budget) -> None:
        key, base_url = settings.image_api_key, settings.image_base_url
        if not (key or base_url):  # they fall back as a pair, so that no key goes to a server that it is not for
            key, base_url = settings.openai_api_key, settings.openai_base_url
        if not (key or base_url):
            raise ConfigError("IMAGE_MODEL is set, but has no key. Set IMAGE_API_KEY or OPENAI_API_KEY in .env.")
        self._model = Model("openai", name)
        self._provider = _OnDemand("openai_media", "OpenAIMedia", key, base_url)
        self._budget = budget

    async def draw(self, prompt: str, tag: Tag) -> Media:
        provider = await self._provider.get()
        with self._budget.ration(replace(tag, purpose=PICTURES), self._model, 1):
            return _recognized(await provider.draw(self._model.name, redact(prompt)), _PICTURE_FORMATS)


class Speaker:
    def __init__(self, name: str, settings: Settings, budget: Budget) -> None:
        if settings.speech_base_url:
            self._model, usual_voice = Model("openai", name), "alloy"
            self._provider = _OnDemand("openai_media", "OpenAIMedia", settings.speech_api_key, settings.speech_base_url)
        elif name != PIPER:
            raise ConfigError(
                f"SPEECH_MODEL is {name!r}, but SPEECH_BASE_URL is empty. "
                "Set it to an OpenAI-compatible speech server, or set SPEECH_MODEL=piper to speak on this machine."
            )
        elif not find_spec("piper"):
            raise ConfigError(
                "SPEECH_MODEL is piper, but piper-tts is not installed. "
                'Run `uv sync --extra piper` or `pip install ".[piper]"` in Hearthside\'s source '
                "(it is under the GPL), or leave SPEECH_MODEL empty."
            )
        else:
            self._model, usual_voice = Model("local", name), "en_US-ljspeech-medium"
            self._provider = _OnDemand("piper", "Piper")
        self._default_voice = settings.speech_voice or usual_voice
        self._budget = budget

    async def speak(self, text: str, voice: str, tag: Tag) -> Media:
        provider = await self._provider.get()
        with self._budget.ration(replace(tag, purpose=SPEECH_CHARACTERS), self._model, len(text)):
            audio = await provider.speak(self._model.name, redact(text), voice or self._default_voice)
            return _recognized(audio, _AUDIO_FORMATS)


class _OnDemand:
    """Imports a provider in a thread when it is first needed, since that takes about a second."""

    def __init__(self, module: str, name: str, *arguments: object) -> None:
        self._module = f"bot.llm.providers.{module}"
        self._build = cache(lambda loaded: getattr(loaded, name)(*arguments))

    async def get(self) -> Any:
        return self._build(await asyncio.to_thread(import_module, self._module))


def _recognized(data: bytes, formats: dict[str, bytes]) -> Media:
    for extension, signature in formats.items():
        if re.match(signature, data, re.DOTALL):
            return Media(data, extension)
    raise MalformedError(f"the answer is none of {', '.join(formats)}")
