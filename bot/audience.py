"""Who can read a room."""

from collections.abc import Iterable, Set
from dataclasses import dataclass

EVERYONE = "everyone"


@dataclass(frozen=True, slots=True)
class Grant:
    """Lets in, or keeps out, whoever has one of these account or role ids."""

    allow: bool
    holders: frozenset[str]


@dataclass(frozen=True, slots=True)
class Audience:
    """Who can read a room.

    Grants in order of precedence: the first that matches a reader decides, and no match keeps them out.
    """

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
        keys = _one_of_each_sort(self._holders(allow=True), (*self.grants, *source.grants))
        bars = _one_of_each_sort(source._holders(allow=False), (*self.grants, *source.grants))
        readers = ({key, bar} for key in keys for bar in (EVERYONE, *bars))
        return all(source.admits(reader) for reader in readers if self.admits(reader))

    def _holders(self, *, allow: bool) -> set[str]:
        return set().union(*(grant.holders for grant in self.grants if grant.allow is allow))


def _one_of_each_sort(ids: Set[str], grants: Iterable[Grant]) -> list[str]:
    """Ids that the same grants name fare alike, so one can stand for hundreds."""
    sorts = [ids]
    for grant in grants:
        sorts = [part for sort in sorts for part in (sort & grant.holders, sort - grant.holders) if part]
    return [next(iter(sort)) for sort in sorts if sort]


PUBLIC = Audience((Grant(True, frozenset({EVERYONE})),))
"""The audience of a room that everybody on the server can read."""
PRIVATE = Audience(PUBLIC.grants, sealed=True)
"""The audience of a DM or a private thread, whose readers are not known."""
