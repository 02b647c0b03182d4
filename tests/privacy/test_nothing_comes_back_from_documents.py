"""As its sibling, where members' words also go into a followed channel, gaps and rulings."""

import json
from random import Random

import pytest

from bot.clock import DAY
from bot.events import Room
from bot.knowledge.helping.gaps import Gap
from bot.knowledge.kinds import Excerpt
from bot.knowledge.rulings.rulings import Ruling
from bot.scenes.activity import Stretch, Threads, Written
from tests.privacy.test_nothing_comes_back import PEOPLE, PLANTED, SEEDS, Evening, parrot, stored_words
from tests.world import ANA, ASIDE, BEN, GENERAL, OWNER

LINES = ("Mira, is the ferry to {} late?", "is there a ferry to {}?", "the ferry to {} is late", "my ferry {} sank")


class Archive:
    def __init__(self, venue):
        self.venue = venue

    async def look_up(self, server, room_id):
        return self.venue.room(room_id)

    async def may_read_back(self, room, account):
        return True

    async def threads(self, room, limit):
        return Threads([one for one in self.venue.rooms.values() if one.parent == room.id])

    async def latest(self, room, limit, *, only_pins=False):
        said = [Written(one, one.author == OWNER) for one in self.venue.events if one.room == room]
        return Stretch(said, opener=next((one for one in said if one.event.id == room.id), None))


@pytest.fixture
async def world(world):
    world.venue.archive = Archive(world.venue)
    await world.restart()
    return world


async def follow(world, room):
    assert "Following" in await world.command(f"knowledge add channel={room.id}", where=room)


class Helpful(Evening):
    """#general is followed, and #aside is a help channel."""

    async def talk(self):
        word, room, author = next(self.words), self.random.choice((GENERAL, ASIDE)), self.random.choice(PEOPLE)
        self.said[word] = await self.world.send(self.random.choice(LINES).format(word), by=author, where=room)
        if author.id in self.world.hearth.privacy.access.opted_out:
            self.gone[word] = 0

    async def read_the_channel(self):
        await self.catch_up()  # or the jump would time out what is under way
        self.world.clock.advance(5)

    async def answer_a_gap(self):
        for gap in await self.world.hearth.records.of(Gap, limit=1):
            await self.world.command(f'knowledge answer {gap.id} "Every ferry runs."', where=ASIDE, wait=False)

    async def keep_a_message(self):
        if word := self._standing():
            event = self.said[word]
            await self.world.command(f"ruling message {event.id}", where=event.room, wait=False)

    async def correct(self):
        for post in [one for one in self.world.venue.events if one.id in self.world.venue.posts][-1:]:
            await self.world.command(f'correct {post.id} "No ferry is late."', where=post.room, wait=False)

    async def ask_commands(self):
        await super().ask_commands()
        for line in ("knowledge gaps", "knowledge search ferry", "ruling list", "remembered search ferry"):
            assert not self.gone.keys() & PLANTED.findall(await self.world.command(line, wait=False)), line


WEIGHTS = {
    Helpful.talk: 20,
    Helpful.read_the_channel: 4,
    Helpful.answer_a_gap: 3,
    Helpful.keep_a_message: 2,
    Helpful.correct: 2,
    Helpful.slow_down: 2,
    Helpful.catch_up: 12,
    Helpful.delete: 4,
    Helpful.edit: 4,
    Helpful.erase: 1,
    Helpful.opt_in: 2,
    Helpful.restart: 1,
}


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_word_that_was_taken_back_is_in_no_later_prompt_answer_or_table(world, seed, caplog):
    await follow(world, GENERAL)
    await world.command("channel mode help", where=ASIDE)
    evening = Helpful(world, Random(seed))
    parrot(world.model, model := Random(seed))
    verdicts = [{"author_is": "asking", "passages": one} for one in ("answer", "do_not_answer")]
    world.model.script["author_is"] = lambda _: model.choice(verdicts)
    await evening.play(WEIGHTS)

    for finish in (evening.pause, evening.restart):
        await finish()
        await world.wait(5)
        for room in (GENERAL, ASIDE):
            await world.say("Mira, is the ferry late?", by=OWNER, where=room)
        await evening.ask_commands()
        assert not evening.gone.keys() & await stored_words(world)
    await world.wait(DAY)

    evening.check_prompts()
    assert await world.hearth.records.of(Excerpt) and "Traceback" not in caplog.text


async def test_an_answer_that_repeats_the_question_above_a_ruling_goes_with_that_question(world):
    await world.command("channel mode help", where=ASIDE)
    asked = await world.send("is there a ferry to zq1x?", where=ASIDE)
    await world.hearth.idle()
    await Helpful(world, Random(0)).answer_a_gap()
    world.model.script["reply"] = lambda call: f"Yes, to {PLANTED.findall(call.prompt)[0]}."
    (post,) = await world.say("Mira, is there a ferry?", by=BEN)
    assert "zq1x" in post.text

    await world.delete(asked)

    assert not await stored_words(world) and await world.hearth.records.of(Ruling)


async def test_a_gap_of_several_messages_loses_the_words_that_an_edit_takes_out(world):
    await world.command("channel mode help")
    first = await world.send("I am stuck in zq1x")
    await world.say("is there a ferry?")
    assert await stored_words(world) == {"zq1x"}

    await world.edit(first, "I am stuck")

    assert not await stored_words(world)


async def test_an_export_holds_ones_own_messages_in_a_followed_channel_and_not_the_replies(world):
    await world.say("Replied to.", by=BEN, reply_to=await world.send("I keep bees."))
    await follow(world, GENERAL)
    await world.command("privacy export", by=ANA)
    assert [one["text"] for one in json.loads(world.answer.files[0].data)["records"]] == ["I keep bees."]


async def test_deleting_a_thread_that_is_followed_by_itself_takes_nothing_from_its_neighbours(world):
    threads = [Room(id=key, server=GENERAL.server, name="thread", parent=GENERAL.id) for key in ("71", "72")]
    for thread in threads:
        await world.say(f"Said in {thread.id}.", where=thread)
    for room in (GENERAL, threads[0]):
        await follow(world, room)

    await world.hearth.privacy.room_deleted(GENERAL.server, threads[0].id)
    await world.hearth.idle()

    assert [one.text for one in await world.hearth.records.of(Excerpt)] == ["Said in 72."]
