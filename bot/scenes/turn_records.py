"""What is stored of an answered turn: its posts, its decision, its lines and its dice."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from bot.events import ANY_WORD, Event
from bot.store import Record, Retracted, Source
from bot.store.kinds import Line, Rolled, StoredTrace
from bot.store.posts import StoredPost
from bot.text.echoes import Passage, echoes_in
from bot.text.redaction import redact
from bot.turns import Trace, Turn


def posts_of(turn: Turn, *, remembers: bool) -> Iterator[StoredPost]:
    room = turn.room
    # A scheduled turn stands alone: it is no part of the answer that its message got at the time.
    reply_to = turn.said.id if turn.answers_a_message else turn.replies[0].id
    for post in turn.replies:
        # With memory off, not even the fingerprint of a word is kept.
        echoes = post.echoes if remembers else frozenset(echo._replace(word=ANY_WORD) for echo in post.echoes)
        yield StoredPost(post.id, room.server, room.id, post.author.id, turn.said.author.id, reply_to, echoes)


def records_of(turn: Turn, retracted: Retracted, *, remembers: bool) -> list[Record]:
    decision = _decision_of(turn)
    if not remembers:
        return [_wordless(decision, turn.trace, "not kept, as memory is off")]
    if retracted.takes(Passage("", decision.echoes)):
        decision = _wordless(decision, turn.trace, "not kept, as it repeated words that were taken back")
    return [decision, *(() if turn.is_rejected else _lines_of(turn))]


def _decision_of(turn: Turn) -> StoredTrace:
    # A model's reasons may tell of anybody whom it read about, in words of its own.
    witnesses = {Source(None, account) for _, account in turn.reading.sources() if account}
    return StoredTrace.read(
        **_filed(turn),
        persona=turn.replies[0].author.id,
        at=turn.said.at,
        text="\n".join(post.text for post in turn.replies),
        details=turn.trace.to_json(),
        sources=[*_exchange(turn, turn.replies), *witnesses],
        echoes=turn.trace.echoes.union(*(post.echoes for post in turn.replies)),
    )


def dice_of(turn: Turn) -> Iterator[Rolled]:
    """Even with memory off, since they are nobody's words."""
    for post in turn.replies:
        if post.rolls:
            text, sources = "\n".join(post.rolls), [Source(post.id, None)]
            yield Rolled(**_filed(turn), persona=post.author.id, at=post.at, text=text, sources=sources)


def _wordless(decision: StoredTrace, trace: Trace, why: str) -> StoredTrace:
    reasons = [one._replace(reason=why) for one in trace.decisions]
    sources = [source for source in decision.sources if source.event]
    return replace(decision, text="", decisions=reasons, findings=(), notes=(), sources=sources, echoes=())


def _lines_of(turn: Turn) -> Iterator[Line]:
    said, author, heard = turn.said, turn.said.author, set[str]()
    for posts in (spoken.posts for spoken in turn.life.spoken):
        persona = posts[0].author
        both = _filed(turn, persona=persona.id, character=author.character, sources=_exchange(turn, posts))
        if persona.id not in heard and turn.answers_a_message:
            heard.add(persona.id)
            line = Line(**both, at=said.at, text="", event=said.id, speaker=author.label)
            yield said_in(line, {fragment.id: fragment.text for fragment in turn.fragments})
        yield Line(
            **both,
            at=posts[0].at,
            text="\n".join(post.text for post in posts),
            event=posts[0].id,
            speaker=persona.name,
            to=author.label,
            echoes=frozenset().union(*(post.echoes for post in posts)),
        )


def said_in(line: Line, messages: Mapping[str, str]) -> Line:
    """The line with the texts of these messages, which are by id."""
    line = replace(line, text="\n".join(messages.values()))
    if len(messages) == 1:
        return line
    # A line goes by its last message's id, so the words of any others must say where they came from.
    passages = [Passage.said_by(line.account, key, text, line.at) for key, text in messages.items()]
    parts = [(key, redact(text).count("\n") + 1) for key, text in messages.items()]
    return replace(line, parts=parts, echoes=echoes_in(line.text, passages))


def parts_of(line: Line) -> dict[str, str]:
    rows = iter(line.text.split("\n"))
    return {key: "\n".join(islice(rows, count)) for key, count in line.parts or ()} or {line.event or "": line.text}


def _filed(turn: Turn, **more: object) -> dict[str, Any]:
    return {"server": turn.room.server, "room": turn.room.id, "account": turn.said.author.id, **more}


def _exchange(turn: Turn, posts: Collection[Event]) -> list[Source]:
    """It goes if either half does."""
    return [*(Source(one.id, one.author.id) for one in turn.fragments), *(Source(post.id, None) for post in posts)]
