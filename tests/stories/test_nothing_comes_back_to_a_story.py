"""After any sequence of play and taking back, a planted word is in no part of a story."""

import os
from random import Random
from typing import get_args

import pytest

from bot.stories.world.kinds import Topic
from tests.privacy.test_nothing_comes_back import PEOPLE, PLANTED, WEIGHTS, Evening, parrot, stored_words
from tests.world import GENERAL, OWNER

SEEDS = range(*map(int, os.environ.get("ERASURE_SEEDS", "0 3").split()))
STEPS = 60
AFTER_WORK = ("what_happened", "story_so_far", "facts", "thought")


class Story(Evening):
    def __init__(self, world, random):
        super().__init__(world, random)
        self.typed = {}  # by planted word: who gave it to a command, and which

    async def whisper(self):
        await self._type('whisper Mira "I buried the {}"')

    async def write_a_sheet(self):
        await self._type('character set {name} "She carries a {}"')

    async def write_a_note(self):
        await self._type('scene note "The villain is {}"', as_game_master=True)

    async def correct(self):
        await self._type('scene correct place "Under the {}"', as_game_master=True)

    async def take_whispers_back(self):
        await self._command("whispers forget_all=yes", by := self.random.choice(PEOPLE))
        self._took_back([word for word, how in self.typed.items() if how == (by, "whisper")])

    async def erase(self):
        by = self.random.choice(PEOPLE)
        await self._command(f"privacy {self.random.choice(['erase', 'opt-out'])} sure=yes", by)
        self._took_back([word for word, event in self.said.items() if event.author == by])
        self._took_back([word for word, (author, _) in self.typed.items() if author == by])

    async def reroll(self):
        venue = self.world.venue
        if posts := [one.id for one in venue.events if one.room == GENERAL and one.author.persona]:
            await self._command(f"reroll {(post := self.random.choice(posts[-3:]))}")
            if self.random.random() < 0.5:
                await self.catch_up()
                await self._command(f"version {post} previous")

    async def come_or_go(self):
        await self._command(f"scene {self.random.choice(['away', 'present'])} Mira")

    async def wipe_and_undo(self):
        await self._command("scene new")
        for step in self.random.choices([self.talk, self.delete, self.edit, self.erase], k=2):
            await step()
        await self._command("scene undo")

    async def slow_down(self):
        if (kind := self.random.choice(AFTER_WORK)) not in self.holds:
            self.holds[kind] = self.world.model.hold(kind)

    async def look_back(self):
        await self.catch_up()
        for line in ("scene world", "scene recap", "scene export", "scene status", "character show", "whispers"):
            text = await self._command(line, self.random.choice((*PEOPLE, OWNER)))
            files = "".join(file.data.decode() for file in self.world.answer.files)
            assert not self.gone.keys() & PLANTED.findall(text + files), line

    async def _type(self, line, *, as_game_master=False):
        word, by = next(self.words), self.random.choice(PEOPLE)
        if as_game_master:
            await self._command(f"scene master {by.id}")
        await self._command(line.format(word, name=f"{by.name}wyn"), by)
        self.typed[word] = by, line.split()[0]

    async def _command(self, line, by=OWNER):
        return await self.world.command(line, by=by, wait=False)


PLAY = {getattr(Story, step.__name__): weight for step, weight in WEIGHTS.items()} | {
    Story.whisper: 3,
    Story.write_a_sheet: 2,
    Story.write_a_note: 1,
    Story.correct: 1,
    Story.take_whispers_back: 1,
    Story.reroll: 5,
    Story.come_or_go: 2,
    Story.wipe_and_undo: 1,
    Story.look_back: 2,
}


def parrot_a_story(model, random):
    def some(call):
        words = sorted(set(PLANTED.findall(call.prompt)))
        return " ".join(random.sample(words, min(len(words), 6))) or "nothing"

    def chapter(call):
        change = {"topic": random.choice(get_args(Topic)), "name": some(call), "state": some(call)}
        return {"what_happened": some(call), "changes": [change]}

    def reply(call):
        """With a sentence that repeats nobody, and so stays in the log when the other goes."""
        said = usual(call)
        return f"Rain falls. {said}" if isinstance(said, str) else said

    parrot(model, random)
    usual, model.script["reply"] = model.script["reply"], reply
    model.script |= {kind: lambda call, kind=kind: {kind: some(call)} for kind in ("story_so_far", "recap")}
    model.script["what_happened"] = chapter


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_word_that_was_taken_back_is_in_no_later_prompt_export_or_table(world, seed, monkeypatch, caplog):
    monkeypatch.setattr("bot.stories.world.planning.BATCH", 3)
    monkeypatch.setattr("bot.stories.world.planning.FAN", 2)
    await world.restart(prompt_tokens=1000 if seed % 2 else 6000)
    story = Story(world, Random(seed))
    parrot_a_story(world.model, Random(seed))
    await world.command("scene narrator Rook")
    await story.play(PLAY, STEPS)

    for finish in (story.catch_up, story.restart):
        await finish()
        await world.say("Mira and Rook, where do they all live?", by=OWNER)
        await story.look_back()
        assert not story.gone.keys() & await stored_words(world)

    story.check_prompts()
    chapters = [call.prompt for call in world.model.calls if call.kind == "what_happened"]
    assert any(map(PLANTED.search, chapters)), "no chapter was made"
    assert "Traceback" not in caplog.text
