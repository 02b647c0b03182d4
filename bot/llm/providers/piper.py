"""Speech on this machine. piper-tts is an optional extra, so it is imported by name and only when it is used."""

import asyncio
import io
import re
import wave
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib import import_module
from typing import Any

import httpx2
from huggingface_hub import hf_hub_download

from bot.llm.errors import ModelError

REPOSITORY = "rhasspy/piper-voices"
_VOICE_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")


class Piper:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "piper")  # one clip at a time, or speech would take every core
        self._load = lru_cache(maxsize=3)(_load)

    async def speak(self, model: str, text: str, voice: str) -> bytes:
        return await asyncio.get_running_loop().run_in_executor(self._worker, self._wav, text, voice)

    def _wav(self, text: str, voice: str) -> bytes:
        speaker = self._load(voice)
        with wave.open(audio := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, speaker.config.sample_rate, 0, "NONE", ""))
            speaker.synthesize_wav(text, file, set_wav_format=False)
        return audio.getvalue()


def _load(voice: str) -> Any:
    if not (name := _VOICE_NAME.fullmatch(voice)):
        raise ModelError(f"{voice!r} is not the name of a Piper voice, such as en_US-ljspeech-medium")
    locale, language, speaker, quality = name.groups()
    path = f"{language}/{locale}/{speaker}/{quality}/{voice}.onnx"
    try:
        weights, config = _find(path), _find(f"{path}.json")
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
        raise ModelError(f"{voice} could not be downloaded from {REPOSITORY} ({type(error).__name__})") from error
    return import_module("piper").PiperVoice.load(weights, config)


def _find(path: str) -> str:
    try:
        return hf_hub_download(REPOSITORY, path, local_files_only=True)
    except OSError:
        return hf_hub_download(REPOSITORY, path)
