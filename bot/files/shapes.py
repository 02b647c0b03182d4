"""What a form expects at one place, as its JSON Schema tells it."""

from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]


class Shape:
    """A union is the sum of its members. With no `kinds`, anything goes."""

    def __init__(self, schemas: list[Schema], definitions: Schema) -> None:
        self._definitions = definitions
        self._options = [option for schema in schemas for option in self._expand(schema)]
        self.kinds: set[str] = {option["type"] for option in self._options if "type" in option}

    @property
    def is_fraction(self) -> bool:
        return any(option.get("maximum") == 1 for option in self._options)

    @property
    def choices(self) -> list[str] | None:
        """The words allowed, if nothing else is."""
        options = [option for option in self._options if option.get("type") != "null"]
        words = [word for option in options for word in option.get("enum", [option.get("const")])]
        return words if words and all(isinstance(word, str) for word in words) else None

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for option in self._options for key in option.get("properties", ())))

    @property
    def item(self) -> "Shape":
        return Shape([option["items"] for option in self._options if "items" in option], self._definitions)

    def requires(self, key: str) -> bool:
        return any(key in option.get("required", ()) for option in self._options)

    def under(self, key: str) -> "Shape | None":
        """None if there is no such key."""
        objects = [option for option in self._options if option.get("type") == "object"] or [{}]
        found = [option.get("properties", {}).get(key, option.get("additionalProperties", True)) for option in objects]
        schemas: list[Schema] = [{} if schema is True else schema for schema in found if schema is not False]
        return Shape(schemas, self._definitions) if schemas else None

    def _expand(self, schema: Schema) -> Iterator[Schema]:
        if "$ref" in schema:
            yield from self._expand(self._definitions[schema["$ref"].rpartition("/")[2]])
        elif members := schema.get("anyOf") or schema.get("oneOf"):
            for member in members:
                yield from self._expand(member)
        else:
            yield schema
