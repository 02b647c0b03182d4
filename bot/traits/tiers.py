"""The three model calls that turn a message into a trait, with the checks between them. Nothing is kept here."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal

from bot.judgements.traits import (
    MESSAGE_TOKENS,
    TIER_1,
    TIER_2,
    TIER_3,
    KnownTrait,
    RequestCheck,
    RequestedChange,
    TraitDraft,
    TraitRequest,
)
from bot.llm import Gateway, Tag
from bot.prompts import clip
from bot.traits import guards
from bot.traits.changes import Character, Learned, TraitError, key_of
from bot.traits.vetting import Screen, vetted

RARELY = 0.35  # under this, a new trait can be a fair reading of "stop doing that so much"


class NoRequestError(Exception):
    """The message changes nothing. The reason is one of a few fixed phrases, so it is safe to log."""


@dataclass
class Tiers:
    gateway: Gateway
    screen: Screen

    async def hunch(self, text: str, tag: Tag) -> RequestCheck:
        return await TIER_1.ask(self.gateway, text, tag)

    async def read(
        self, text: str, character: Character, others: Collection[str], tag: Tag, hunch: RequestCheck | None = None
    ) -> Learned:
        """The vetted trait that a human's own words ask for, or NoRequestError. `others` are the names around."""
        names = character.persona.names
        _stop_if(guards.objection_to_message(text, names, others))
        if self.gateway.models.utility[0].quirks.weak:  # it says yes to nearly anything, so code must say it first
            _stop_if(not guards.speaks_of_habit(text) and "it has no English word of habit or manner")

        hunch = hunch or await self.hunch(text, tag)
        _stop_if(not hunch.has_request and "tier 1 saw no request")
        _stop_if(hunch.confidence != "high" and "tier 1 was not sure")

        asked = await TIER_2.ask(self.gateway, text, tag)
        _stop_if(guards.objection_to_evidence(asked.evidence, text, names, others))

        known = {key_of(one.name): one for one in character.core}
        sentence = clip(guards.around(asked.evidence, text), MESSAGE_TOKENS)  # the evidence may have lost its "don't"
        traits = (known | character.shared | character.own).values()
        listed = [KnownTrait(one.name, one.description, one.strength) for one in traits]
        draft = await TIER_3.ask(self.gateway, TraitRequest(sentence, asked.behavior_name, listed), tag)
        try:
            return await vetted(
                _trait(sentence, asked, draft, character), self.screen, replace(tag, purpose="trait screen")
            )
        except TraitError:
            raise NoRequestError("its wording was refused") from None


def _trait(sentence: str, asked: RequestedChange, draft: TraitDraft, character: Character) -> Learned:
    """One request touches one trait: the one that it is about. `is_new` is not trusted, since code can tell."""
    about = (asked.behavior_name, asked.requested_change, asked.evidence)
    _stop_if(not guards.share_a_word(about, (draft.name, draft.description)) and "tier 3 chose another behaviour")
    _stop_if(not 0 <= draft.strength <= 1 and "tier 3 gave no usable strength")
    learned, name = character.shared | character.own, draft.name
    if (old := learned.get(key_of(name))) and not guards.share_a_word(about, (old.name, old.description)):
        name = asked.behavior_name  # it would overwrite a trait that nobody spoke of
    strength = round(draft.strength, 2)
    is_weakening = strength < (old.strength if old else RARELY)
    if not is_weakening and guards.says_the_opposite(sentence, draft.description):
        strength = 0  # "cut out the swearing" must never make "Swears. (usually)"
    # "Uses emoji" and "Uses no emoji" both come with strength 0. The person's own words cannot be read backwards.
    description = draft.description if strength else asked.evidence
    request = sha256(guards.plain(asked.evidence).encode()).hexdigest()[:12]
    for old in learned.values():
        if old.request == request or guards.plain(old.description) == guards.plain(description):
            name = old.name
    return Learned(name=name, description=description, strength=strength, request=request)


def _stop_if(reason: str | Literal[False] | None) -> None:
    if reason:
        raise NoRequestError(reason)
