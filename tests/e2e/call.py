"""One request to the model server, as a test wants to read it."""

import math
from dataclasses import dataclass
from typing import Any

from tests.e2e.payloads import Json

# Where a schema holds several of these fields, the first says which call it is.
MARKS = (
    "is_new", "behavior_name", "has_request", "is_ethical", "is_plausible", "fits_domain", "impacts", "complexity",
    "speaker", "action", "thought",
)  # fmt: skip


def listed(node: Json) -> list[Any]:
    return node.get("enum") or ([node["const"]] if "const" in node else [])


@dataclass
class Call:
    body: Json
    at: float
    ended_at: float = math.inf

    @property
    def schema(self) -> Json | None:
        return (self.body.get("response_format") or {}).get("json_schema", {}).get("schema")

    @property
    def fields(self) -> Json:
        """The schemas of the top-level fields that a structured call asks for; empty for a call that writes prose."""
        return self.branches(self.schema or {})[0].get("properties", {})

    @property
    def kind(self) -> str | None:
        """The field that says which judgement this is; None for prose, and for a schema with no known mark."""
        return next((field for field in MARKS if field in self.fields), None)

    @property
    def prompt(self) -> str:
        """All the text in the messages, as the model reads it."""

        def strings(node: Any) -> list[str]:
            if isinstance(node, dict | list):
                return [
                    text for child in (node.values() if isinstance(node, dict) else node) for text in strings(child)
                ]
            return [node] if isinstance(node, str) else []

        return "\n".join(strings(self.body["messages"]))

    def choices(self, field: str) -> list[Any]:
        """The values that the schema lists for a top-level field."""
        return [value for branch in self.branches(self.fields[field]) for value in listed(branch)]

    def branches(self, node: Json) -> list[Json]:
        """A schema's alternatives, with references followed and unions flattened."""
        if "$ref" in node:
            target = self.schema or {}
            for key in node["$ref"].split("/")[1:]:
                target = target[key]
            return self.branches(target)
        if options := node.get("anyOf") or node.get("oneOf") or node.get("allOf"):
            return [branch for option in options for branch in self.branches(option)]
        return [node | {"type": kind} for kind in node["type"]] if isinstance(node.get("type"), list) else [node]

    @property
    def tools(self) -> list[str]:
        return [tool["function"]["name"] for tool in self.body.get("tools") or []]
