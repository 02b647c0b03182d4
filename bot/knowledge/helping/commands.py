"""Commands on the questions that a help channel could not answer."""

from dataclasses import dataclass
from typing import Annotated

from bot.api import Button, Caller, Done, Option, RefusalError, Source, clip, command
from bot.controls.arguments import MAX_NUMBER
from bot.knowledge.helping.gaps import DAYS_KEPT, Gaps, Group
from bot.knowledge.rulings.rulings import MAX_ANSWER, Rulings
from bot.knowledge.words import WORDS, Worded

LISTED, WORDINGS, QUESTION_TOKENS = 10, 3, 40

Number = Annotated[int, Option("The gap's number in /knowledge gaps", least=1, most=MAX_NUMBER)]


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedGap:
    number: int
    askers: int
    wordings: tuple[str, ...]
    channels: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class GapList(Worded):
    code: str = "gaps.list"
    gaps: tuple[ListedGap, ...]
    has_more: bool
    remembers: bool
    days_kept: int = DAYS_KEPT


@dataclass
class GapCommands:
    gaps: Gaps
    rulings: Rulings

    @command("knowledge gaps", rank="moderator")
    async def list_gaps(self, caller: Caller) -> GapList:
        """Show what was asked in help channels that the documents could not answer, most asked first."""
        found: list[ListedGap] = []
        for group in await self.gaps.groups(caller.room.server, caller.may_read):
            if len(found) <= LISTED and not await self.gaps.is_filled(group):
                found.append(self._listed(group))
        return GapList(
            gaps=tuple(found[:LISTED]),
            has_more=len(found) > LISTED,
            remembers=self.gaps.hearth.choices.remembers(caller.room.server),
            buttons=tuple(button for one in found[:LISTED] for button in _buttons(one.number)),
        )

    @command("knowledge answer", rank="moderator", needs="consent")
    async def answer(
        self, caller: Caller, number: Number, answer: Annotated[str, Option("The answer", most=MAX_ANSWER)]
    ) -> Done:
        """Answer a question from /knowledge gaps. The cast then knows the answer wherever it was asked."""
        group = await self._group(caller, number)
        for gap in group.firsts:  # each channel under its own wording, which another may not be allowed to see
            asked = [Source(event, gap.account) for event in gap.events]
            await self.rulings.add(caller, gap.words, answer, asked=asked, room=self.gaps.room_of(gap))
        await self.gaps.drop(group.gaps)
        return Done("gaps.answered", {"channels": self._listed(group).channels}, catalogue=WORDS)

    @command("knowledge dismiss", rank="moderator")
    async def dismiss(self, caller: Caller, number: Number) -> Done:
        """Take a question off /knowledge gaps without an answer."""
        await self.gaps.drop((await self._group(caller, number)).gaps)
        return Done("gaps.dismissed", catalogue=WORDS)

    async def _group(self, caller: Caller, number: int) -> Group:
        """As much of it as was asked where the caller moderates."""
        for group in await self.gaps.groups(caller.room.server, caller.may_read):
            if any(one.id == number for one in group.gaps):
                own = [one for one in group.gaps if (room := self.gaps.room_of(one)) and caller.moderates(room)]
                if not own:
                    raise RefusalError.because("gaps.not_your_channel", WORDS)
                return Group(own)
        raise RefusalError.because("gaps.not_listed", WORDS)

    def _listed(self, group: Group) -> ListedGap:
        wordings = dict.fromkeys(clip(" ".join(one.words.split()), QUESTION_TOKENS) for one in group.gaps)
        rooms = filter(None, map(self.gaps.room_of, group.gaps))
        return ListedGap(
            number=group.gaps[0].id,
            askers=group.askers,
            wordings=tuple(wordings)[:WORDINGS],
            channels=tuple(dict.fromkeys(room.name for room in rooms)),
        )


def _buttons(number: int) -> tuple[Button, Button]:
    return (
        Button(WORDS.say("gaps.answer_button", number=number), f"knowledge answer number={number}"),
        Button(WORDS.say("gaps.dismiss_button", number=number), f"knowledge dismiss number={number}"),
    )
