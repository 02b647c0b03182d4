"""Who the characters are."""

from bot.personas.cast import MAX_ROOMS, Cast, Casts
from bot.personas.library import Library, load_library
from bot.personas.lorebook import LoreEntry
from bot.personas.profiles import Profile
from bot.personas.schema import Action, Persona, Trait

__all__ = [
    "MAX_ROOMS",
    "Action",
    "Cast",
    "Casts",
    "Library",
    "LoreEntry",
    "Persona",
    "Profile",
    "Trait",
    "load_library",
]
