"""What the bot showed to people."""

import re
import time
from dataclasses import dataclass, field
from typing import Any

from tests.e2e.payloads import Json


@dataclass
class Post:
    """A message that the bot made visible."""

    message: Json
    at: float
    changed_at: float
    allowed_mentions: Json | None = None
    earlier_texts: list[str] = field(default_factory=list)

    @property
    def author(self) -> str:
        return self.message["author"]["username"]

    @property
    def channel(self) -> str:
        return self.message["channel_id"]

    @property
    def text(self) -> str:
        """All the text that a reader sees: content, embeds and layout components."""

        def walk(node: Any) -> list[str]:
            if isinstance(node, list):
                return [text for item in node for text in walk(item)]
            if not isinstance(node, dict):
                return []
            keys = ("content", "title", "description", "name", "value", "text")
            own = [node[key] for key in keys if isinstance(node.get(key), str) and node[key]]
            return own + walk([node.get(key) for key in ("embeds", "components", "fields", "author", "footer")])

        return "\n".join(walk(self.message))

    @property
    def speech(self) -> str:
        """The text without small print and without the jump link that stands in for a reply."""
        return re.sub(r"(?m)^(-# |.*discord\.com/channels/).*\n?", "", self.text).strip()

    def edit(self, body: Json) -> None:
        self.earlier_texts.append(self.text)
        self.changed_at = time.monotonic()
        self.message |= {key: body[key] or [] for key in ("embeds", "components") if key in body}
        if "content" in body:  # only then does Discord read the mentions again
            self.message["content"], self.allowed_mentions = body["content"] or "", body.get("allowed_mentions")

    @property
    def pings_crowd(self) -> bool:
        parse = ["everyone", "roles"] if self.allowed_mentions is None else self.allowed_mentions.get("parse", [])
        content = self.message["content"]
        return bool(
            ("everyone" in parse and re.search("@(everyone|here)", content)) or ("roles" in parse and "<@&" in content)
        )


def authors(posts: list[Post]) -> list[str]:
    return [post.author for post in posts]
