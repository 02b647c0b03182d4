"""What happened while the bot was away."""

import re

import pytest

from bot.clock import HOUR
from bot.errors import OutdatedError
from bot.venue import Face, Post
from tests.fakes import use_tool


async def leave(inn):
    await inn.hearth.idle()
    for cog in ("Listener", "Departures"):
        await inn.bot.remove_cog(cog)


async def come_back(inn):
    await inn.restart()
    await inn.bot.get_cog("Listener").on_ready()
    await inn.hearth.idle()
    await inn.settle()


def answerers(channel):
    return [message.author.name for message in channel.history() if message.author.bot]


async def stored(inn):
    return " ".join(record.text for record in await inn.hearth.records.find())


async def test_missed_questions_are_answered_once_in_channels_threads_and_dms(inn, monkeypatch):
    monkeypatch.setattr("cogs.venue.can_wear", lambda face: False)  # the simulator's webhooks miss a thread
    thread = await inn.thread()
    await inn.ana.send_dm("hello Rook")
    await inn.ana.send(inn.general, "Mira, good evening")
    await leave(inn)
    for text in ("Rook, are you there?", "I need a room"):
        await inn.ben.send(inn.general, text)
    await inn.ana.send(thread, "Mira, and in here?")
    await inn.ben.send(thread, "// Rook, never mind this")
    await inn.ana.send_dm("still awake?")
    for _ in range(2):
        await come_back(inn)
    channels = (inn.general, thread, inn.ana.user.dm_channel)
    labels = [re.findall(r"\*\*(\w+):", " ".join(one.content for one in channel.history())) for channel in channels]
    assert labels == [["Mira", "Rook"], ["Mira"], ["Rook", "Rook"]]


async def test_an_old_question_and_one_whose_answer_was_deleted_are_left(inn):
    await inn.ana.send(inn.general, "Mira, good evening")
    await inn.venue.delete(inn.room(), str(inn.general.last_message.id))
    await inn.settle()
    await come_back(inn)
    await leave(inn)
    await inn.ben.send(inn.general, "Rook, are you there?")
    inn.clock.advance(HOUR)
    await come_back(inn)
    assert answerers(inn.general) == []


async def test_a_turn_that_was_cut_off_after_its_tool_leaves_one_reminder_and_one_answer(inn, monkeypatch):
    def reply(call):
        return "Set." if call.request.messages[-1].tool_results else use_tool("remind", about="tea", in_minutes=60)

    async def vanish(*_arguments):
        raise OutdatedError  # which ends a turn without a word

    inn.model.classify("COMPLEX_LOW")
    inn.model.script["reply"] = reply
    monkeypatch.setattr(inn.venue, "post", vanish)
    await inn.ana.send(inn.general, "Mira, about my tea")
    await inn.hearth.idle()
    assert len(await inn.hearth.records.find(kind="reminder")) == 1 and answerers(inn.general) == []
    await come_back(inn)
    assert len(await inn.hearth.records.find(kind="reminder")) == 1 and answerers(inn.general) == ["Mira"]


async def test_messages_and_channels_that_were_deleted_meanwhile_are_erased(inn):
    doomed = inn.guild.create_text_channel("doomed")
    await inn.settle()
    await inn.ana.send(doomed, "Mira, I keep an axolotl")
    await inn.ben.send(inn.general, "Rook, I keep bees")
    told = await inn.ana.send(inn.general, "Mira, I live on Quince Lane")
    await leave(inn)
    assert "axolotl" in await stored(inn) and "Quince" in await stored(inn)
    await inn.ana.delete(told)
    await inn.live(doomed).delete()
    await come_back(inn)
    words = await stored(inn)
    assert "bees" in words and "axolotl" not in words and "Quince" not in words


@pytest.mark.parametrize(("text", "is_kept"), [("Mira, I live by the river", True), ("// by the river", False)])
async def test_a_message_that_was_edited_meanwhile_is_corrected_once(inn, text, is_kept):
    await inn.ben.send(inn.general, "Rook, I keep bees")
    told = await inn.ana.send(inn.general, "Mira, I live on Quince Lane")
    await leave(inn)
    await inn.ana.edit(told, text)
    assert "Quince" in await stored(inn)
    await come_back(inn)
    words = await stored(inn)
    assert "bees" in words and "Quince" not in words and ("by the river" in words) == is_kept
    await come_back(inn)
    assert not inn.hearth.records.retracted.has_changed(str(told.id)) and await stored(inn) == words


async def test_a_room_is_checked_though_an_erasure_took_its_decisions(inn):
    await inn.ben.send(inn.general, "Rook, I keep bees")
    told = await inn.ana.send(inn.general, "Mira, I live on Quince Lane")
    await leave(inn)
    await inn.hearth.privacy.erase_person(str(inn.ben.id))
    assert "Quince" in await stored(inn) and not await inn.hearth.records.find(kind="decision")
    await inn.ana.delete(told)
    await come_back(inn)
    assert "Quince" not in await stored(inn)


async def test_a_history_that_may_not_be_read_shows_no_deletions(inn):
    channel = await inn.channel_where_the_bot_lacks("read_message_history")
    await inn.ana.send(channel, "Mira, I keep bees")
    await come_back(inn)
    assert "bees" in await stored(inn)


async def test_a_post_is_found_again_by_its_own_footnote(server):
    room, account = server.room(), str(server.ana.id)
    await server.venue.post(room, Post(text="Tea.", face=Face("Mira"), ping=account, footnote="reminder 112"))
    await server.ben.send(server.general, "reminder 12")
    found = [await server.venue.has_posted(room, account, one, 0) for one in ("reminder 112", "reminder 12", "")]
    assert found == [True, False, False]


@pytest.mark.parametrize(("is_its_shard", "expected"), [(True, ["Rook"]), (False, [])])
async def test_one_of_several_shards_catches_up_after_a_new_session(inn, monkeypatch, is_its_shard, expected):
    await leave(inn)
    await inn.ben.send(inn.general, "Rook, are you there?")
    await inn.restart()
    await inn.hearth.start()
    with monkeypatch.context() as sharded:
        sharded.setattr(inn.bot, "shard_count", 2)
        own = inn.bot.guilds[0].shard_id
        inn.bot.dispatch("shard_ready", own if is_its_shard else 1 - own)
        await inn.settle()
        await inn.hearth.idle()
    await inn.settle()
    assert answerers(inn.general) == expected
