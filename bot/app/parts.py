"""The seams at which an extension, or a feature of ours, plugs in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields

from bot.app.part_checks import check_commands, check_directors, check_functions, check_tools
from bot.attention.directors import Director
from bot.controls.conversation import Steward
from bot.controls.deferred import Keeper
from bot.controls.dispatcher import Wrapper
from bot.controls.privacy import Disclosure
from bot.memory.summaries import IsSummarised
from bot.routing.briefing import ContextSource
from bot.routing.classifier import Sampler
from bot.scenes import Learner, Veil
from bot.scenes.admission import Namer
from bot.tools import Tool


@dataclass(frozen=True, kw_only=True)
class Parts:
    """What an extension adds to the bot: tools, commands, directors and hooks.

    tools: each made by `tool`. They are offered on the complex routes, to a persona that lists the tool's name or the
        extension's.
    commands: objects with methods under `@command`.
    wrappers: by a command's path, an async context manager that takes the caller, and yields the caller that the
        command is to see or raises RefusalError.
    directors: instances of subclasses of Director. The first that gives a Direction has the message.

    These hooks are lists of async functions:

    context(turn, persona, tokens): a paragraph for the prompt, of about that many tokens at most, or "". It can shape
        the reply through `turn.outbox`, as `help(Turn)` tells.
    learners(turn): runs after a message was answered and kept. It is cancelled if the message is taken back.
    samplers(turn): a few words from each of some texts that your context searches, or []. If the message is in another
        language it is translated, and your context is asked again with `turn.route.query` set.
    disclosures(caller): what `/privacy` should tell that member about words that you keep, or "".
    keepers(caller, question, answer): stores a moderator's answer on `/deferred answer keep:True`, and gives a Result.
    stewards(caller, post): whether that member may reroll, step through and delete a reply to somebody else.

    These are lists of plain functions, which must not wait:

    veils(event, persona_id): True if that persona may not know of the event. It then does not answer it, no prompt,
        quote, file or tool shows it, and its history marks the gap. If you read recent events yourself, pass them
        through `hearth.engine.scenes.known(persona_id, events)`.
    namers(event): the name of the character that its author was playing at `event.at`, or None.
    summarised(room): True if you keep that room's summary. The built-in one is then neither made nor shown there.
    """

    tools: Iterable[Tool] = ()
    commands: Sequence[object] = ()  # objects with methods under @command
    wrappers: Mapping[str, Wrapper] = field(default_factory=dict)  # by the path of another part's command
    directors: Sequence[Director] = ()

    # The hooks. Each is checked and gathered by what its metadata says: how it is called, and with what.
    context: Sequence[ContextSource] = field(default=(), metadata={"parameters": "turn, persona, tokens"})
    learners: Sequence[Learner] = field(default=(), metadata={"parameters": "turn"})
    samplers: Sequence[Sampler] = field(default=(), metadata={"parameters": "turn"})
    disclosures: Sequence[Disclosure] = field(default=(), metadata={"parameters": "caller"})
    keepers: Sequence[Keeper] = field(default=(), metadata={"parameters": "caller, question, answer"})
    stewards: Sequence[Steward] = field(default=(), metadata={"parameters": "caller, post"})
    veils: Sequence[Veil] = field(default=(), metadata={"parameters": "event, persona", "is_async": False})
    namers: Sequence[Namer] = field(default=(), metadata={"parameters": "event", "is_async": False})
    summarised: Sequence[IsSummarised] = field(default=(), metadata={"parameters": "room", "is_async": False})

    def __post_init__(self) -> None:
        for name, given in vars(self).items():
            if isinstance(given, Iterator):  # checking would use it up
                object.__setattr__(self, name, tuple(given))
        check_tools(self.tools)
        check_commands(self.commands)
        check_directors(self.directors)
        for hook, shape in HOOKS.items():
            check_functions(hook, getattr(self, hook), **shape)


HOOKS = {one.name: one.metadata for one in fields(Parts) if one.metadata}
