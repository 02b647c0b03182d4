"""Who the characters are."""

from bot.personas.schema import Persona, Trait

__all__ = ["Persona", "Trait"]
