"""OpenAI's images, speech and transcription APIs, and every server that speaks them."""

import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import openai
from pydantic import SecretStr

from bot.llm.errors import MalformedError
from bot.llm.providers import wire
from bot.llm.providers.openai import VENDOR_URL


class OpenAIMedia:
    def __init__(self, key: SecretStr | None, base_url: str | None) -> None:
        self._key = key.get_secret_value() if key else wire.NO_KEY
        self._base_url = base_url or VENDOR_URL

    async def draw(self, model: str, prompt: str) -> bytes:
        async with self._client() as client:
            answer = await client.images.generate(model=model, prompt=prompt, size="1024x1024", output_format="jpeg")
            return base64.b64decode((answer.data or [])[0].b64_json or "")

    async def speak(self, model: str, text: str, voice: str) -> bytes:
        async with self._client() as client:
            answer = await client.audio.speech.create(model=model, input=text, voice=voice, response_format="mp3")
            return answer.content

    async def transcribe(self, model: str, audio: bytes, name: str) -> str:
        async with self._client() as client:
            answer = await client.audio.transcriptions.create(model=model, file=(name, audio), response_format="json")
            return answer.text.strip()

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[openai.AsyncOpenAI]:
        """One for each call, as calls are too rare for a connection to be worth keeping."""
        try:
            async with openai.AsyncOpenAI(api_key=self._key, base_url=self._base_url, max_retries=0) as client:
                yield client
        except openai.APIStatusError as error:
            raise wire.failure(error.body, error.status_code, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise wire.unreachable(error) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise MalformedError(f"the answer is not in the API's format ({type(error).__name__})") from error
