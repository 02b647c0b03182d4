"""The command by which anybody learns what is kept of them, and takes it back."""

import json
from dataclasses import dataclass
from typing import Annotated, Literal

from bot.controls.commands import Answer, Caller, Option, command
from bot.llm import Gateway
from bot.llm.models import recipient_of
from bot.personas import Casts
from bot.privacy import Privacy
from bot.tools import Toolbox
from bot.venue import Button, File

_OUTSIDE = {
    "web": "a search service",
    "pictures": "a picture service",
    "voice": "a speech service",
    "mcp": "tool servers",
}
_WARNINGS = {
    "erase": "This erases all that the cast knows of you, on every server, with your traits and reminders.",
    "opt-out": "No persona will see or answer your messages, on any server, and all that is kept of you is erased.",
}


@dataclass
class PrivacyCommands:
    privacy: Privacy
    gateway: Gateway
    casts: Casts
    toolbox: Toolbox

    @command("privacy", needs="nothing")
    async def show(
        self,
        caller: Caller,
        action: Annotated[Literal["export", "erase", "opt-out", "opt-in"] | None, Option("What to do")] = None,
        sure: Annotated[bool, Option("Erase or opt out without being asked again")] = False,
    ) -> Answer:
        """See what is kept of you and who receives it. Export it, erase it, or opt out."""
        account = caller.author.id
        match action:
            case None:
                return self._about(caller)
            case "export":
                data = json.dumps(await self.privacy.export(account), ensure_ascii=False, indent=1).encode()
                return Answer("Here is all that is filed under your account.", files=(File("your-data.json", data),))
            case "opt-in":
                await self.privacy.access.opt(account, out=False)
                return Answer("The cast can hear you again.")
        if not sure:
            button = Button("Yes, do that", f"privacy action={action} sure=yes")
            return Answer(f"{_WARNINGS[action]} Erasing cannot be undone.", buttons=(button,))
        if action == "opt-out":
            await self.privacy.access.opt(account, out=True)
        await self.privacy.erase_person(account)
        return Answer("You have opted out, and your data is erased." if action == "opt-out" else "Erased.")

    def _about(self, caller: Caller) -> Answer:
        settings = self.privacy.settings
        is_out = caller.author.id in self.privacy.access.opted_out
        kept = (
            "This server has memory off, so no conversation is kept here. Traits, reminders and questions for the "
            "moderators are"
            if not self.privacy.choices.remembers(caller.room.server)
            else "Your exchanges with a persona, what is drawn from them (facts about you, summaries, its thoughts, "
            "trust), and your traits and reminders, until you erase them"
        )
        lines = [
            "**You have opted out.** Only your account's id is kept, so that your messages can be ignored." * is_out,
            f"**Kept.** {kept}. Why a persona answered you is kept for {settings.keep_decisions_days} days, and the "
            "tokens that you use are counted. Other chat is not stored. Passwords and keys that are recognised are "
            "encrypted; nothing else is.",
            f"**Who receives it.** The bot's operator, and {self._recipients(caller.room.server)}. When a persona "
            "answers or considers speaking, the channel's recent messages go to the model, whoever wrote them.",
            f"**Policy.** <{settings.privacy_policy_url}>" if settings.privacy_policy_url else "",
        ]
        actions = ("export", "erase", "opt-in" if is_out else "opt-out")
        buttons = tuple(Button(name.replace("-", " ").capitalize(), f"privacy action={name}") for name in actions)
        return Answer("\n".join(filter(None, lines)), buttons=buttons)

    def _recipients(self, server: str) -> str:
        gateway = self.gateway
        own = gateway.usable(spec for persona in self.casts.of(server) for spec in persona.own_models)
        models = (*gateway.models.chat, *gateway.models.utility, *own)
        named = {recipient_of(model, self.privacy.settings) for model in models}
        tools = {_OUTSIDE[group] for tool in self.toolbox for group in tool.groups if group in _OUTSIDE}
        extra = f"; when a persona uses a tool, also {', '.join(sorted(tools))}" if tools else ""
        return f"the language models at: {', '.join(sorted(named))}{extra}"
