"""Traits that change only on request: the detector that hears one, and the ledger that keeps it."""

from bot.traits.changes import EVERYONE, Asker, Change, Character, Learned, TraitError
from bot.traits.detector import Detector
from bot.traits.ledger import Ledger
from bot.traits.tiers import Tiers

__all__ = ["EVERYONE", "Asker", "Change", "Character", "Detector", "Learned", "Ledger", "Tiers", "TraitError"]
