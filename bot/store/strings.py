"""Text as both databases take it."""

import sqlalchemy


def storable(text: str) -> str:
    """No database takes a lone surrogate, and PostgreSQL takes no NUL."""
    return text.replace("\0", "").encode(errors="replace").decode()


class String(sqlalchemy.TypeDecorator[str]):
    """Made storable both where it is written and where it is looked for, so that the two agree."""

    impl: type[sqlalchemy.String] = sqlalchemy.String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sqlalchemy.Dialect) -> str | None:
        return storable(value) if isinstance(value, str) else value


class Text(String):
    impl = sqlalchemy.Text
    cache_ok = True
