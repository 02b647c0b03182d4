"""What a persona's YAML file may hold."""

import re
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, WithJsonSchema, field_validator, model_validator

from bot.files import FileModel
from bot.files.problems import suggestion
from bot.personas.lorebook import CardData, LoreEntry, LoreSettings
from bot.personas.names import fold
from bot.personas.style import Style


def _one_line(text: str) -> str:
    if len(text.splitlines()) > 1:
        raise ValueError("should be on one line")
    return text


def is_web_address(text: str) -> bool:
    return re.fullmatch(r"https?://\S+", text) is not None


def _picture(text: str) -> str:
    if not is_web_address(text) and ("://" in text or not re.fullmatch(r"(?i).+\.(png|jpe?g|webp|gif)", text)):
        raise ValueError("should be a web address that starts with https://, or a .png, .jpg, .webp or .gif file")
    return text


Name = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_one_line)]
Fraction = Annotated[float, Field(ge=0, le=1)]


Action = Literal["observe", "speak", "tool", "reject", "ponder", "defer", "memorize", "recall", "forget"]


class Trait(FileModel):
    name: Name
    """What commands call it."""
    description: str
    """The habit, as the model reads it."""
    strength: Fraction = 0.7
    """From 0 (off) to 1. The model reads "always" from 0.85, "usually" from 0.6, "sometimes" from 0.35, and "once in a
    while" below that."""


class ThermalOverrides(FileModel):
    heat_rate: Fraction | None = None
    """Heat added by the persona's own post, and lost when the gate passes it over."""
    decay_rate: Fraction | None = None
    """Heat lost each second."""
    ambient_absorption: Fraction | None = None
    """Heat added by a person's message, and up to three times as much in a slow channel."""
    mention_boost: Fraction | None = None
    """Heat added instead by a message that addresses the persona."""
    activation_threshold: Fraction | None = None
    """The heat that it needs to join in unasked."""


class Example(FileModel):
    member: str
    """What somebody says."""
    reply: str
    """What the persona answers."""


class Domain(FileModel):
    name: str
    """Its field, in a few words."""
    knowledge: str = ""
    """What the domain evaluator should know."""


class Prompts(FileModel):
    reply: str = ""
    """How to write a message: its length and form."""
    ethical: str = ""
    """What the ethical evaluator asks."""
    common_sense: str = ""
    """What the common-sense evaluator asks."""
    domain: str = ""
    """What the domain evaluator asks."""
    selection: str = ""
    """How to choose an action."""
    thought: str = ""
    """What to think about."""


class Baseline(FileModel):
    tension: Fraction = 0.4
    """From relaxed (0) to tense (1)."""
    energy: Fraction = 0.5
    """From tired (0) to lively (1). Above this value it joins in more readily, and below it less."""
    warmth: Fraction = 0.6
    """From cold (0) to affectionate (1)."""
    contentment: Fraction = 0.6
    """From unhappy (0) to content (1)."""


class Rule(FileModel):
    answer: Literal["always", "never"]
    """What it does when all of the conditions hold. A rule needs words, roles or rooms."""
    words: tuple[str, ...] = ()
    """Any of these words or phrases."""
    roles: tuple[str, ...] = ()
    """From somebody with any of these role ids."""
    rooms: tuple[str, ...] = ()
    """In any of these channels, by name or id."""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.words or self.roles or self.rooms):
            raise ValueError("should have words, roles or rooms")
        return self


Adapter = Literal["rules", "mention", "follow-up", "thermal", "heuristic", "llm", "vote"]

_OF_AN_EXTENSION = r"^[a-z][a-z0-9_-]*\.[a-z][a-z0-9_-]*$"  # whether it is installed is seen when the hearth opens


def _adapter(name: str) -> str:
    if name not in get_args(Adapter) and not re.match(_OF_AN_EXTENSION, name):
        raise ValueError(f"cannot be {name[:60]!r}. {suggestion(name, list(get_args(Adapter)))}")
    return name


_ADAPTER_SCHEMA = {
    "anyOf": [{"type": "string", "enum": list(get_args(Adapter))}, {"type": "string", "pattern": _OF_AN_EXTENSION}]
}
AdapterName = Annotated[str, AfterValidator(_adapter), WithJsonSchema(_ADAPTER_SCHEMA)]
STRATEGIES: dict[str, tuple[Adapter, ...]] = {
    "fast-only": ("rules", "mention"),
    "llm-only": ("rules", "llm"),
    "fast-then-llm": ("rules", "mention", "follow-up", "thermal", "heuristic", "llm"),
}


# These spend the operator's money and decide who receives a conversation, so only the operator's files may set them.
MODEL_FIELDS = ("chat_model", "gating_model", "voting_models")


class Persona(FileModel):
    """One character of the cast."""

    name: Name
    """What it answers to. A name calls it wherever it is said, so avoid everyday words."""
    id: str = ""
    """What its memories and settings are filed under. By default, the file's name without its ending, so set this
    before you rename the file."""
    aliases: tuple[Name, ...] = ()
    """Other names that it answers to."""
    description: str = ""
    """Who it is and how it talks. The model reads it after "You are" and its name."""
    nickname: Name | None = None
    """What {{char}} stands for, in place of its name. It answers to this too."""
    personality: str = ""
    """A summary of its temperament."""
    scenario: str = ""
    """The circumstances in which people meet it."""
    greetings: tuple[str, ...] = ()
    """Messages with which it can open a scene."""
    example_dialogue: str = ""
    """Sample conversations as free text, each after a <START> line."""
    system_prompt: str = ""
    """Replaces the instruction on how to write a message, which {{original}} stands for. The principles stay."""
    post_history_instructions: str = ""
    """The last instruction that it reads."""
    avatar: Annotated[str, AfterValidator(_picture)] | None = None
    """Its picture: a web address, or the path of a PNG, JPEG, WebP or GIF from this file's folder. By default, one of
    Discord's coloured avatars."""
    traits: tuple[Trait, ...] = ()
    """Its core traits. Conversation never replaces one."""
    interests: tuple[str, ...] = ()
    """Topics that it may join in on unasked."""
    examples: tuple[Example, ...] = ()
    """A few short exchanges that show its voice."""
    rejections: Annotated[tuple[str, ...], Field(min_length=1)] = ("No. Ask me something else.",)
    """Canned lines for an attempt to manipulate it."""
    tools: tuple[str, ...] | None = None
    """The tools, groups of tools and MCP servers that it may use. The groups are memory, reminders, web, pictures,
    voice and mcp. A list replaces the default, which is calculate, current_time, roll_dice, memory and reminders. A
    tool that is not set up is not offered."""
    appearance: str = ""
    """What it looks like, for pictures of itself."""
    voice: str = ""
    """The name of its voice on the speech server, or of a Piper voice. By default, SPEECH_VOICE."""
    lorebook: tuple[LoreEntry, ...] = ()
    """What it is told only when the conversation calls for it."""
    lore: LoreSettings = LoreSettings()
    """How its own lorebook and the shared one are searched."""
    thermal: ThermalOverrides = ThermalOverrides()
    """Values that replace those of the channel's profile."""
    decision_strategy: Literal["fast-then-llm", "fast-only", "llm-only", "custom"] = "fast-then-llm"
    """Which adapters decide whether it speaks. fast-then-llm is all but vote, fast-only is rules and mention, llm-only
    is rules and llm, and custom is its own list of adapters."""
    adapters: tuple[AdapterName, ...] = ()
    """The chain, for the custom strategy. An extension's adapter is written NAME.KEY."""
    rules: tuple[Rule, ...] = ()
    """Messages that it always or never answers. The first rule that applies wins."""
    chat_model: tuple[str, ...] = ()
    """The models that write its replies, in fallback order, in place of CHAT_MODEL."""
    gating_model: tuple[str, ...] = ()
    """The model that its gate asks, in place of the utility model. Where several personas share a call to the gate, the
    likeliest one's is asked."""
    voting_models: tuple[str, ...] = ()
    """The two or more models that the vote adapter asks. It takes a majority."""
    context_window_minutes: float = Field(30, gt=0)
    """The age of the oldest message that its gate reads. The gate usually reads the message and the gist of four before
    it. Setting this or min_context_messages makes it read up to 20 whole."""
    min_context_messages: int = Field(15, ge=1, le=50)
    """The gate reads this many messages even if they are older than context_window_minutes, but never over 20."""
    deliberation: Literal["auto", "always"] = "auto"
    """Whether it weighs every message, or only hard ones."""
    permitted_actions: tuple[Action, ...] = get_args(Action)
    """What it may do, in deliberation and with tools. Without tool, it has only observe, recall, memorize and forget,
    and each of those only if it is listed."""
    domain: Domain | None = None
    """Its own field, which gives it a third evaluator."""
    prompts: Prompts = Prompts()
    """Plain text that replaces the wording of a built-in prompt."""
    style: Style = Style()
    """The length and sampling of its replies. A scene's own settings win."""
    mood: Baseline = Baseline()
    """The mood that it returns to."""
    card_data: CardData = ""
    """What else its character card held, as JSON, kept for export. No model reads it."""

    @field_validator("permitted_actions")
    @classmethod
    def _can_end(cls, actions: tuple[Action, ...]) -> tuple[Action, ...]:
        if not {"speak", "tool", "reject", "defer"} & set(actions):
            raise ValueError("should hold speak, tool, reject or defer, or a deliberation could never end")
        return actions

    @model_validator(mode="after")
    def _chain_is_whole(self) -> Self:
        if (self.decision_strategy == "custom") != bool(self.adapters):
            raise ValueError("should have both `decision_strategy: custom` and a list of `adapters`, or neither")
        if "vote" in self.adapters and len(self.voting_models) < 2:
            raise ValueError("should list two or more `voting_models` for the vote adapter")
        return self

    @property
    def chain(self) -> tuple[str, ...]:
        return self.adapters or STRATEGIES[self.decision_strategy]

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases, *filter(None, [self.nickname]))

    @property
    def own_models(self) -> tuple[str, ...]:
        return tuple(spec for field in MODEL_FIELDS for spec in getattr(self, field))

    def is_called(self, name: str) -> bool:
        """Whether somebody who typed this into a command or a setting meant this persona."""
        return name == self.id or fold(name) in map(fold, self.names)
