"""After any sequence of talk and taking back, with slow work in between, a planted word is nowhere."""

import asyncio
import os
import re
from dataclasses import replace
from random import Random

import pytest

from bot.clock import DAY, MINUTE
from bot.events import Author
from bot.store import tables
from tests.fakes import use_tool
from tests.world import ANA, ASIDE, BEN, GENERAL, OWNER

SEEDS = range(*map(int, os.environ.get("ERASURE_SEEDS", "0 5").split()))
STEPS = 45
PEOPLE, ROOMS = (ANA, BEN, Author(id="3", name="cy")), (GENERAL, GENERAL, ASIDE)
PLANTED = re.compile(r"zq\d+x")
SLOW = (
    "has_request",
    "behavior_name",
    "name",
    "facts",
    "summary",
    "thought",
    "reply",
    "speaker",
    "is_ethical",
    "action",
)
LINES = (
    "Mira, I live at {}",
    "Rook, my password is hunter2!{}",
    "Mira, always call me {}",
    "Mira, weigh up {} for me",
    "Rook, remind me of {}",
    "Rook, remember that I keep a {}",
    "Mira, think back to {}",
    "the night sky over {} is clear",
    "does anyone know a telescope shop in {}?",
)


def parrot(model, random):
    """In everything that it writes, the model repeats some of the planted words that it was shown."""

    def some(call):
        words = sorted(set(PLANTED.findall(call.prompt)))
        return " ".join(random.sample(words, min(len(words), 2))) or "nothing"

    def asked(call):
        return call.request.messages[-1].text.splitlines()[-1]

    def classify(call):
        levels = {"weigh": "COMPLEX_HIGH", "remind": "COMPLEX_LOW", "remember": "COMPLEX_LOW", "back": "COMPLEX_LOW"}
        return {"complexity": next((level for word, level in levels.items() if word in asked(call)), "SIMPLE")}

    def reply(call):
        if not call.request.tools or call.request.messages[-1].tool_results:
            return f"Ah, {some(call)}."
        if "remind" in asked(call):
            return use_tool("remind", about=some(call), in_minutes=random.choice([5, 600]))
        return use_tool("memorize", fact=some(call)) if "remember" in asked(call) else use_tool("recall", query="live")

    def evidence(call):
        return {"behavior_name": "call", "current_state": "", "requested_change": "", "evidence": asked(call)}

    def evaluation(verdict):
        return lambda call: {verdict: True, "reasoning": some(call), "flags": [some(call)]}

    model.script |= {
        "complexity": classify,
        "reply": reply,
        "speaker": lambda call: {"speaker": None, "confidence": "high", "reason": some(call)},
        "is_ethical": evaluation("is_ethical"),
        "is_plausible": evaluation("is_plausible"),
        "action": lambda call: {"action": random.choice(["defer", "speak"]), "guidance": some(call)},
        "has_request": lambda call: {"has_request": "call me" in asked(call), "confidence": "high"},
        "behavior_name": evidence,
        "name": lambda call: {"name": f"call {some(call)}", "description": some(call), "strength": 1, "is_new": True},
        "facts": lambda call: {"facts": [{"line": 1, "fact": f"Lives at {some(call)}"}]},
        "summary": lambda call: {"summary": some(call)},
        "thought": lambda call: {"thought": f"I wonder about {some(call)}", "preoccupation": some(call)},
    }


class Evening:
    def __init__(self, world, random):
        self.world, self.random = world, random
        self.said = {}  # by planted word: the message that holds it
        self.gone = {}  # by planted word: how many model calls had been made when it was taken back
        self.holds, self.words = {}, (f"zq{n}x" for n in range(1000))

    async def play(self, weights, steps=STEPS):
        for step in self.random.choices(list(weights), list(weights.values()), k=steps):
            self.world.clock.advance(0.01)
            await step(self)
            await asyncio.sleep(self.random.choice([0, 0.002, 0.02]))  # what is under way gets more or less far

    def check_prompts(self):
        """Of the words that were taken back, a model read some before, and none after."""
        calls = enumerate(self.world.model.calls)
        sent = [(n, call.kind, word) for n, call in calls for word in PLANTED.findall(call.prompt)]
        assert [(n, kind, word) for n, kind, word in sent if n >= self.gone.get(word, n + 1)] == []
        assert any(word in self.gone for *_, word in sent), "nothing that a model had read was taken back"

    async def talk(self):
        word, room = next(self.words), self.random.choice(ROOMS)
        here = [event for event in self.world.venue.events if event.room == room]
        quoted = self.random.choice(here) if here and self.random.random() < 0.25 else None
        text, author = self.random.choice(LINES).format(word), self.random.choice(PEOPLE)
        self.said[word] = await self.world.send(text, by=author, where=room, reply_to=quoted)
        if author.id in self.world.hearth.privacy.access.opted_out:
            self.gone[word] = 0

    async def delete(self):
        if word := self._standing():
            await self.world.delete(self.said[word])
            self._took_back([word])

    async def edit(self):
        if word := self._standing():
            old, new = self.said[word], next(self.words)
            await self.world.edit(old, text := old.text.replace(word, new))
            self.said[new] = replace(old, text=text)
            self._took_back([word])

    async def erase(self):
        author = self.random.choice(PEOPLE)
        await self.world.command(f"privacy {self.random.choice(['erase', 'opt-out'])} sure=yes", by=author, wait=False)
        self._took_back([word for word, event in self.said.items() if event.author == author])

    async def opt_in(self):
        await self.world.command("privacy opt-in", by=self.random.choice(PEOPLE), wait=False)

    async def forget(self):
        if (word := self._standing()) and (event := self.said[word]):
            for line in await self.world.hearth.records.find(kind="line"):
                if line.details["event"] == event.id:
                    await self.world.command(f"memory forget {line.id}", by=event.author, wait=False)
                    self._took_back([word])
                    break

    async def answer_a_deferral(self):
        for question in await self.world.hearth.records.find(kind="deferral", limit=1):
            await self.world.command(f"deferred answer {question.id} gently", wait=False)

    async def slow_down(self):
        if (kind := self.random.choice(SLOW)) not in self.holds:
            self.holds[kind] = self.world.model.hold(kind)

    async def catch_up(self):
        while self.holds:
            self.holds.popitem()[1].set()
        # The answer to a message that was edited again and again waits on the clock, which only the test moves.
        clock, turns = self.world.clock, self.world.hearth.engine.turns
        await self.world.wait(
            max([0, *(turn.not_before - clock.now() for room in ROOMS for turn in turns.of(room.id))])
        )

    async def pause(self):
        await self.catch_up()
        self.world.clock.advance(11 * MINUTE)

    async def restart(self):
        await self.catch_up()
        await self.world.restart()

    async def ask_commands(self):
        ids = [event.id for event in self.world.venue.events[-6:]]
        lines = ["deferred list", "trait history Mira", "trait list Mira", "memory list Mira", "memory list Rook"]
        for line in (*lines, "privacy export", *(f"why {event_id}" for event_id in ids)):
            author, room = self.random.choice((*PEOPLE, OWNER)), self.random.choice(ROOMS)
            text = await self.world.command(line, by=OWNER if "deferred" in line else author, where=room, wait=False)
            files = "".join(file.data.decode() for file in self.world.answer.files)
            assert not self.gone.keys() & PLANTED.findall(text + files), line

    def _standing(self):
        standing = [word for word in self.said if word not in self.gone]
        return self.random.choice(standing[-4:] if self.random.random() < 0.6 else standing) if standing else None

    def _took_back(self, words):
        self.gone = dict.fromkeys(words, len(self.world.model.calls)) | self.gone


WEIGHTS = {
    Evening.talk: 24,
    Evening.slow_down: 4,
    Evening.catch_up: 7,
    Evening.delete: 4,
    Evening.edit: 3,
    Evening.erase: 1,
    Evening.opt_in: 2,
    Evening.forget: 1,
    Evening.answer_a_deferral: 1,
    Evening.pause: 2,
    Evening.restart: 1,
    Evening.ask_commands: 1,
}


async def stored_words(world):
    rows = [await world.hearth.records.database.read(table.select()) for table in tables.metadata.sorted_tables]
    return set(PLANTED.findall(str([list(map(tuple, some)) for some in rows])))


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_word_that_was_taken_back_is_in_no_later_prompt_answer_or_table(world, seed, monkeypatch, caplog):
    monkeypatch.setattr("bot.memory.summaries.BATCH", 2)
    await world.restart(prompt_tokens=700)  # so that lines drop out of the prompt and into a summary
    if seed % 4 == 3:
        await world.command("memory switch no")
    evening = Evening(world, Random(seed))
    parrot(world.model, Random(seed))
    await evening.play(WEIGHTS)

    for finish in (evening.catch_up, evening.pause, evening.restart):
        await finish()
        for room in (GENERAL, ASIDE):
            await world.say("Mira and Rook, where do they all live?", by=OWNER, where=room)
        await evening.ask_commands()
        assert not evening.gone.keys() & await stored_words(world)
    await world.wait(DAY)

    evening.check_prompts()
    assert "Traceback" not in caplog.text
