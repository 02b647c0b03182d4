"""One cache of compiled SQL for all engines. Each test has new ones, which would compile the same statements again."""

from contextlib import contextmanager

from sqlalchemy import Dialect, Engine, event


class _ByKindOfDialect(dict):
    """SQLAlchemy's keys hold the engine's own instance of its dialect."""

    def get(self, key):
        return super().get(_shared(key))

    def __setitem__(self, key, compiled):
        super().__setitem__(_shared(key), compiled)


def _shared(key):
    return tuple(type(part) if isinstance(part, Dialect) else part for part in key)


@contextmanager
def compiling_once():
    compiled = _ByKindOfDialect()

    def share(connection):
        if connection.dialect.name == "sqlite":  # PostgreSQL's dialect learns from its server
            connection.execution_options(compiled_cache=compiled)

    event.listen(Engine, "engine_connect", share)
    yield
    event.remove(Engine, "engine_connect", share)
