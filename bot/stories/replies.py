"""A game master's hand on the replies in a story: their length and sampling, and their words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from bot.api import (
    Caller,
    Done,
    Event,
    Hearth,
    Option,
    Persona,
    RefusalError,
    Style,
    Turn,
    command,
    message_id,
)
from bot.personas.style import Length
from bot.stories.rights import Rights, is_game_master
from bot.stories.stories import Stories
from bot.stories.words import WORDS, Worded


@dataclass(frozen=True, kw_only=True)
class Styled(Worded):
    code: str = "replies.style"
    settings: Mapping[str, str | float]


@dataclass
class Replies:
    hearth: Hearth
    stories: Stories
    rights: Rights

    async def set_style(self, turn: Turn, persona: Persona, tokens: int) -> str:
        """A source of context that has no paragraph."""
        if (story := self.stories.at(turn.room.id)) and story.style:
            turn.outbox.styles.append(Style.model_validate(story.style))
        return ""

    async def is_steward(self, caller: Caller, post: Event) -> bool:
        story = self.stories.at(caller.room.id)
        return story is not None and post.at >= story.at and is_game_master(caller, story)

    @command("scene style")
    async def style(
        self,
        caller: Caller,
        length: Annotated[Length | None, Option("From a sentence or two, to four to six paragraphs")] = None,
        temperature: Annotated[float | None, Option("Higher is less predictable", least=0, most=2)] = None,
        top_p: Annotated[float | None, Option("Lower keeps to the likelier words", least=0.01, most=1)] = None,
        frequency_penalty: Annotated[float | None, Option("Higher repeats words less", least=-2, most=2)] = None,
        presence_penalty: Annotated[float | None, Option("Higher changes subject sooner", least=-2, most=2)] = None,
        reset: Annotated[bool, Option("Go back to each persona's own")] = False,
    ) -> Styled:
        """See or set how long and how unpredictable this scene's replies are."""
        new = Style(
            length=length,
            temperature=temperature,
            top_p=top_p,
            frequency_penalty=frequency_penalty,
            presence_penalty=presence_penalty,
        )
        if new == Style() and not reset:
            return Styled(settings=self.rights.going(caller).style or {})
        story = self.rights.run_by(caller)
        settings = {**({} if reset else story.style or {}), **new.model_dump(exclude_none=True)}
        await self.stories.change(story.room, style=settings or None)
        return Styled(settings=settings)

    @command("scene edit", needs="consent", menu="Edit persona post", prefill="as_it_is")
    async def edit(
        self,
        caller: Caller,
        message: Annotated[str, Option("The message's link or id", tidy=message_id)],
        text: Annotated[str, Option("What it is to say", most=2000, in_form=True)],
    ) -> Done:
        """Rewrite a persona's message in your scene. The edit is what is remembered."""
        post = await self._post(caller, message)
        if post.id in self.hearth.engine.turns.retaken(caller.room.id):
            raise RefusalError.because("conversation.already_rerolling")
        await self.hearth.amending.amend(post, text, WORDS.say("replies.edited_note"))
        return Done("replies.edited", catalogue=WORDS)

    async def as_it_is(self, caller: Caller, values: Mapping[str, Any]) -> dict[str, str]:
        return {"text": (await self._post(caller, values["message"])).text}

    async def _post(self, caller: Caller, post_id: str) -> Event:
        story = self.rights.run_by(caller)
        post = await self.hearth.amending.post(caller.room, post_id)
        if post.at < story.at and not caller.is_moderator:  # or beginning a scene would open the room's past
            raise RefusalError.because("replies.before_the_scene", WORDS)
        return post
