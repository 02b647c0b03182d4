"""Tools that attach a picture or a voice clip to the reply."""

from collections.abc import Awaitable, Callable
from typing import Annotated

import structlog
from pydantic import StringConstraints

from bot.llm import ModelError, OverRationError, RefusedError, Tag
from bot.llm.media import Media, Painter, Speaker
from bot.prompts import render, sketch
from bot.tools.toolbox import Tool, ToolError, Use, tool
from bot.venue import File

log = structlog.get_logger()

MAX_FILES = 4  # a step that starts below this stays within Discord's ten
SECONDS = 60

Description = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


def drawing_tools(painter: Painter) -> list[Tool]:
    async def draw(use: Use, description: Description) -> str:
        """Make a picture that you are not in, and attach it to your reply. Describe its subject and style."""
        return await _attach(use, "picture", lambda tag: painter.draw(description, tag))

    async def draw_self(use: Use, scene: Description) -> str:
        """Make a picture of yourself, and attach it to your reply. Give the setting and pose; your looks are known."""
        looks = use.persona.appearance or sketch(use.persona, 600)
        prompt = render("self_portrait", persona=use.persona, looks=looks, scene=scene)
        return await _attach(use, "picture", lambda tag: painter.draw(prompt, tag))

    return [
        tool(draw, groups=("pictures",), intent="image_other", doing="drawing", seconds=SECONDS),
        tool(draw_self, groups=("pictures",), intent="image_self", doing="drawing", seconds=SECONDS),
    ]


def voice_tools(speaker: Speaker) -> list[Tool]:
    async def speak(use: Use, words: Words) -> str:
        """Say something aloud, and attach the audio to your reply. Give only the words: no markup or actions."""
        return await _attach(use, "recording", lambda tag: speaker.speak(words, use.persona.voice, tag))

    return [tool(speak, groups=("voice",), intent="voice", doing="recording", seconds=SECONDS)]


async def _attach(use: Use, kind: str, make: Callable[[Tag], Awaitable[Media]]) -> str:
    files = use.turn.outbox.files
    if len(files) >= MAX_FILES:
        raise ToolError("Your reply cannot carry any more files.")
    try:
        media = await make(use.turn.tag(kind, use.persona))
    except OverRationError:
        raise ToolError(f"No {kind} was made: it would pass this server's daily limit, reset at 00:00 UTC.") from None
    except RefusedError:
        log.info("media.refused", kind=kind)
        raise ToolError(f"The content rules forbid that {kind}. Say so, and do not try it in other words.") from None
    except ModelError as error:
        log.warning("media.failed", kind=kind, cause=str(error))
        raise ToolError(f"No {kind} was made, as the service failed.") from None
    use.attach(File(f"{kind}-{len(files) + 1}.{media.extension}", media.data))
    return f"The {kind} will be attached to your reply. Write no link to it."
