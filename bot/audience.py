"""Who can read a room."""

from collections.abc import Set
from dataclasses import dataclass

EVERYONE = "everyone"


@dataclass(frozen=True, slots=True)
class Grant:
    """Lets in, or keeps out, whoever has one of these account or role ids."""

    allow: bool
    holders: frozenset[str]


@dataclass(frozen=True, slots=True)
class Audience:
    """Grants in order of precedence: the first that matches a reader decides, and no match keeps them out."""

    grants: tuple[Grant, ...] = ()
    sealed: bool = False  # only some of those granted can read, as in a private thread, so nothing may leave

    def admits(self, ids: Set[str]) -> bool:
        """Whether somebody with this account id and these role ids can read."""
        held = {EVERYONE, *ids}
        return next((grant.allow for grant in self.grants if not held.isdisjoint(grant.holders)), False)

    def is_within(self, source: "Audience") -> bool:
        """Whether everybody who can read here can also read `source`, however roles are handed out."""
        if source.sealed:
            return False
        # If any reader disproves it, so does one with just two ids: what lets them in here, and what bars them there.
        readers = ({key, bar} for key in self._holders(allow=True) for bar in {EVERYONE, *source._holders(allow=False)})
        return all(source.admits(reader) for reader in readers if self.admits(reader))

    def _holders(self, *, allow: bool) -> set[str]:
        return {holder for grant in self.grants if grant.allow is allow for holder in grant.holders}


PUBLIC = Audience((Grant(True, frozenset({EVERYONE})),))
PRIVATE = Audience(PUBLIC.grants, sealed=True)
