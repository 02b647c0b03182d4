"""Showing a command's answer to its caller, a page at a time."""

from dataclasses import dataclass

import discord
from cachetools import TTLCache
from discord import ui
from discord.utils import MISSING

from bot.controls import Answer
from bot.speech.splitting import split
from bot.venue import Button
from bot.wording import say
from cogs.components import view_of
from cogs.failures import Code
from cogs.framing import MESSAGE_LIMIT
from cogs.venue import NO_PINGS, uploads

PAGE = "page:"  # opens the id of a button that turns a page
CAPACITY, KEPT_SECONDS = 500, 15 * 60

_EXPIRED = (Code.BAD_WEBHOOK_TOKEN, Code.UNKNOWN_WEBHOOK)


@dataclass(frozen=True, slots=True)
class _Paged:
    key: int
    pages: list[str]
    buttons: tuple[Button, ...]

    def view_at(self, index: int) -> ui.View | None:
        count = len(self.pages)
        here = say("common.page_number", page=index + 1, pages=count)
        turns = {index - 1: say("common.previous_page"), index: here, index + 1: say("common.next_page")}
        pager: list[ui.Button[ui.View]] = [
            ui.Button(label=label, custom_id=f"{PAGE}{self.key}:{to}", disabled=to == index or not 0 <= to < count)
            for to, label in turns.items()
        ]
        return view_of(self.buttons, last_row=pager if count > 1 else ())


class Answers:
    def __init__(self) -> None:
        # Kept, because running the command again for each page would repeat its effect.
        self._paged: TTLCache[int, _Paged] = TTLCache(CAPACITY, KEPT_SECONDS)

    async def show(self, interaction: discord.Interaction, answer: Answer) -> None:
        """Fill in a response that has been deferred."""
        paged = _Paged(interaction.id, split(answer.text, MESSAGE_LIMIT) or [""], answer.buttons)
        if len(paged.pages) > 1:
            self._paged[paged.key] = paged
        text, view = paged.pages[0], paged.view_at(0)
        try:
            await interaction.edit_original_response(
                content=text, attachments=uploads(answer.files), view=view, allowed_mentions=NO_PINGS
            )
        except discord.HTTPException as refusal:
            if refusal.code not in _EXPIRED:
                raise
            # A response can be filled in for only 15 minutes, and a DM is the one other private way to the caller.
            await interaction.user.send(
                text, files=uploads(answer.files), view=view or MISSING, allowed_mentions=NO_PINGS
            )

    async def turn_page(self, interaction: discord.Interaction, button_id: str) -> None:
        key, index = map(int, button_id.removeprefix(PAGE).split(":"))
        paged = self._paged.get(key)
        text, view = (paged.pages[index], paged.view_at(index)) if paged else (say("common.pages_expired"), None)
        await interaction.response.edit_message(content=text, view=view, allowed_mentions=NO_PINGS)
