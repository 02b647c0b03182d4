"""Events as a model reads them: every speaker labelled, and no more than fits."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby, pairwise

from bot.events import DICE, MESSAGE, OPENER, Author, Event
from bot.llm import Message, estimate_tokens
from bot.personas import Cast, Persona
from bot.personas.macros import expand
from bot.prompts.gaps import MISSED, gap, without_marks
from bot.prompts.speakers import labels
from bot.text.redaction import redact

QUOTE_TOKENS = 2000  # the longest message or embed that Discord allows
REMINDER_TOKENS = 60  # of a quote that stands whole further up
LINE_TOKENS = 700  # so that one wall of text cannot crowd out the rest
FILE_LINE_TOKENS = 2200  # of a line with a file that is still open

_CUT = " […] "


def line(event: Event, cast: Cast, *, with_quote: bool = False) -> str:
    """`name: text`, with further lines indented so that none can pass for another speaker's."""
    return labelled(event, labels([event], cast), QUOTE_TOKENS if with_quote else 0)


def labelled(event: Event, names: Mapping[Author, str], quote_tokens: int = 0) -> str:
    """As `line`, among other events.

    Secrets are masked here, before lines are joined, so that what one person calls a password alters nobody else's.
    """
    head = names[event.author]
    if event.kind != MESSAGE:
        head += f" ({event.kind})"
    if quote_tokens and (quote := event.quote):
        words = clip(_body(quote), quote_tokens)
        head += f" (replying to {names[quote.author]}" + (f', who said "{words}")' if words else ")")
    return f"{head}: {_body(event) or '[says nothing, but wants your attention]'}"


def _body(event: Event) -> str:
    files = (f"[attached {one.name}]" if one.spoken_seconds is None else "[voice message]" for one in event.attachments)
    lines = " ".join([event.text, *files]).strip().splitlines()
    for shown in event.shown:
        lines += [f"[{shown.kind}]", *(f"> {quoted}" for quoted in shown.text.splitlines())]
    return redact(without_marks("\n  ".join(lines)))


def conversation(
    earlier: Sequence[Event],
    current: Sequence[Event],
    persona: Persona,
    cast: Cast,
    tokens: int,
    returns: Collection[str] = (),
) -> tuple[tuple[Message, ...], list[Event]]:
    """The room as this persona lived it, and the events that fitted. `current` is what to answer, and always stays.

    `returns` are the ids of the events that follow some which it missed.
    """
    names = labels([*earlier, *current], cast)

    def is_own(event: Event) -> bool:
        return event.author.persona == persona.id

    def dice(event: Event) -> str:
        """Apart from its own words, or it would learn to write such a line itself."""
        return f"[{DICE}: {'; '.join(event.rolls)}]" if event.shown and is_own(event) and event.rolls else ""

    def text(event: Event, most: int, quote_tokens: int = 0) -> str:
        return clip(redact(without_marks(event.text)) if is_own(event) else labelled(event, names, quote_tokens), most)

    each = tokens // len(current)
    spare = tokens - sum(estimate_tokens(text(event, each, QUOTE_TOKENS)) for event in current)
    kept: dict[int, str] = {}
    first = [0] if earlier and earlier[0].kind == OPENER else []  # it says what the thread is about
    for index in (*first, *reversed(range(len(first), len(earlier)))):
        event = earlier[index]
        words = text(event, min(FILE_LINE_TOKENS, tokens // 2) if event.attachments and event.shown else LINE_TOKENS)
        mark = gap(event, earlier[index + 1] if index + 1 < len(earlier) else current[0])
        if (cost := estimate_tokens(words + mark + dice(event) + MISSED * (event.id in returns)) + 1) <= spare:
            kept[index], spare = words, spare - cost
        elif index not in first:
            break
    said = [(earlier[index], words) for index, words in sorted(kept.items())]
    in_sight = {event.id for event, words in said if _CUT not in words}
    said += [(one, text(one, each, REMINDER_TOKENS if one.reply_to in in_sight else QUOTE_TOKENS)) for one in current]

    lines = [(False, MISSED)] if said[0][0].id in returns else []
    lines.append((is_own(said[0][0]), said[0][1]))
    for (before, _), (event, words) in pairwise(said):
        marks = dice(before), MISSED * (event.id in returns), gap(before, event)
        lines += [(False, mark) for mark in marks if mark]
        lines.append((is_own(event), words))
    runs = groupby(lines, key=lambda pair: pair[0])
    messages = [Message("assistant" if own else "user", "\n".join(words for _, words in run)) for own, run in runs]
    if messages[0].role == "assistant":  # many servers insist that the user speaks first
        messages.insert(0, Message("user", "[earlier messages are not shown]"))
    return tuple(messages), [event for event, _ in said]


def sketch(persona: Persona, tokens: int) -> str:
    """Who it is, briefly, for a reader that is talking to nobody in particular."""
    return clip(expand(persona.description or persona.personality, persona, "somebody", steady=True), tokens)


def clip(text: str, tokens: int) -> str:
    """Shorten a text to a limit.

    Cut from the middle, since a long message tends to open with its subject and close with its question.
    """
    if (size := estimate_tokens(text)) <= tokens:
        return text
    half = max(len(text) * (tokens - 3) // size // 2, 1)
    return redact(text[:half] + _CUT + text[-half:])  # the cut may leave what now reads as a password


def fitting(texts: Iterable[str], tokens: int) -> list[str]:
    """As many of the first as fit."""
    kept = []
    for text in texts:
        text = clip(text, LINE_TOKENS)
        if (tokens := tokens - estimate_tokens(text) - 1) < 0:
            break
        kept.append(text)
    return kept
