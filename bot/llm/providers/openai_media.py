"""OpenAI's images, speech and transcription APIs, and every server that speaks them."""

import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
import openai
from pydantic import SecretStr

from bot.llm.errors import MalformedError
from bot.llm.providers import wire
from bot.llm.providers.openai import VENDOR_URL, our_errors

LARGEST_PICTURE = 20 << 20


class OpenAIMedia:
    def __init__(self, key: SecretStr | None, base_url: str | None) -> None:
        self._key = key.get_secret_value() if key else wire.NO_KEY
        self._base_url = base_url or VENDOR_URL

    async def draw(self, model: str, prompt: str) -> bytes:
        async with self._client(prompt) as client:
            answer = await client.images.generate(model=model, prompt=prompt, size="1024x1024", output_format="jpeg")
            picture = (answer.data or [])[0]
            if picture.b64_json or not picture.url:
                return base64.b64decode(picture.b64_json or "")
            if picture.url.startswith("data:"):
                return base64.b64decode(picture.url.partition(",")[2])
            return await self._download(picture.url)

    async def speak(self, model: str, text: str, voice: str) -> bytes:
        async with self._client(text) as client:
            answer = await client.audio.speech.create(model=model, input=text, voice=voice, response_format="mp3")
            return answer.content

    async def transcribe(self, model: str, audio: bytes, name: str) -> str:
        async with self._client(name) as client:
            answer = await client.audio.transcriptions.create(model=model, file=(name, audio), response_format="json")
            return answer.text.strip()

    async def _download(self, link: str) -> bytes:
        """With no key and no redirects. Plain HTTP could reach the bot's own network, so only to the server's host."""
        try:
            base = httpx2.URL(self._base_url)
            if (url := base.join(link)).scheme != "https" and url.host != base.host:
                raise MalformedError("the picture's link is neither HTTPS nor at the image server's own host")
            async with httpx2.AsyncClient(timeout=wire.TIMEOUT) as client, client.stream("GET", url) as response:
                if not response.is_success:
                    raise MalformedError(f"the picture's link answered HTTP {response.status_code}")
                data = bytearray()
                async for piece in response.aiter_bytes():
                    data += piece
                    if len(data) > LARGEST_PICTURE:
                        raise MalformedError(f"the picture is over {LARGEST_PICTURE >> 20} MB")
                return bytes(data)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:  # it was drawn, so it counts against the ration
            raise MalformedError(f"the picture's link failed ({type(error).__name__})") from error

    @asynccontextmanager
    async def _client(self, sent: str) -> AsyncIterator[openai.AsyncOpenAI]:
        """One for each call, as calls are too rare for a connection to be worth keeping."""
        try:
            with our_errors(self._key, [sent]):
                async with openai.AsyncOpenAI(api_key=self._key, base_url=self._base_url, max_retries=0) as client:
                    yield client
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise MalformedError(f"the answer is not in the API's format ({type(error).__name__})") from error
