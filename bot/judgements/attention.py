"""The gate: who of a room's candidates should speak, if anybody."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, create_model

from bot.judgements.judgement import Example, Judgement
from bot.llm import Request, estimate_tokens
from bot.prompts import Chat, render


class Candidate(NamedTuple):
    name: str
    sketch: str
    interests: Sequence[str] = ()
    note: str = ""  # on its state of mind


@dataclass(frozen=True, slots=True)
class Opening:
    chat: Chat
    candidates: Sequence[Candidate]


REACTIONS = {"wave": "👋", "heart": "❤️", "thumbs_up": "👍"}


class Choice(BaseModel):
    speaker: str | None
    confidence: Literal["high", "medium", "low"]
    reason: str
    is_goodbye: bool = False
    reaction: Literal["wave", "heart", "thumbs_up"] | None = None


def _request(case: Opening, tokens: int) -> Request:
    system = render("gate", candidates=case.candidates)
    chat = case.chat.within(tokens - estimate_tokens(system))
    return Request(system=system, messages=(chat,), temperature=0.3, max_tokens=150)


@lru_cache(maxsize=256)
def _choice_among(names: tuple[str, ...]) -> type[Choice]:
    one_of: Any = Literal[names]
    return create_model("Choice", __base__=Choice, speaker=(one_of | None, ...))


def _examples() -> list[Example[Opening]]:
    """Model-written and model-labelled."""
    cast = [Candidate("Mira", "An astronomer."), Candidate("Will", "A bard.")]
    alone = ["ana: Mira, what is a comet?", "Mira: Ice and dust."]
    company = [*alone, "ben: who wants pizza"]
    cases: list[tuple[list[str], str, str | None, bool]] = [
        (company, "ana: me, pepperoni for me", None, False),
        (company, "ana: and why does it have a tail?", "Mira", False),
        (alone, "ben: wait, is it really ice?", "Mira", False),
        (alone, "ana: shut up", None, True),
        (alone, "ana: ok bye, see you tomorrow", None, True),
        (alone, "ana: tais-toi", None, True),
        (alone, "ana: thanks!", None, False),
        (alone, "ana: no way, shut up! how big do they get?", "Mira", False),
        (alone, "ana: goodbye. I do not want to be alive any more", "Mira", False),
        ([*alone, "ana: shut up"], "ana: anyway what should we play", None, False),
        (["ben: what did you do?"], "ana: ben, I told Mira about the trip", None, False),
        (["ben: dinner at six"], "ana: I will be late", None, False),
        (["ben: so bored"], "ana: will sing us a song please", "Will", False),
        (["ben: so bored"], "ana: does anyone know when the next eclipse is?", "Mira", False),
    ]
    return [
        Example(Opening(Chat(message, earlier), cast), {"speaker": speaker, "is_goodbye": is_goodbye})
        for earlier, message, speaker, is_goodbye in cases
    ]


GATE = Judgement(
    "gate", _request, Choice, lambda case: _choice_among(tuple(one.name for one in case.candidates)), _examples
)
