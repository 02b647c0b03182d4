"""Events as a model reads them: every speaker labelled, and no more than fits."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from bot.events import MESSAGE, Event
from bot.llm import Message, estimate_tokens
from bot.personas import Cast, Persona
from bot.personas.macros import expand
from bot.prompts.speakers import label
from bot.text.redaction import redact

QUOTE_TOKENS = 60
LINE_TOKENS = 700  # so that one wall of text cannot crowd out the rest


def line(event: Event, cast: Cast, *, with_quote: bool = False) -> str:
    """`name: text`, with further lines indented so that none can pass for another speaker's.

    Secrets are masked here, before lines are joined, so that what one person calls a password alters nobody else's.
    """
    head = label(event.author, cast)
    if event.kind != MESSAGE:
        head += f" ({event.kind})"
    if with_quote and (quote := event.quote):
        words = clip(redact(" ".join(quote.text.split())), QUOTE_TOKENS)
        head += f" (replying to {label(quote.author, cast)}" + (f', who said "{words}")' if words else ")")
    files = (f"[attached {attachment.name}]" for attachment in event.attachments)
    text = " ".join([event.text, *files]).strip() or "[says nothing, but wants your attention]"
    return f"{head}: " + redact("\n  ".join(text.splitlines()))


def conversation(
    earlier: Sequence[Event], current: Sequence[Event], persona: Persona, cast: Cast, tokens: int
) -> tuple[tuple[Message, ...], list[Event]]:
    """The room as this persona lived it, and the events that fitted. `current` is what to answer, and always stays."""

    def text(event: Event, *, with_quote: bool = False) -> str:
        return redact(event.text) if event.author.persona == persona.id else line(event, cast, with_quote=with_quote)

    texts = [clip(text(event, with_quote=True), tokens // len(current)) for event in current]
    spare = tokens - sum(map(estimate_tokens, texts))
    texts[:0] = fitting((text(event) for event in reversed(earlier)), spare)[::-1]
    events = [*earlier, *current][-len(texts) :]
    runs = groupby(zip(events, texts, strict=True), key=lambda pair: pair[0].author.persona == persona.id)
    messages = [Message("assistant" if own else "user", "\n".join(text for _, text in run)) for own, run in runs]
    if messages[0].role == "assistant":  # many servers insist that the user speaks first
        messages.insert(0, Message("user", "[earlier messages are not shown]"))
    return tuple(messages), events


def sketch(persona: Persona, tokens: int) -> str:
    """Who it is, briefly, for a reader that is talking to nobody in particular."""
    return clip(expand(persona.description or persona.personality, persona, "somebody", steady=True), tokens)


def clip(text: str, tokens: int) -> str:
    """Cut from the middle, since a long message tends to open with its subject and close with its question."""
    if (size := estimate_tokens(text)) <= tokens:
        return text
    half = max(len(text) * (tokens - 3) // size // 2, 1)
    return redact(f"{text[:half]} […] {text[-half:]}")  # the cut may leave what now reads as a password


def fitting(texts: Iterable[str], tokens: int) -> list[str]:
    """As many of the first as fit."""
    kept = []
    for text in texts:
        text = clip(text, LINE_TOKENS)
        if (tokens := tokens - estimate_tokens(text) - 1) < 0:
            break
        kept.append(text)
    return kept
