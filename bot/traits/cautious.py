"""The three tiers under the cautious policy: the reflex hears the request, and the member's words are the trait."""

import re
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass

from bot.judgements.traits import RequestCheck
from bot.llm import Tag
from bot.text.address import without_address
from bot.text.stop_words import STOP_WORDS
from bot.text.words import terms
from bot.traits.changes import Character, Learned
from bot.traits.guards import plain, sentences
from bot.traits.tiers import NoRequestError, Tiers, digest
from bot.traits.vetting import MAX_NAME, vetted
from bot.turns import LocalVerdict

Judge = Callable[[str, Sequence[str]], Awaitable[LocalVerdict]]

STRENGTH, MAX_SENTENCES, NAME_WORDS = 0.7, 8, 3

_ASKING = re.compile(
    r"^(?:(?:please|pls|no(?=[,.!])|ok|okay|actually|maybe|perhaps|possibly|from now on"
    r"|(?:can|could|would|will) (?:you|u)|i (?:want|need) you to)[,.!]? )+",
    re.IGNORECASE,
)
_STOPPING = re.compile(
    r"(?:stop|quit|never|no|drop(?! (?:an?|in|some|more) )|enough|don ?t|do not) "
    r"(?!stop|forget|be afraid|hesitate|matter)"
)
_FRAME = """
    please pls stop quit never drop enough don dont t s more less fewer much many bit little always now being use using
    talk talking speak speaking sound sounding like try start keep again anymore time maybe perhaps possibly wish tone
"""
_NO_SUBJECT = STOP_WORDS | set(_FRAME.split())
# The reflex hardly tells these from a request, so they are only offered: an action, a quotation, a line on oneself.
_DOUBTFUL = re.compile(r"""[*"“]|^(?:i|we|he|she|they)\b(?!.*\byour?\b)""", re.IGNORECASE)


@dataclass
class CautiousTiers(Tiers):
    judge: Judge

    async def hunch(self, text: str, tag: Tag, names: Sequence[str] = ()) -> RequestCheck:
        local = await self.judge(text, names)
        is_sure = local.is_request and not local.tool and not _DOUBTFUL.search(without_address(text, names))
        has_request = local.is_request or (local.seems_request and not local.tool)
        return RequestCheck(has_request=has_request, confidence="high" if is_sure else "medium")

    def needs_asking(self, hunch: RequestCheck) -> bool:
        return hunch.has_request and hunch.confidence != "high"

    async def read(
        self, text: str, character: Character, others: Collection[str], tag: Tag, hunch: RequestCheck | None = None
    ) -> Learned:
        """Raises TraitError if the screen objects: it is crude, so whoever plainly asked is told, and can reword."""
        hunch = hunch or await self.hunch(text, tag, character.persona.names)
        if not hunch.has_request or self.needs_asking(hunch):
            raise NoRequestError("tier 1 saw no sure request")
        return await vetted(await self._worded(text, character, others), self.screen, tag)

    async def draft(self, text: str, character: Character, others: Collection[str], tag: Tag) -> Learned:
        return await self.screened(await self._worded(text, character, others), tag)

    async def _worded(self, text: str, character: Character, others: Collection[str]) -> Learned:
        persona = character.persona
        sentence = without_address(await self._evidence(text, persona.names), persona.names)
        if any(f" {plain(name)} " in f" {plain(sentence)} " for name in others if not persona.is_called(name)):
            raise NoRequestError("it names somebody else")
        return _trait(_ASKING.sub("", sentence).rstrip(" ?!."), character)

    async def _evidence(self, text: str, names: Sequence[str]) -> str:
        """Tier 2: the sentence that asks."""
        judged = [(await self.judge(one, names), one) for one in sentences(text)[:MAX_SENTENCES]]
        asking = [(local.is_request, one) for local, one in judged if local.is_request or local.seems_request]
        return max(asking, key=lambda pair: pair[0])[1] if asking else text


def _trait(request: str, character: Character) -> Learned:
    """Tier 3. It is named for its subject, so that "stop rhyming" meets what "speak in rhyme" made."""
    subject = _subject(request) or plain(request).split()
    name, stems = " ".join(subject[:NAME_WORDS])[:MAX_NAME], terms(" ".join(subject))
    learned = (character.shared | character.own).values()
    for known in [one.name for one in character.core] + [one.name for one in learned]:
        if stems and terms(" ".join(_subject(known))) in (stems, stems[:NAME_WORDS]):
            name = known
    strength = 0 if _STOPPING.match(plain(request)) else STRENGTH
    return Learned(name=name, description=request[:1].upper() + request[1:], strength=strength, request=digest(request))


def _subject(text: str) -> list[str]:
    return [word for word in plain(text).split() if word not in _NO_SUBJECT]
