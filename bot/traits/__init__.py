"""Traits that change only on request: the detector that hears one, and the ledger that keeps it."""

from bot.traits.changes import ALL_MEMBERS, Asker, Change, Character, Learned, TraitError
from bot.traits.detector import Detector
from bot.traits.ledger import Ledger
from bot.traits.offers import Offers
from bot.traits.tiers import Tiers

EVERYONE = ALL_MEMBERS  # as first released

__all__ = [
    "ALL_MEMBERS",
    "EVERYONE",
    "Asker",
    "Change",
    "Character",
    "Detector",
    "Learned",
    "Ledger",
    "Offers",
    "Tiers",
    "TraitError",
]
