"""Proxy bots, such as PluralKit, repost a person's message under a character's name and then delete the original."""

import re
from collections import deque
from dataclasses import replace
from enum import IntEnum
from itertools import takewhile

from cachetools import LRUCache

from bot.events import MESSAGE, Author, Event
from bot.personas import MAX_ROOMS

MATCH_SECONDS = 10
HOLD_SECONDS = 2  # for the repost to arrive
LONGEST_TAGS = 40  # that an original may have around its text, such as "k:" or brackets
REMEMBERED = 2000

# One word with a sign in it. "Mira, hi" and "hi!" are ordinary sentences.
_OPENING_TAG = re.compile(r"\S*[^\w\s,]\w*")
_CLOSING_TAG = re.compile(r"\w*[^\w\s,.!?]\S*")


class _Fit(IntEnum):
    """What a line has besides a repost's text."""

    OTHER_WORDS = 0
    NOTHING = 1  # as when a proxy is set to repost all that somebody says
    TAGS = 2


class Proxies:
    def __init__(self) -> None:
        # Kept apart from the windows, since an original may be hidden, or deleted before its repost comes.
        self._latest: deque[Event] = deque(maxlen=REMEMBERED)
        self._users: LRUCache[tuple[str, str], bool] = LRUCache(MAX_ROOMS)

    def unmask(self, event: Event) -> tuple[Event, Event | None]:
        """For a repost, return it under the account that wrote it, and the original. Anything else comes back as is."""
        author = event.author
        if event.kind != MESSAGE:  # a game move is nobody's repost, whatever words it shares with their line
            return event, None
        if not author.character:
            if not author.is_bot:
                self._latest.append(event)
                while event.at - self._latest[0].at > MATCH_SECONDS:
                    self._latest.popleft()
            return event, None
        recent = takewhile(lambda one: event.at - one.at <= MATCH_SECONDS, reversed(self._latest))
        lines = [one for one in recent if _holds(one, event)]
        original = _original_among(lines, event)
        if not original or (author.is_bot and not self._shows_a_proxy(original, event)):
            return event, None
        self._latest.remove(original)
        self._users[event.room.server, original.author.id] = True
        author, text = _author_of(event, original, lines), _reposted_text(original, event)
        return replace(event, author=author, text=text, reply_to=original.reply_to, quote=original.quote), original

    def hold(self, event: Event) -> float:
        """How long to wait before answering: only for somebody who has been seen to use a proxy."""
        is_user = not event.author.is_repost and (event.room.server, event.author.id) in self._users
        return HOLD_SECONDS if is_user else 0

    def _shows_a_proxy(self, original: Event, repost: Event) -> bool:
        """An unknown webhook may be a mirror or a log, which copies a line whole, or cuts it and adds to it."""
        is_user = (repost.room.server, original.author.id) in self._users
        adds_files = len(repost.attachments) > len(original.attachments)
        return not adds_files and _fit(original, repost) >= (_Fit.NOTHING if is_user else _Fit.TAGS)


def _original_among(lines: list[Event], repost: Event) -> Event | None:
    """A repost follows at once, so it is by whoever wrote the newest line, unless another's fits as well."""
    own = [one for one in lines if one.author.id == lines[0].author.id and _is_short_enough(one, repost)]
    original = max(own, key=lambda one: (_fit(one, repost), -len(one.text)), default=None)
    if not original:
        return None
    rivals = (one for one in lines if one.author.id != original.author.id)
    return None if any(_fit(one, repost) >= _fit(original, repost) for one in rivals) else original


def _author_of(repost: Event, original: Event, lines: list[Event]) -> Author:
    """The original's author, with only the rights that it would have whichever of these lines it came from."""
    is_sure = not repost.author.is_bot and _fit(original, repost) > _Fit.OTHER_WORDS
    return replace(
        original.author,
        character=repost.author.character,
        is_manager=is_sure and all(one.author.is_manager for one in lines),
        roles=original.author.roles.intersection(*(one.author.roles for one in lines)),
    )


def _holds(line: Event, repost: Event) -> bool:
    if line.room.id != repost.room.id:
        return False
    if not (text := _reposted_text(line, repost)):
        return bool(line.attachments and repost.attachments)
    if text.isalnum():  # "hi" is not in "this", though a tag may touch it on one side
        return text in line.text and bool(re.search(rf"\b{text}|{text}\b", line.text))
    return text in line.text


def _is_short_enough(line: Event, repost: Event) -> bool:
    return len(line.text) - len(_reposted_text(line, repost)) <= LONGEST_TAGS


def _fit(line: Event, repost: Event) -> _Fit:
    if not _is_short_enough(line, repost):
        return _Fit.OTHER_WORDS
    text = _reposted_text(line, repost)
    before, _, after = (part.strip() for part in (line.text.rpartition(text) if text else (line.text, "", "")))
    if not (before or after):
        return _Fit.NOTHING
    are_tags = (not before or _OPENING_TAG.fullmatch(before)) and (not after or _CLOSING_TAG.fullmatch(after))
    return _Fit.TAGS if are_tags else _Fit.OTHER_WORDS


def _reposted_text(line: Event, repost: Event) -> str:
    return _bare(repost.text) if line.reply_to else repost.text


def _bare(text: str) -> str:
    """Without the quote that stands in for a reply, which a webhook cannot make."""
    lines = text.split("\n")
    while len(lines) > 1 and lines[0].startswith("> "):
        del lines[0]
    return "\n".join(lines)
