"""When Discord or the disk lets the bot down, nothing is answered twice, and it carries on."""

import asyncio
import re
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, closing, contextmanager

import psutil
import pytest

from bot.wording import say
from tests.e2e.call import Call
from tests.e2e.discord_server import ApiError
from tests.e2e.model_server import SHORT_REPLY
from tests.e2e.stage import Stage

pytestmark = pytest.mark.slow

PATIENCE = 60


@pytest.fixture(autouse=True)
def _no_embedder(stage: Stage) -> None:
    stage.env["EMBEDDING_MODEL"] = "none"


async def is_answered_once(stage: Stage, room: str) -> bool:
    earlier = len(stage.said_in(room))
    await stage.discord.say(room, stage.ana, "Mira, are you there?")
    await stage.until(lambda: stage.said_in(room)[earlier:], "an answer", PATIENCE)
    await stage.settle()
    return [SHORT_REPLY in text for text in stage.said_in(room)[earlier:]] == [True]


async def answer_to(stage: Stage, command: str) -> str:
    """Unlike `stage.slash`, this does not wait for a turn under way."""
    answers = await stage.discord.slash(stage.general, stage.owner, command)
    await stage.until(lambda: answers, f"an answer to /{command}", PATIENCE)
    return answers[0].text


@asynccontextmanager
async def in_mid_turn(stage: Stage, room: str) -> AsyncIterator[None]:
    """The model finishes its answer only after the block."""
    released, earlier = asyncio.Event(), len(stage.model.prose_calls)

    async def hold(_call: Call) -> None:
        await released.wait()

    stage.model.intercept = hold
    await stage.discord.say(room, stage.ana, "Mira, what news?")
    await stage.until(lambda: stage.model.prose_calls[earlier:], "the turn to begin", PATIENCE)
    yield
    released.set()


def refuse_posts(stage: Stage, *errors: ApiError) -> list[ApiError]:
    """Meet the next posts of an answer with these errors. The list returned holds those not used yet."""
    left = list(errors)
    stage.discord.fault = lambda body: left.pop(0) if left and SHORT_REPLY[:16] in str(body) else None
    return left


async def test_a_dropped_gateway_is_resumed_and_what_was_said_meanwhile_is_answered(stage: Stage) -> None:
    aside, gateway = stage.discord.add_channel(stage.guild, "aside"), stage.discord.gateway
    await stage.start()
    async with in_mid_turn(stage, stage.general):
        await gateway.drop_connections()
        await stage.discord.say(aside, stage.ben, "hi Rook")
    await stage.until(lambda: stage.said_in(stage.general) and stage.said_in(aside), "both answers", PATIENCE)
    await stage.settle()
    assert (gateway.resumes, stage.said_in(stage.general), stage.said_in(aside)) == (1, [SHORT_REPLY], [SHORT_REPLY])


async def test_a_message_delivered_twice_is_answered_once(stage: Stage) -> None:
    await stage.start()
    message = await stage.discord.say(stage.general, stage.ben, "hi Rook")
    await stage.until(lambda: "turn.answered" in stage.log, "the answer", PATIENCE)
    await stage.discord.gateway.dispatch("MESSAGE_CREATE", message)
    assert await is_answered_once(stage, stage.general) and len(stage.said_in(stage.general)) == 2


async def test_rate_limits_and_server_errors_only_delay_an_answer(stage: Stage) -> None:
    unhooked = stage.discord.add_channel(stage.discord.add_guild("Barn", webhooks=False), "general")
    await stage.start()
    for room in (stage.general, unhooked):
        left = refuse_posts(stage, ApiError(502, 0, "Bad Gateway"), ApiError(429, 0, "Slow down", retry_after=0.2))
        assert await is_answered_once(stage, room) and not left


async def test_a_post_that_fails_for_good_gets_one_notice_and_the_room_goes_on(stage: Stage) -> None:
    unhooked = stage.discord.add_channel(stage.discord.add_guild("Barn", webhooks=False), "general")
    await stage.start()
    left = refuse_posts(stage, *[ApiError(503, 0, "Service Unavailable")] * 100)
    await stage.discord.say(unhooked, stage.ana, "Mira, what news?")
    await stage.until(lambda: stage.said_in(unhooked), "a notice", PATIENCE)
    await stage.settle()
    assert stage.said_in(unhooked) == [say("notices.unposted")]
    left.clear()
    assert await is_answered_once(stage, unhooked)


async def test_a_permission_lost_in_mid_turn_silences_the_room_until_it_is_back(stage: Stage) -> None:
    await stage.start()
    async with in_mid_turn(stage, stage.general):
        await stage.discord.set_silenced(stage.general, True)
        await answer_to(stage, "help")  # events come in order, so now the bot knows
    await stage.until(lambda: "turn.failed" in stage.log, "the turn to end", PATIENCE)
    await stage.discord.set_silenced(stage.general, False)
    await answer_to(stage, "help")
    assert not stage.said_in(stage.general)
    assert await is_answered_once(stage, stage.general) and "Traceback" not in stage.log


async def test_a_channel_deleted_in_mid_turn_harms_no_other(stage: Stage) -> None:
    doomed = stage.discord.add_channel(stage.guild, "doomed")
    await stage.start()
    async with in_mid_turn(stage, doomed):
        await stage.discord.delete_channel(doomed)
        await answer_to(stage, "help")
    assert await is_answered_once(stage, stage.general) and "Traceback" not in stage.log
    assert not stage.said_in(doomed)


@contextmanager
def locked(stage: Stage) -> Iterator[None]:
    with closing(sqlite3.connect(stage.database, timeout=PATIENCE)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full(stage: Stage) -> Iterator[None]:
    """No file can be written, the log included."""
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("this system cannot limit another process")
    assert stage.process
    process = psutil.Process(stage.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    yield
    process.rlimit(psutil.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("trouble", [locked, full])
async def test_personas_answer_while_nothing_can_be_stored_and_a_command_owns_up(
    stage: Stage, trouble: Callable[[Stage], AbstractContextManager[None]]
) -> None:
    await stage.start()
    assert await is_answered_once(stage, stage.general)
    with trouble(stage):
        assert re.search("not saved", await answer_to(stage, "mute"))
        assert await is_answered_once(stage, stage.general)
    assert "muted here" in await answer_to(stage, "mute")
