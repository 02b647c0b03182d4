"""The front ends that `hearthside run` can start."""

from bot.app import Config
from bot.app.extensions import BUILT_IN, Extension, FrontEnd, find_extensions
from bot.errors import ConfigError
from bot.files.problems import suggestion


async def _discord(config: Config) -> None:
    from cogs.serve import serve  # each is slow to import

    await serve(config)


async def _terminal(config: Config) -> None:
    from bot.cli.terminal import converse

    await converse(config, "Guest")


def find_front_end(name: str) -> FrontEnd:
    ours = Extension(name=BUILT_IN, front_ends={"discord": _discord, "terminal": _terminal})
    known = {key: run for one in (ours, *find_extensions()) for key, run in one.by_full_name(one.front_ends).items()}
    if name not in known:
        raise ConfigError(f"There is no front end {name!r}. {suggestion(name, list(known))}")
    return known[name]
