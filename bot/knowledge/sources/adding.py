"""Putting what was read on the shelf, in place of its older self."""

from dataclasses import replace

from bot.api import Caller
from bot.knowledge.audiences import Audiences
from bot.knowledge.kinds import Document
from bot.knowledge.reading import Manuscript, Read
from bot.knowledge.shelf import NotKept, Shelf
from bot.knowledge.sources.results import Added
from bot.knowledge.words import WORDS


async def add_files(shelf: Shelf, audiences: Audiences, caller: Caller, blank: Document, read: Read) -> Added:
    """`blank` is what each document will be, but for its name."""
    known = await audiences.readable(caller, await shelf.documents(blank.server))
    replaced, namesakes, done, passages = list[str](), list[str](), 0, 0
    names, left_out = list[str](), list(read.left_out)

    def advance(more: int) -> None:
        nonlocal done
        done += more
        caller.progress(WORDS.say("sources.learning", passages=done))

    for manuscript in read.manuscripts:
        try:
            document = await shelf.put(replace(blank, text=manuscript.name), manuscript.sections, advance)
        except NotKept as error:
            if not names:
                raise
            left_out += [str(error), *_not_tried(read.manuscripts[len(names) + 1 :])]
            break
        names.append(document.name)
        passages += await shelf.size_of(document)
        for old in (one for one in known if one.name == document.name and one.origin == document.origin):
            if is_older_self := await audiences.are_alike(old, document):
                await shelf.remove(old)
            (replaced if is_older_self else namesakes).append(old.name)
    return Added(
        origin=blank.origin,
        names=tuple(names),
        passages=passages,
        readers=await audiences.of(blank),
        replaced=tuple(replaced),
        namesakes=tuple(namesakes),
        left_out=tuple(left_out),
    )


def _not_tried(rest: list[Manuscript]) -> list[str]:
    return [WORDS.say("sources.not_tried", count=len(rest))] if rest else []
