"""Turning voice messages into their authors' words. Only a turn that will be answered is worth the cost."""

import asyncio
import math
from dataclasses import dataclass, replace

import structlog

from bot.clock import MINUTE, Clock, deadline
from bot.events import Event
from bot.llm import MalformedError, ModelError, RefusedError
from bot.llm.media import Transcriber
from bot.routing.attachments import MAX_FILES, in_reach
from bot.scenes import Scenes
from bot.turns import Turn, Verdict
from bot.venue import Venue, VenueError

log = structlog.get_logger()

MAX_SECONDS, MAX_BYTES = 5 * MINUTE, 5_000_000
DENSEST = 16_000  # bytes a second. A message states its own length, so a large file counts as long whatever it says
SECONDS_TO_LISTEN = 30


@dataclass
class VoiceMessages:
    transcriber: Transcriber | None
    scenes: Scenes
    venue: Venue
    clock: Clock

    async def transcribed(self, turn: Turn) -> Turn:
        """The turn with the words of its voice messages. The window keeps them, so that each is paid for once."""
        if not self.transcriber or not turn.who(Verdict.SPEAK):
            return turn
        spoken = {event.id: event for event in in_reach(turn, self.scenes) if _unheard_seconds(event)}
        if not spoken:
            return turn
        async with self.venue.typing(turn.room):
            listening = (self._heard(self.transcriber, event, turn) for event in list(spoken.values())[:MAX_FILES])
            heard = {event.id: event for event in await asyncio.gather(*listening)}

        def with_words(event: Event) -> Event:
            new = heard.get(event.id, event)
            return replace(
                event, text=new.text, attachments=new.attachments, quote=event.quote and with_words(event.quote)
            )

        return replace(turn, fragments=list(map(with_words, turn.fragments)))

    async def _heard(self, transcriber: Transcriber, event: Event, turn: Turn) -> Event:
        event = self.scenes[turn.room.id].find(event.id) or event  # an earlier start of this turn may have listened
        if not (seconds := _unheard_seconds(event)):
            return event
        (file,), text = event.attachments, ""
        try:
            async with deadline(self.clock, self.clock.now() + SECONDS_TO_LISTEN):
                audio = await self.venue.read(file)
                if not self._is_still_there(event):
                    return event
                text = await transcriber.transcribe(audio, file.name, seconds, turn.tag("transcription"))
        except (VenueError, ModelError, TimeoutError) as error:
            log.warning("voice_message.unheard", cause=repr(error))
            if not isinstance(error, TimeoutError | MalformedError | RefusedError):  # it cost nothing, and may pass
                return event
        event = replace(event, text=text) if text else replace(event, attachments=(replace(file, spoken_seconds=None),))
        if self.scenes[turn.room.id].find(event.id):
            self.scenes[turn.room.id].put(replace(event, quote=None))
        return event

    def _is_still_there(self, event: Event) -> bool:
        return not self.scenes.retracted.is_deleted(event.id) and self.scenes.admission.may_quote(event)


def _unheard_seconds(event: Event) -> int:
    """Zero unless it is a voice message within the limits. One has no text until it is transcribed."""
    if event.text or len(event.attachments) != 1 or (stated := (file := event.attachments[0]).spoken_seconds) is None:
        return 0
    return math.ceil(max(stated, file.size / DENSEST)) if stated <= MAX_SECONDS and file.size <= MAX_BYTES else 0
