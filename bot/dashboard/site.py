"""What every request shares."""

import zlib
from dataclasses import dataclass
from urllib.parse import urlsplit

from bot.api import Hearth, KnowsMembers
from bot.dashboard.door import Door
from bot.dashboard.live.watching import Watchers
from bot.dashboard.playground.venue import Playground
from bot.dashboard.rates import Rates
from bot.dashboard.tokens import Tokens


@dataclass
class Site:
    hearth: Hearth
    members: KnowsMembers
    door: Door

    def __post_init__(self) -> None:
        self.address = urlsplit(self.hearth.settings.web_address)
        self.playground = self.hearth.venue if isinstance(self.hearth.venue, Playground) else None
        self.watchers = Watchers([self.hearth.notifier, self.hearth.activity])
        self.root = self.address.path  # "" or "/bot"
        self.rates = Rates()
        self.replaying: set[str] = set()  # the servers, each of which may have one replay running
        self.tokens = Tokens(self.hearth.records, self.hearth.scheduler.clock)
        # A host's ports and paths share their cookies, and each process of a bot has sessions of its own.
        name = f"hearthside-{zlib.crc32(self.address.geturl().encode()):x}"
        self.cookie = f"__Secure-{name}" if self.address.scheme == "https" else name
