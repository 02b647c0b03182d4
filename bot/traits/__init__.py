"""Traits that change only on request: the detector that hears one, and the ledger that keeps it."""

from bot.traits.changes import EVERYONE, Asker, Change, Character, Learned, TraitError
from bot.traits.ledger import Ledger

__all__ = ["EVERYONE", "Asker", "Change", "Character", "Learned", "Ledger", "TraitError"]
