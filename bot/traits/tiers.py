"""The three model calls that turn a message into a trait, with the checks between them. Nothing is kept here.

Tier 1 asks whether it is a request or a complaint, and only a sure request becomes a change: the rest become offers.
Tier 2 asks which words ask for it, and those must stand verbatim in the message. Tier 3 words the trait.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from bot.judgements.traits import (
    MESSAGE_TOKENS,
    TIER_1,
    TIER_2,
    TIER_3,
    KnownTrait,
    RequestCheck,
    Said,
    TraitDraft,
    TraitRequest,
)
from bot.llm import Gateway, Tag
from bot.prompts import clip
from bot.traits.changes import Character, Learned, TraitError, key_of
from bot.traits.guards import around, plain
from bot.traits.vetting import MAX_DESCRIPTION, Screen, vetted


class NoRequestError(Exception):
    """The message changes nothing. The reason is one of a few fixed phrases, so it is safe to log."""


@dataclass
class Tiers:
    gateway: Gateway
    screen: Screen

    async def hunch(self, text: str, tag: Tag, names: Sequence[str] = ()) -> RequestCheck:
        """Tier 1. `names` are those of the persona that it was said to."""
        if not plain(text):
            return RequestCheck(has_request=False, confidence="high")
        return await TIER_1.ask(self.gateway, Said(text, names), tag)

    def needs_asking(self, hunch: RequestCheck) -> bool:
        """Whether a change may be wanted, but only the member can say."""
        is_weak = self.gateway.models.utility[0].quirks.weak  # it is sure of nearly anything
        return hunch.kind == "complaint" or (hunch.asks_for_a_habit and (is_weak or hunch.confidence != "high"))

    async def read(
        self, text: str, character: Character, others: Collection[str], tag: Tag, hunch: RequestCheck | None = None
    ) -> Learned:
        """The vetted trait that a human's own words surely ask for, or NoRequestError."""
        hunch = hunch or await self.hunch(text, tag, character.persona.names)
        if self.needs_asking(hunch):
            raise NoRequestError("tier 1 was not sure")
        if not hunch.asks_for_a_habit:
            raise NoRequestError("tier 1 saw no request")
        return await self.draft(text, character, others, tag)

    async def draft(self, text: str, character: Character, others: Collection[str], tag: Tag) -> Learned:
        """Tiers 2 and 3 and the screen, or NoRequestError. `others` are the names around."""
        persona, words = character.persona, f" {plain(text)} "
        named = sorted(name for name in others if f" {plain(name)} " in words and not persona.is_called(name))
        asked = await TIER_2.ask(self.gateway, Said(text, persona.names, named), tag)
        if not plain(asked.evidence):
            raise NoRequestError("tier 2 saw no request")
        sentence = around(asked.evidence, text)  # the evidence may have lost its "don't"
        if not sentence:
            raise NoRequestError("the evidence is not in the message")

        known = {key_of(one.name): one for one in character.core}
        traits = (known | character.shared | character.own).values()
        listed = [KnownTrait(one.name, one.description, one.strength) for one in traits]
        request = TraitRequest(clip(sentence, MESSAGE_TOKENS), asked.behavior_name, listed)
        trait = _trait(sentence, asked.evidence, await TIER_3.ask(self.gateway, request, tag), character)
        return await self.screened(trait, tag)

    async def screened(self, trait: Learned, tag: Tag) -> Learned:
        try:
            return await vetted(trait, self.screen, replace(tag, purpose="trait screen"))
        except TraitError:
            raise NoRequestError("its wording was refused") from None


def _trait(sentence: str, evidence: str, draft: TraitDraft, character: Character) -> Learned:
    """One request touches one trait, however often it is made. `is_new` is not needed, since the name tells."""
    if not 0 <= draft.strength <= 1:
        raise NoRequestError("tier 3 gave no usable strength")
    name, description, strength = draft.name, draft.description, round(draft.strength, 2)
    if not strength:  # a model's "never" may describe the habit or its opposite; the person's own words are clear
        description = sentence if len(sentence) <= MAX_DESCRIPTION else evidence
    request = digest(evidence)
    for old in (character.shared | character.own).values():
        if old.request == request or plain(old.description) == plain(description):
            name = old.name
    return Learned(name=name, description=description, strength=strength, request=request)


def digest(evidence: str) -> str:
    return sha256(plain(evidence).encode()).hexdigest()[:12]
