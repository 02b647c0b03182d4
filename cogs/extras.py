"""What a message shows besides its author's words: forwards, embeds, link previews, polls and components."""

from collections.abc import Callable, Iterable, Iterator

import discord

from bot.events import Shown

_PROXY_REPLY = "\u21a9\ufe0f"  # ends the heading of the embed in which PluralKit quotes somebody else


def extras_of(message: discord.Message, spell: Callable[[str], str]) -> Iterator[Shown]:
    """`spell` turns markup into words."""
    for kind, lines in _parts(message):
        if text := "\n".join(filter(None, lines)).strip():
            yield Shown(kind, spell(text))


def noted(stickers: Iterable[discord.StickerItem]) -> list[str]:
    return [f"[sticker: {sticker.name}]" for sticker in stickers]


def _parts(message: discord.Message) -> Iterator[tuple[str, Iterable[str | None]]]:
    for forward in message.message_snapshots:
        embedded = (line for embed in forward.embeds for line in _embed(embed))
        yield "forwarded message", (forward.content, *noted(forward.stickers), *embedded, *_panel(forward.components))
    for embed in message.embeds:
        yield "embed" if embed.type == "rich" else "link preview", _embed(embed)
    if poll := message.poll:
        yield "poll", (poll.question, *(f"- {answer.text or answer.emoji}" for answer in poll.answers))
    yield "panel", _panel(message.components)


def _embed(embed: discord.Embed) -> list[str | None]:
    if (embed.author.name or "").endswith(_PROXY_REPLY):  # nothing would tie those words to whoever wrote them
        return []
    fields = (": ".join(filter(None, (field.name, field.value))) for field in embed.fields)
    return [embed.provider.name, embed.author.name, embed.title, embed.description, *fields, embed.footer.text]


def _panel(components: Iterable[object]) -> Iterator[str | None]:
    for component in components:
        match component:
            case discord.TextDisplay():
                yield component.content
            case discord.Button(label=str(label)):
                yield f"button: {label}"
            case discord.SelectMenu():
                yield f"menu: {', '.join(option.label for option in component.options) or component.placeholder or ''}"
            case discord.SectionComponent():
                yield from _panel([*component.children, component.accessory])
            case discord.ActionRow() | discord.Container():
                yield from _panel(component.children)
