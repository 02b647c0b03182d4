"""Reading the rooms' windows: what a persona knows of, and what a turn's prompts may hold."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from cachetools import LRUCache

from bot.errors import OutdatedError
from bot.events import OPENER, Event, Shown
from bot.personas import MAX_ROOMS
from bot.scenes.window import WIDE_WINDOW, WINDOW, Scene
from bot.store import Retracted
from bot.text.echoes import Passage
from bot.turns import Turn

NEARLY_FULL = WIDE_WINDOW - 4

Veil = Callable[[Event, str], bool]
"""Whether the persona with this id may not know of an event. It is asked of every line, so it must not wait."""


class Sight:
    def __init__(self, retracted: Retracted, veils: Sequence[Veil]) -> None:
        self.retracted = retracted
        self._veils = veils
        self._scenes: LRUCache[str, Scene] = LRUCache(MAX_ROOMS)

    def __getitem__(self, room_id: str) -> Scene:
        try:
            scene = self._scenes[room_id]
        except KeyError:
            scene = self._scenes[room_id] = Scene()
        if scene.version != self.retracted.version:  # when it is next needed, and not every window at each deletion
            scene.drop_echoes(self.retracted)
        return scene

    def knows(self, persona: str, event: Event) -> bool:
        """Nothing is hidden from its own author."""
        return event.author.persona == persona or not any(veil(event, persona) for veil in self._veils)

    def known(self, persona: str, events: Iterable[Event]) -> list[Event]:
        return [event for event in events if self.knows(persona, event)]

    def as_known_to(self, turn: Turn, persona: str) -> Turn:
        """The turn without the quotes that the persona missed. Earlier events are then read as it knows them."""
        fragments = [
            replace(one, quote=emptied(one.quote)) if one.quote and not self.knows(persona, one.quote) else one
            for one in turn.fragments
        ]
        return replace(turn, fragments=fragments, viewer=persona)

    def returns(self, turn: Turn, persona: str) -> set[str]:
        """The ids of the events that come just after some that the persona missed."""
        events = (*self[turn.room.id].before(turn.fragments), turn.said)
        return {after.id for before, after in pairwise(events) if not self.knows(persona, before)}

    def before(self, turn: Turn, count: int = WIDE_WINDOW) -> list[Event]:
        """The last events before the turn's own, for a prompt. The turn has then read them all."""
        return _read(self.leading_up_to(turn, count), turn)

    def history(self, turn: Turn, persona: str) -> list[Event]:
        """As `before`, for a persona's reply: all that it has not outgrown."""
        scene = self[turn.room.id]
        scene.widen()
        ahead = [one for one in scene.events if one.id not in scene.outgrown.get(persona, ())]
        if len(ahead) > NEARLY_FULL and len(self.known(persona, ahead)) < len(ahead):
            # What it missed fills the window too, which would slide on with each line and void the cache each time.
            scene.outgrow(persona, {one.id for one in ahead[:-WINDOW]})
        turn = turn if turn.viewer == persona else replace(turn, viewer=persona)
        earlier, outgrown = self.leading_up_to(turn, WIDE_WINDOW), scene.outgrown.get(persona, ())
        return _read((event for event in earlier if event.id not in outgrown or event.kind == OPENER), turn)

    def leading_up_to(self, turn: Turn, count: int) -> list[Event]:
        """The last events before the turn's own. With a whole window comes a thread's first, however old."""
        room, scene = turn.room, self[turn.room.id]
        earlier = scene.before(turn.fragments)
        if old := turn.retake and turn.retake.posts:  # a cued post answers no message, so it is still among them
            earlier = list(takewhile(lambda event: event.id != old[0].id, earlier))
        opener = (scene.find(room.id) or scene.opener) if room.parent else None
        if opener and all(one.id != opener.id for one in turn.fragments):
            earlier = [replace(opener, kind=OPENER), *(event for event in earlier if event.id != opener.id)]
        earlier = self.known(turn.viewer, earlier) if turn.viewer else earlier
        earlier = earlier if count >= WIDE_WINDOW else earlier[max(0, len(earlier) - count) :]
        return [event for event in earlier if not self._is_retracted(event)]

    def as_it_stands(self, turn: Turn) -> Turn:
        """The turn without the words that were taken back since it began. Raise OutdatedError if nothing is left."""
        scene, fragments = self[turn.room.id], []
        for old in turn.fragments:
            new = scene.find(old.id) if self._is_retracted(old) else old
            quote = emptied(old.quote) if old.quote and self._is_retracted(old.quote) else old.quote
            fragments += [replace(new, quote=quote)] if new else []
        if not fragments:
            raise OutdatedError
        turn.reading.drop_lost()
        return replace(turn, fragments=fragments, attached="", images=())

    def _is_retracted(self, event: Event) -> bool:
        return self.retracted.takes_post(event) if event.author.persona else self.retracted.takes(Passage.of(event))


def _read(events: Iterable[Event], turn: Turn) -> list[Event]:
    earlier = [_with_files(event, turn) for event in events]
    turn.reading.add_events(filter(None, (*earlier, turn.said.quote, *turn.fragments)))
    return earlier


def _with_files(event: Event, turn: Turn) -> Event:
    """With the text of those that the turn has opened. Those of the message that it replies to come with the turn."""
    if not event.attachments or event.id == turn.said.reply_to:
        return event
    texts = (
        Shown("contents of the file", text)
        for file in event.attachments
        if isinstance(text := turn.opened.get(file), str)
    )
    return replace(event, shown=(*event.shown, *texts))


def emptied(quote: Event) -> Event | None:
    """Of a quote that may not be seen, it still counts that it is a persona's."""
    return replace(quote, text="", attachments=(), shown=(), echoes=frozenset()) if quote.author.persona else None
