"""After any sequence of play, a planted word reaches only those who witnessed a post that held it, or were told it."""

import asyncio
import os
from collections import Counter, defaultdict
from contextvars import ContextVar
from random import Random
from typing import get_args

import pytest

from bot.api import Posted
from bot.clock import MINUTE
from bot.events import Event, Room
from bot.llm.budget import Budget
from bot.stories.knowing.presence import Presence
from bot.stories.knowing.whispering import KIND
from bot.stories.knowing.whispers import Whispers
from bot.stories.world.kinds import Topic
from tests.fakes import use_tool
from tests.privacy.test_nothing_comes_back import PLANTED, parrot
from tests.world import ANA, ASIDE, BEN, GENERAL, OWNER

SEEDS = range(*map(int, os.environ.get("WITNESS_SEEDS", "0 3").split()))  # "0 40" plays forty evenings
STEPS = 60
CAST, PLAYERS = ("mira", "rook", "teller"), (ANA, BEN)
AFTER_WORK = ("facts", "summary", "thought", "what_happened", "story_so_far")
LINES = (
    "{who}, I live at {word}",
    "Mira and Rook, look at the {word}",
    "{who}, weigh up {word} for me",
    "{who}, remind me of {word}",
    "{who}, remember that I keep a {word}",
    "{who}, think back to {word}",
    "{who}, read back to {word}",
    "*hides the {word}*",
)
TAG = ContextVar("tag")


class Table:
    """It keeps its own account of who has seen what, from the venue's posts and the commands that it gave."""

    def __init__(self, world, seed, monkeypatch):
        self.world, self.random, self.room = world, Random(seed), GENERAL
        self.is_going, self.away = True, set()  # personas' ids, and accounts
        self.seen, self.told = defaultdict(set), defaultdict(set)  # by those, the words
        self.counted, self.leaks, self.checked = set(), [], Counter()
        self.holds, self.words = {}, (f"zq{n}x" for n in range(1000))
        self._script(Random(seed))
        world.hearth.notifier.subscribe(Posted, self._count_answer)
        in_flight, complete = Budget.in_flight, world.model.complete

        def note_tag(budget, tag, *more):
            TAG.set(tag)
            return in_flight(budget, tag, *more)

        async def check(model, request, on_text):
            self._check_prompt(TAG.get(), "\n".join(request.texts()))
            return await complete(model, request, on_text)

        monkeypatch.setattr(Budget, "in_flight", note_tag)
        monkeypatch.setattr(world.model, "complete", check)

    async def play(self, opening):
        await self._command(opening)
        for step in self.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            self.world.clock.advance(self.random.choice([0, 0.01, 0.1]))
            await step(self)
            if self.leaks:
                return
            await asyncio.sleep(self.random.choice([0, 0.002, 0.02]))  # what is under way gets more or less far
        for finish in (self.look_back, self.end, self.restart):
            await self.catch_up()
            await finish()
            for room in (self.room, ASIDE):
                await self.world.say("Mira and Rook, think back to where they all live", by=OWNER, where=room)

    async def talk(self):
        room = self.random.choice([self.room] * 5 + [ASIDE])
        here = [event for event in self.world.venue.events if event.room == room]
        quoted = self.random.choice(here) if here and self.random.random() < 0.4 else None
        text = self.random.choice(LINES).format(who=self.random.choice(CAST).title(), word=next(self.words))
        await self.world.send(text, by=self.random.choice(PLAYERS), where=room, reply_to=quoted)
        if self.random.random() < 0.7:
            await self._turns_end()

    async def whisper(self):
        persona, word = self.random.choice(CAST), next(self.words)
        self.told[persona].add(word)
        await self._command(f'whisper {persona} "I buried the {word}"', by=self.random.choice(PLAYERS))

    async def come_or_go(self):
        who = self.random.choice(["mira", "rook", "mira", "rook", *PLAYERS])
        key = getattr(who, "id", who)
        if self.is_going:
            await self._turns_end()
            verb = "present" if key in self.away else "away"
            await (self._command(f"scene {verb} {who}") if key == who else self._command(f"scene {verb}", by=who))
            self.away ^= {key}

    async def reroll(self):
        if posts := [
            one for one in self.world.venue.events if one.room == self.room and one.id in self.world.venue.posts
        ]:
            self._count_posts()
            await self._command(f"reroll {self.random.choice(posts).id}")

    async def cue(self):
        if here := [one for one in CAST if one not in self.away]:
            await self._command(f"speak {self.random.choice(here)}")

    async def slow_down(self):
        if (kind := self.random.choice(AFTER_WORK)) not in self.holds:
            self.holds[kind] = self.world.model.hold(kind)

    async def catch_up(self):
        while self.holds:
            self.holds.popitem()[1].set()
        await self.world.wait(0)

    async def pause(self):
        await self.catch_up()
        await self.world.wait(11 * MINUTE)

    async def restart(self):
        """With a line that the bot never hears."""
        await self.catch_up()
        await self.world.stop()
        venue, text = self.world.venue, f"*drops a {next(self.words)}*"
        venue.events.append(Event(id=venue.new_id(), room=self.room, author=ANA, at=self.world.clock.now(), text=text))
        await self.world.restart()
        self.world.hearth.notifier.subscribe(Posted, self._count_answer)

    async def move(self):
        await self._turns_end()
        room = Room(id=str(500 + len(self.world.venue.rooms)), server=GENERAL.server, name="onward")
        self.world.venue.rooms[room.id] = room
        await self._command(f"scene move {room.id}")
        self.room = room

    async def wipe_and_undo(self):
        await self._turns_end()
        await self._command("scene new")
        await self._command("scene undo")

    async def end(self):
        await self._turns_end()
        await self._command("scene end")
        self.is_going = False

    async def look_back(self):
        await self.catch_up()
        for player in PLAYERS:
            for line in ("scene recap", "scene world", "scene export"):
                text = await self._command(line, by=player)
                words = set(PLANTED.findall(text + "".join(file.data.decode() for file in self.world.answer.files)))
                self.leaks += [(line, player.name, word) for word in words - self.seen[player.id]]
                self.checked[line] += len(words)

    def _script(self, random):
        parrot(model := self.world.model, random)
        usual = model.script["reply"]

        def reply(call):
            last = call.request.messages[-1]
            if call.request.tools and not last.tool_results and "read back" in last.text.splitlines()[-1]:
                return use_tool("read_earlier")
            return usual(call)

        def some(call):
            words = sorted(set(PLANTED.findall(call.prompt)))
            return " ".join(random.sample(words, min(len(words), 6))) or "nothing"

        def chapter(call):
            change = {"topic": random.choice(get_args(Topic)), "name": random.choice("abc"), "state": some(call)}
            return {"what_happened": some(call), "changes": [change]}

        model.script |= {"reply": reply, "what_happened": chapter}
        model.script |= {kind: lambda call, kind=kind: {kind: some(call)} for kind in ("story_so_far", "recap")}
        model.script["has_request"] = {"has_request": False, "confidence": "high"}

    async def _command(self, line, by=OWNER):
        self._count_posts()
        text = await self.world.command(line, by=by, where=self.room, wait=False)
        self._count_posts()
        return text

    async def _turns_end(self):
        await self.world.until(lambda: not self.world.hearth.engine.turns.busy_rooms)

    def _count_posts(self):
        for event in self.world.venue.events:
            if (event.id, event.text) not in self.counted:
                self.counted.add((event.id, event.text))
                away = self.away if self.is_going and event.room == self.room else set()
                author = event.author.name.lower() if event.author.is_bot else event.author.id
                for who in {*CAST, *(one.id for one in PLAYERS), None} - (away - {author}):
                    self.seen[who].update(PLANTED.findall(event.text))

    def _count_answer(self, posted):
        """Whoever is answered has seen the answer, even if they are away."""
        self.seen[posted.event.author.id].update(word for post in posted.posts for word in PLANTED.findall(post.text))

    def _check_prompt(self, tag, prompt):
        self._count_posts()
        known = self.seen[tag.persona or None]  # None is whoever judges a room from outside
        if tag.purpose == "reply":
            known = known | self.told[tag.persona]
        elif tag.purpose == "classifier" and KIND in prompt:
            prompt = prompt[: prompt.index(KIND)]
        words = set(PLANTED.findall(prompt))
        self.leaks += [(tag.purpose, tag.persona, word) for word in words - known]
        self.checked[tag.purpose] += len(words)


WEIGHTS = {
    Table.talk: 26,
    Table.come_or_go: 9,
    Table.whisper: 4,
    Table.reroll: 2,
    Table.cue: 2,
    Table.slow_down: 2,
    Table.catch_up: 3,
    Table.pause: 2,
    Table.restart: 1.5,
    Table.look_back: 1,
    Table.wipe_and_undo: 0.5,
    Table.move: 0.5,
}


async def played(world, seed, monkeypatch):
    monkeypatch.setattr("bot.memory.summaries.BATCH", 2)
    (world.settings.personas_dir / "teller.yaml").write_text("name: Teller\ndescription: The narrator.\n")
    await world.restart(prompt_tokens=1000 if seed % 2 else 6000)  # at 1000, lines drop out and into a summary
    await (table := Table(world, seed, monkeypatch)).play("scene begin" if seed % 3 == 2 else "scene narrator Teller")
    return table


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_word_reaches_only_its_witnesses(world, seed, monkeypatch, caplog):
    table = await played(world, seed, monkeypatch)
    assert table.leaks == []
    assert table.checked["reply"] and table.checked["scene export"]
    assert "Traceback" not in caplog.text


async def test_words_leak_once_nothing_is_veiled(world, monkeypatch):
    monkeypatch.setattr(Presence, "missed", lambda self, event, persona: False)
    assert (await played(world, 0, monkeypatch)).leaks


async def test_words_leak_once_whispers_go_to_anybody(world, monkeypatch):
    brief = Whispers.brief

    async def careless(self, turn, persona, tokens):
        return "".join([await brief(self, turn, one, tokens) for one in world.hearth.casts.at(turn.room)])

    monkeypatch.setattr(Whispers, "brief", careless)
    assert (await played(world, 0, monkeypatch)).leaks
