"""Reading all that the operator wrote: personas, thermal profiles and principles."""

from dataclasses import dataclass
from pathlib import Path

from bot.errors import ConfigError
from bot.files import Form, read_yaml, shipped
from bot.personas.names import fold
from bot.personas.profiles import Profiles, load_profiles
from bot.personas.schema import Persona
from bot.settings import Settings


class PrinciplesForm(Form):
    principles: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Library:
    personas: tuple[Persona, ...]  # the default host comes first
    profiles: Profiles
    principles: tuple[str, ...]


def load_library(settings: Settings) -> Library:
    personas = _load_personas(settings.personas_dir)
    if wanted := settings.default_persona:
        personas.sort(key=lambda persona: not persona.is_called(wanted))
        if not personas[0].is_called(wanted):
            names = ", ".join(persona.name for persona in personas)
            raise ConfigError(f"DEFAULT_PERSONA is {wanted!r}, but the cast is {names}. Name one of those.")
    own = settings.data_dir / "principles.yaml"
    principles = read_yaml(own if own.exists() else shipped("data") / own.name, PrinciplesForm).principles
    return Library(tuple(personas), load_profiles(settings.data_dir), principles)


def _load_personas(folder: Path) -> list[Persona]:
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
    if not paths:
        raise ConfigError(f"There is no persona in {folder}. Put a .yaml file there, or correct PERSONAS_DIR.")
    personas = []
    claims: dict[tuple[str, str], Path] = {}
    for path in paths:
        persona = read_yaml(path, Persona)
        persona = persona.model_copy(update={"id": persona.id or path.stem})
        for kind, name in (("id", persona.id), *(("name", name) for name in persona.names)):
            if (rival := claims.setdefault((kind, fold(name)), path)) != path:
                raise ConfigError(f"{rival} and {path} both claim the {kind} {name!r}. Change one of them.")
        personas.append(persona)
    return personas
