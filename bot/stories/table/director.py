"""Who speaks in a story."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from bot.api import Cue, Decided, Direction, Director, Event, Hearth, Opinion, Persona, Room, Settlement, Turn, Verdict
from bot.attention.calls import NAMED, calls_in, hailed_in
from bot.attention.exchange import Line
from bot.attention.follow_up import LIKELY
from bot.attention.wording import names_in, opening_names
from bot.stories.kinds import Story
from bot.stories.stories import Stories
from bot.stories.words import prompt

UNADDRESSED = "it narrates, and the message is addressed to nobody"
ABSENT = "it is not in the scene"
IN_NARRATION = "a name in narration makes nobody speak in this scene"
AMONG_PLAYERS = "the players are talking to each other"
MOST_GATHERED = 4  # lines; so that a table which never stops typing still gets an answer
ASIDE_LINES = 4  # after so many with no sign of it, two players may no longer be talking to each other

# As role-players mark what is done rather than said: in italics, but not in bold.
_ACTION = re.compile(r"(?<!\*)\*(?![\s*])[^*]++\*(?!\*)|(?<![\w_])_(?![\s_])[^_]++_(?!\w)")
_BOT_COMMAND = re.compile(r"![a-z]", re.IGNORECASE)
_HANDING_OVER = re.compile(r"(?<!\w)@[^@\n]+")


@dataclass
class StoryDirector(Director):
    hearth: Hearth
    stories: Stories
    name: str = "scene"

    def direct(self, cue: Cue) -> Direction | None:
        if not (story := self.stories.at(cue.event.room.id)):
            return None
        # What is left with the actions taken out, each of which ends a sentence.
        speech = replace(cue.event, text=_ACTION.sub(". ", cue.event.text))
        if story.narrator in cue.cast.personas:
            quiet = Opinion(Verdict.SILENT, "the message is not addressed to it")
            opinions = dict.fromkeys(cue.cast.personas, quiet) | _unsummoned(cue, story, speech)
            opinions |= _narrated(cue, story, story.narrator, speech)
        else:  # each goes by its own chain
            opinions = _unsummoned(cue, story, speech)
        return Direction(opinions, is_fiction=True)

    def objection(self, room: Room, persona: str) -> str | None:
        story = self.stories.at(room.id)
        return ABSENT if story and not story.has(persona) else None

    def called_by(self, post: Event) -> Sequence[str] | None:
        if not (story := self.stories.at(post.room.id)):
            return None
        cast, called = self.hearth.casts.at(post.room), list[str]()
        earlier = list(self.hearth.engine.scenes[post.room.id].events)
        if story.names_summon:
            called = list(calls_in(post, cast, earlier).sure)
        elif post.author.persona == story.narrator:
            called = hailed_in(replace(post, text=" ".join(_HANDING_OVER.findall(post.text))), cast, earlier)
        elif story.narrator not in cast.personas:
            called = hailed_in(replace(post, text=_ACTION.sub(". ", post.text)), cast, earlier)
        return [key for key in called if story.has(key)]

    async def settle(self, turn: Turn, candidates: Sequence[Persona]) -> Settlement:
        """By the gate. Where that picks nobody, the narrator answers unless the line may be for another player."""
        story, engine = self.stories.at(turn.room.id), self.hearth.engine
        own = [one for one in turn.who(Verdict.ASK) if one.adapter == self.name]
        if not story or not own:
            return Settlement(None, "the model picked nobody")
        as_narrator = {"description": prompt("narrator_for_the_gate")}
        likely = [one.persona for one in own if one.is_likely]
        candidates = [one.model_copy(update=as_narrator) if one.id == story.narrator else one for one in candidates]
        candidates.sort(key=lambda one: one.id != story.narrator)  # the gate takes only so many
        earlier, gate = engine.scenes[turn.room.id].before(turn.fragments), engine.attention.gate
        ruling = await gate.rule(turn, candidates, earlier, self.hearth.casts.at(turn.room)) if gate else None
        if ruling and ruling.speaker:
            return Settlement(ruling.speaker, ruling.reason)
        if not ruling and (character := next((key for key in likely if key != story.narrator), None)):
            return Settlement(character, "without asking a model, the message is probably meant for it")
        return Settlement(story.narrator, UNADDRESSED) if story.narrator in likely else Settlement(None, AMONG_PLAYERS)

    def gather(self, decided: Decided) -> None:
        """A narrator's answer that is not yet posted gives way to one that takes in the newer action too."""
        room, turns = decided.event.room, self.hearth.engine.turns
        if not self.stories.at(room.id) or not any(one.reason == UNADDRESSED for one in decided.decisions):
            return
        if turns.is_answering(decided.event):  # the gate has settled it, and others may have come since
            return
        lines = reversed(self.hearth.engine.scenes[room.id].events)
        is_overdue = len([*takewhile(lambda one: not one.author.persona, lines)]) > MOST_GATHERED
        for turn in turns.of(room.id):
            is_open = not turn.life.is_committed and not (is_overdue and turn.life.has_begun)
            if is_open and any(one.reason == UNADDRESSED for one in turn.who(Verdict.SPEAK)):
                turns.cancel(turn, "the narrator answers it together with a later action")


def _unsummoned(cue: Cue, story: Story, speech: Event) -> dict[str, Opinion]:
    """Those who are named only in an action."""
    spoken_to = {*cue.cast.named_in(speech, cue.earlier), cue.event.quote and cue.event.quote.author.persona}
    named = () if story.names_summon else cue.cast.named_in(cue.event, cue.earlier)
    return {key: Opinion(Verdict.SILENT, IN_NARRATION) for key in named if key not in spoken_to}


def _narrated(cue: Cue, story: Story, narrator: str, speech: Event) -> dict[str, Opinion]:
    event, cast = cue.event, cue.cast
    addressed = dict.fromkeys(hailed_in(speech, cast, cue.earlier), "it is addressed by name")
    if story.names_summon:
        addressed |= {key: how for key, how in cue.called.items() if how == NAMED}
    if not addressed and event.quote and (replied_to := event.quote.author.persona) in cast.personas:
        addressed = {replied_to: "the message replies to its post"}
    if here := {key: Opinion(Verdict.SPEAK, how) for key, how in addressed.items() if story.has(key)}:
        return here
    if addressed:
        return {narrator: Opinion(Verdict.SPEAK, "it narrates, and whoever is addressed is not in the scene")}
    if event.author.is_bot:
        return {narrator: Opinion(Verdict.SILENT, "the message is a bot's")}
    if _BOT_COMMAND.match(event.text):  # or it would tell the outcome of a roll before the dice have fallen
        return {narrator: Opinion(Verdict.SILENT, "the message is a command for another bot")}

    has_action, has_speech = speech.text != event.text, any(map(str.isalnum, speech.text))
    is_for_a_player = not event.pings_bot and _is_for_a_player(cue, speech)
    if is_for_a_player and not has_action:
        return {narrator: Opinion(Verdict.SILENT, AMONG_PLAYERS)}
    is_in_doubt = is_for_a_player or (not (has_action or event.pings_bot) and _may_be_for_a_player(cue))
    meant = _may_be_meant(cue, speech, has_action) if has_speech else {}
    maybe = {key: one for key, one in meant.items() if story.has(key) and key != narrator}
    if not (maybe or is_in_doubt):
        return {narrator: Opinion(Verdict.SPEAK, UNADDRESSED)}
    return maybe | {narrator: Opinion(Verdict.ASK, "it may be for the narrator", is_likely=not is_in_doubt)}


def _may_be_meant(cue: Cue, speech: Event, has_action: bool) -> dict[str, Opinion]:
    """Characters who are named beside spoken words, or whose last post those words may answer."""
    text, mentions = cue.cast.mentions_in(speech, cue.earlier)
    first = [key for one in mentions[:1] if not any(map(str.isalnum, text[: one.start])) for key in one.personas]
    if named := cue.cast.named_in(cue.event, cue.earlier):
        return {
            key: Opinion(Verdict.ASK, "it may be addressed, or only spoken of", is_likely=key in first) for key in named
        }
    if has_action:
        return {}
    # A character speaks to the whole table, so anybody may answer its post, and not only whoever drew it out.
    just_posted = [line.event.author.persona for line in cue.lines[1:2]]
    return {
        key: Opinion(Verdict.ASK, "this may answer it")
        for key in cue.cast.personas
        if key in just_posted or (key in cue.talking and cue.chances.get(key, 0) >= LIKELY)
    }


def _other_players(cue: Cue) -> set[str]:
    return {one.speaker for one in cue.lines if not one.event.author.is_bot} - {cue.lines[0].speaker}


def _is_for_a_player(cue: Cue, speech: Event) -> bool:
    quoted, text = cue.event.quote and cue.event.quote.author, speech.text.lstrip('. "“')
    if quoted and not quoted.is_bot and not quoted.is_same(cue.event.author):
        return True
    return bool(any(f"@{name}" in speech.text for name in speech.pinged) or opening_names(text, _other_players(cue)))


def _may_be_for_a_player(cue: Cue) -> bool:
    """It names one, or its author and another have been talking since the cast last posted."""
    now, *past = cue.lines
    others = _other_players(cue)
    since = takewhile(lambda line: not line.event.author.persona, past[:ASIDE_LINES])
    return any(_names_one(line, others if line.speaker == now.speaker else {now.speaker}) for line in (now, *since))


def _names_one(line: Line, players: set[str]) -> bool:
    """By a part of their name too, as Brother Aldous is Aldous to his friends."""
    return bool(line.to & players or names_in(line.event.text, {part for one in players for part in one.split()}))
