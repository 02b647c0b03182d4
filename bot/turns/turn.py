"""A turn as a value. A stage that finds something out returns a new one, and all share the parts that only grow."""

import asyncio
from collections.abc import Sequence
from dataclasses import FrozenInstanceError, dataclass, field, replace
from functools import cached_property
from typing import Literal, Self, TypeVar

from bot.events import Attachment, Event, Room, joined
from bot.llm import Image, Tag
from bot.personas import Persona
from bot.store import Record, Source
from bot.text.echoes import Passage, echoes_in
from bot.turns.lifecycle import Lifecycle
from bot.turns.reading import Reading
from bot.turns.trace import Decision, Trace, Verdict
from bot.turns.values import Outbox, Retake, Route
from bot.venue import File

R = TypeVar("R", bound=Record)
Origin = Literal["message", "reroll", "errand", "greeting", "cue"]  # an errand is a scheduled turn


@dataclass(frozen=True, eq=False)
class _Frozen:
    # What started it.
    fragments: Sequence[Event]
    trace: Trace
    is_prompted: bool = True  # somebody is waiting for it
    guidance: str = ""  # for the persona, from whatever started the turn
    origin: Origin = "message"  # only from a message is anything learned
    script: str = ""  # words that are already written, such as a greeting
    receipt: str = ""  # small print by which its post can be found again
    not_before: float = 0

    # What the stages have found.
    decisions: Sequence[Decision] = ()  # those who speak come first, in their order
    attached: str = ""  # the text of attached files, which anybody may have written
    images: tuple[Image, ...] = ()
    opened: dict[Attachment, Image | str | None] = field(default_factory=dict)  # so that each is downloaded once
    route: Route | None = None
    context: tuple[str, ...] = ()  # the ids of the events in the speaker's prompt
    outbox: Outbox = field(default_factory=Outbox)  # of the speaker

    life: Lifecycle = field(default_factory=Lifecycle)
    reading: Reading = field(default_factory=Reading)

    director: str = ""  # the name of the part that says who speaks, where that is not left to the personas
    is_addressed: bool = True  # False where an answer is due though nobody turned to the cast, as in a help channel
    is_fiction: bool = False  # its message is a part of a story
    viewer: str = ""  # the id of the persona that it is being answered by, and so may show only what that one knows
    retake: Retake | None = None


class Turn(_Frozen):
    """A message that is being answered, with all that is known about it.

    Any part can add a line to `/why` with `turn.trace.add(notes=("…",))`. Everybody in the room can read it, and it is
    stored with the decision, so keep members' words out of it.

    A source of context can add to these parts of `turn.outbox`:

    styles: a Style, which sets the reply's length and sampling over the persona's own. A later one wins.
    preludes: a Prelude, to tell of the messages that do not fit in the prompt.
    finishers: a plain `function(reply)` that gives the Reply to post, such as `reply.citing("the almanac")`. It is not
        called for a discarded draft or a rejection.
    voices: lines that a persona writes for others are cut. `voices[name] = True` lets it speak for that name, and
        False adds a name to cut.
    """

    @cached_property
    def said(self) -> Event:
        """The author's own words."""
        return joined(self.fragments)

    @cached_property
    def event(self) -> Event:
        """What is to be answered."""
        return replace(self.said, text=f"{self.said.text}\n{self.attached}") if self.attached else self.said

    @property
    def room(self) -> Room:
        return self.fragments[-1].room

    @property
    def id(self) -> str:
        return self.life.id

    @property
    def deadline(self) -> float:
        return self.life.deadline

    @property
    def ended(self) -> asyncio.Event:
        return self.life.ended

    @property
    def intents(self) -> tuple[str, ...]:
        return self.route.intents if self.route else ()

    @property
    def replies(self) -> list[Event]:
        """All that it has posted so far."""
        return [post for spoken in self.life.spoken for post in spoken.posts]

    @property
    def answers_a_message(self) -> bool:
        return self.origin in ("message", "reroll")

    @property
    def is_rejected(self) -> bool:
        return any(spoken.reply.outcome == "rejected" for spoken in self.life.spoken)

    @property
    def is_hidden(self) -> bool:
        return any(spoken.reply.is_hidden for spoken in self.life.spoken)

    @property
    def is_kept(self) -> bool:
        return not self.life.is_withdrawn and not self.is_off_the_record

    def who(self, verdict: Verdict) -> list[Decision]:
        return [decision for decision in self.decisions if decision.verdict is verdict]

    def tag(self, purpose: str, persona: Persona | None = None) -> Tag:
        """For a model call, which raises OutdatedError in place of sending words that were taken back."""
        return Tag(
            server=self.room.server,
            member=self.said.author.id if self.is_prompted else "",  # nobody pays for being overheard
            persona=persona.id if persona else "",
            purpose=purpose,
            tally=self.trace.usage,
            attempts=self.life.attempts,
            deadline=self.deadline,
            is_prompted=self.is_prompted,
            check=None if self.outbox.is_off_the_record else self.reading.check,  # it was asked to forget those words
        )

    def as_reason(self, text: str) -> str:
        """A model's words for the trace, which then goes with whatever they repeat. Empty if that has gone."""
        if self.reading.has_lost(text):
            return ""
        self.trace.add(echoes=self.reading.echoes_in(text))
        return text

    def gives_away(self, text: str) -> bool:
        """Whether it repeats what the speaker was told in confidence."""
        confided = self.outbox.confided
        return bool(confided) and any(echo.event in confided for echo in self.reading.echoes_in(text))

    def sourced(self, record: R) -> R:
        """The record as made from this turn's messages, so that it goes with them and with what it repeats."""
        sources = [Source(fragment.id, fragment.author.id) for fragment in self.fragments]
        # A word of these messages is their author's, even if the persona had it first.
        own = echoes_in(record.words, map(Passage.of, self.fragments))
        return replace(record, sources=sources, echoes=own | self.reading.echoes_in(record.words))

    def afterwards(self) -> Self:
        """For one job of after-work, which reads for itself."""
        return replace(self, images=(), opened={}, reading=Reading(self.reading.retracted))

    # Tools that were written for the first release reach the outbox and the lifecycle through these.

    def __setattr__(self, name: str, value: object) -> None:
        if not isinstance(getattr(Turn, name, None), property):
            raise FrozenInstanceError(f"cannot assign to {name!r}")
        object.__setattr__(self, name, value)

    @property
    def is_committed(self) -> bool:
        return self.life.is_committed

    @is_committed.setter
    def is_committed(self, _value: Literal[True]) -> None:
        self.life.commit()

    @property
    def is_withdrawn(self) -> bool:
        return self.life.is_withdrawn

    @property
    def witnesses(self) -> set[str]:
        return {account for _, account in self.reading.sources() if account}

    @property
    def files(self) -> list[File]:
        return self.outbox.files

    @files.setter
    def files(self, files: list[File]) -> None:
        self.outbox.files = files

    @property
    def footnotes(self) -> list[str]:
        return self.outbox.citations

    @footnotes.setter
    def footnotes(self, citations: list[str]) -> None:
        self.outbox.citations = citations

    @property
    def is_off_the_record(self) -> bool:
        return self.outbox.is_off_the_record or any(spoken.reply.is_off_the_record for spoken in self.life.spoken)

    @is_off_the_record.setter
    def is_off_the_record(self, value: bool) -> None:
        self.outbox.is_off_the_record = value
