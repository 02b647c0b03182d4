"""How long a reply is, and how freely its words are picked."""

from typing import Literal, Self

from pydantic import Field

from bot.files import FileModel
from bot.llm import Request

Length = Literal["brief", "short", "medium", "long"]
# About twice what each asks for, so that a reply ends by itself.
TOKENS: dict[Length, int] = {"brief": 150, "short": 350, "medium": 800, "long": 1600}
# Open to a manager, or a stranger's card. A longer one raises every reply's token limit, which is the operator's money.
OPEN_LENGTHS = tuple(name for name, tokens in TOKENS.items() if tokens <= Request(system="", messages=()).max_tokens)


class Style(FileModel):
    """How long a reply is, and how freely its words are picked."""

    length: Length | None = None
    """A sentence or two (brief), one paragraph (short), two or three (medium), or four to six (long). The token limits
    are 150, 350, 800 and 1,600. With no length, or while tools are on offer, the limit is at least 1,000."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """Higher is less predictable. Like those below, it is left out for a model that refuses it. Anthropic's models are
    sent 1 at most, and a local: model takes no other sampling."""
    top_p: float | None = Field(default=None, gt=0, le=1)
    """Lower keeps to the likelier words. Anthropic's models are sent it only in place of a temperature."""
    frequency_penalty: float | None = Field(default=None, ge=-2, le=2)
    """Higher repeats words less."""
    presence_penalty: float | None = Field(default=None, ge=-2, le=2)
    """Higher turns to new subjects sooner."""

    def under(self, *others: "Style") -> Self:
        """Each setting comes from the last that has it."""
        settings = (one.model_dump(exclude_none=True) for one in others)
        return self.model_copy(update={name: value for one in settings for name, value in one.items()})

    @property
    def sampling(self) -> tuple[tuple[str, float], ...]:
        """Those besides the temperature."""
        return tuple(self.model_dump(exclude={"length", "temperature"}, exclude_none=True).items())
