"""Pictures, speech and transcripts, within each server's daily ration. A call is one try, or raises ModelError."""

import re
from dataclasses import replace
from importlib.util import find_spec
from typing import Any, NamedTuple

from bot.errors import ConfigError
from bot.llm.budget import PICTURES, SPEECH_CHARACTERS, TRANSCRIBED_SECONDS, Budget
from bot.llm.errors import MalformedError
from bot.llm.messages import Tag
from bot.llm.models import Model
from bot.llm.providers.on_demand import OnDemand
from bot.settings import Settings
from bot.text.redaction import redact

PIPER = "piper"

# Servers do not always send the format that was asked for, and Discord goes by the file's name.
_PICTURE_FORMATS = {"jpg": rb"\xff\xd8\xff", "png": rb"\x89PNG", "webp": rb"RIFF....WEBP"}
_AUDIO_FORMATS = {"mp3": rb"ID3|\xff[\xe0-\xff]", "wav": rb"RIFF....WAVE", "ogg": rb"OggS", "flac": rb"fLaC"}


class Media(NamedTuple):
    data: bytes
    extension: str


class Service(NamedTuple):
    """Where pictures, speech or transcripts come from. Finding one connects to nothing."""

    model: Model
    provider: OnDemand[Any]
    default_voice: str = ""


def picture_service(settings: Settings) -> Service | None:
    """None if there is no IMAGE_MODEL. Raise ConfigError if it cannot work."""
    if not (name := settings.image_model):
        return None
    key, base_url = settings.image_api_key, settings.image_base_url
    if not (key or base_url):  # they fall back as a pair, so that no key goes to a server that it is not for
        key, base_url = settings.openai_api_key, settings.openai_base_url
    if not (key or base_url):
        raise ConfigError("IMAGE_MODEL is set, but has no key. Set IMAGE_API_KEY or OPENAI_API_KEY in .env.")
    return Service(Model("openai", name), OnDemand("openai_media", "OpenAIMedia", key, base_url))


def speech_service(settings: Settings) -> Service | None:
    """None if there is no SPEECH_MODEL. Raise ConfigError if it cannot work."""
    if not (name := settings.speech_model):
        return None
    if base_url := settings.speech_base_url:
        server = OnDemand[Any]("openai_media", "OpenAIMedia", settings.speech_api_key, base_url)
        return Service(Model("openai", name), server, settings.speech_voice or "alloy")
    if name != PIPER:  # OpenAI's address is never assumed, since its own speech models shut down on 2027-01-06
        raise ConfigError(
            f"SPEECH_MODEL is {name!r}, but SPEECH_BASE_URL is empty. "
            "Set it to an OpenAI-compatible speech server, or set SPEECH_MODEL=piper to speak on this machine."
        )
    if not find_spec("piper"):
        raise ConfigError(
            "SPEECH_MODEL is piper, but piper-tts is not installed. "
            'Run `uv sync --extra piper` or `pip install ".[piper]"` in Hearthside\'s source '
            "(it is under the GPL), or leave SPEECH_MODEL empty."
        )
    return Service(Model("local", name), OnDemand("piper", "Piper"), settings.speech_voice or "en_US-ljspeech-medium")


def transcription_service(settings: Settings) -> Service | None:
    """None if there is no TRANSCRIPTION_MODEL. Raise ConfigError if it cannot work."""
    if not (name := settings.transcription_model):
        return None
    if not (base_url := settings.transcription_base_url):  # people's voices go nowhere by default
        raise ConfigError(
            "TRANSCRIPTION_MODEL is set, but TRANSCRIPTION_BASE_URL is empty. "
            "Set it to an OpenAI-compatible transcription server, such as https://api.openai.com/v1."
        )
    key = settings.transcription_api_key
    return Service(Model("openai", name), OnDemand("openai_media", "OpenAIMedia", key, base_url))


class Painter:
    def __init__(self, service: Service, budget: Budget) -> None:
        self._service = service
        self._budget = budget

    async def draw(self, prompt: str, tag: Tag) -> Media:
        model, provider = self._service.model, await self._service.provider.get()
        with self._budget.ration(replace(tag, purpose=PICTURES), model, 1):
            return _recognized(await provider.draw(model.name, redact(prompt)), _PICTURE_FORMATS)


class Speaker:
    def __init__(self, service: Service, budget: Budget) -> None:
        self._service = service
        self._budget = budget

    async def speak(self, text: str, voice: str, tag: Tag) -> Media:
        model, provider = self._service.model, await self._service.provider.get()
        with self._budget.ration(replace(tag, purpose=SPEECH_CHARACTERS), model, len(text)):
            audio = await provider.speak(model.name, redact(text), voice or self._service.default_voice)
            return _recognized(audio, _AUDIO_FORMATS)


class Transcriber:
    def __init__(self, service: Service, budget: Budget) -> None:
        self._service = service
        self._budget = budget

    async def transcribe(self, audio: bytes, name: str, seconds: int, tag: Tag) -> str:
        """Servers tell the format by the file's `name`. Silence gives an empty text."""
        model, provider = self._service.model, await self._service.provider.get()
        with self._budget.ration(replace(tag, purpose=TRANSCRIBED_SECONDS), model, seconds):
            return str(await provider.transcribe(model.name, audio, name))


def _recognized(data: bytes, formats: dict[str, bytes]) -> Media:
    for extension, signature in formats.items():
        if re.match(signature, data, re.DOTALL):
            return Media(data, extension)
    raise MalformedError(f"the answer is none of {', '.join(formats)}")
