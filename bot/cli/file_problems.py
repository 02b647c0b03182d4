"""Every problem with the settings and the YAML files, and not only the first."""

from bot.app.config import check_prices
from bot.app.extensions import check_names, find_extensions
from bot.errors import ConfigError
from bot.llm.catalog import load_quirks
from bot.llm.endpoints import load_endpoints
from bot.llm.models import choose_models, find_model
from bot.llm.prices import load_prices
from bot.personas.library import load_library, noting
from bot.settings import read_settings
from bot.tools.configured import configured_names
from bot.tools.mcp import load_servers


def file_problems() -> list[str]:
    try:
        settings, problems = read_settings()
    except ConfigError as error:  # without .env, there is no knowing where the other files are
        return [str(error)]
    with noting(problems):
        for path, each in load_library(settings).files.items():
            for spec in each.own_models:
                with noting(problems):
                    find_model(spec, settings, f"A model in {path}")
    for load in (load_endpoints, load_quirks, load_prices, load_servers):
        with noting(problems):
            load(settings.data_dir)
    with noting(problems):
        configured_names(settings)
    for source, specs in (("CHAT_MODEL", settings.chat_model), ("UTILITY_MODEL", settings.utility_model)):
        for spec in specs:  # one by one, since choosing stops at the first bad one
            with noting(problems):
                find_model(spec, settings, source)
    with noting(problems):
        choose_models(settings)
    with noting(problems):
        extensions = find_extensions()
        if not problems:
            check_names(load_library(settings), choose_models(settings), extensions)
            check_prices(settings, load_library(settings), choose_models(settings))
    return list(dict.fromkeys(problems))
