"""Showing who was there for each part of a story. Whispers are no part of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.api import Caller, Hearth, command, where
from bot.stories.kinds import Beat, Story, Witnessed
from bot.stories.rights import Rights, sight_of
from bot.stories.table.steering import RECENT_BEATS
from bot.stories.world.chronicle import Chronicle
from bot.stories.world.commands import WorldShown
from bot.stories.world.kinds import Chapter, Correction
from bot.stories.world.outline import Outline


@dataclass(frozen=True, slots=True, kw_only=True)
class Witness:
    id: str  # a persona's, or a player's account
    name: str  # empty for a player who has not written lately
    is_player: bool
    is_narrator: bool
    is_here: bool
    chapters: tuple[int, ...]  # places in the summary, from 1
    chapters_in_part: tuple[int, ...]
    items: tuple[int, ...]  # places among the items, from 1
    untold: int  # how many of those messages they saw


@dataclass(frozen=True, kw_only=True)
class Witnesses(WorldShown):
    """Of what the caller may see, so that it does not even count what they missed."""

    code: str = "world.witnesses"
    witnesses: tuple[Witness, ...]


@dataclass
class WitnessCommands:
    hearth: Hearth
    rights: Rights
    chronicle: Chronicle

    @command("scene who")
    async def who(self, caller: Caller) -> Witnesses:
        """Show who witnessed which parts of this scene."""
        seen, loose = view = await self.chronicle.seen_by(caller, story := self.rights.going(caller))
        pieces = [_told_in(part, seen) for part in seen.summary]

        def witness(key: str, name: str, *, is_player: bool) -> Witness:
            def knows(part: Witnessed) -> bool:
                return part.is_shown_to(key) if is_player else part.is_known_to(key)

            whole = tuple(n for n, part in enumerate(seen.summary, 1) if knows(part))
            return Witness(
                id=key,
                name=name,
                is_player=is_player,
                is_narrator=not is_player and key == story.narrator,
                is_here=key not in story.away if is_player else story.has(key),
                chapters=whole,
                chapters_in_part=tuple(n for n, of in enumerate(pieces, 1) if n not in whole and any(map(knows, of))),
                items=tuple(n for n, item in enumerate(seen.items, 1) if knows(item.origin)),
                untold=sum(map(knows, loose)),
            )

        players = await self._players(caller, story, sight_of(caller, story))
        return Witnesses.of(
            view,
            self.hearth,
            witnesses=(
                *(witness(one.id, one.name, is_player=False) for one in self.hearth.casts.at(caller.room)),
                *(witness(account, name, is_player=True) for account, name in players.items()),
            ),
        )

    async def _players(self, caller: Caller, story: Story, may_see: Callable[[Witnessed], bool]) -> dict[str, str]:
        """By account, the latest name of whoever has written lately, is away or runs it."""
        its = where.detail("story", story.key)
        beats = await self.hearth.records.of(Beat, its, server=story.server, persona="", limit=RECENT_BEATS)
        bots = {one.author.id for one in self.hearth.engine.scenes[story.room].events if one.author.is_other_bot}
        bots |= {one.account for one in beats if one.shown}
        players = dict.fromkeys(filter(None, [story.game_master, *story.away]), "")
        players |= {one.account: one.speaker for one in reversed(beats) if may_see(one) and one.account not in bots}
        if players.get(caller.author.id) == "":
            players[caller.author.id] = caller.author.label
        return dict(sorted(players.items()))  # so that nobody's place changes as they come and go


def _told_in(part: Chapter | Correction, outline: Outline) -> Sequence[Chapter]:
    """A fold, or a summary that was rewritten, may join chapters that had different witnesses."""
    if isinstance(part, Correction):
        return [one for one in outline.leaves if one.position <= part.position]
    covered = set(part.covers)
    return [one for one in outline.leaves if one.id in covered]
