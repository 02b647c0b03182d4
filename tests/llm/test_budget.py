import asyncio
from dataclasses import replace

import pytest
from sqlalchemy import select

from bot.clock import HOUR
from bot.llm import ModelError, OverBudgetError, Usage, estimate_tokens
from bot.store import tables
from bot.store.usage import masked
from tests.llm.fakes import TAG, ScriptedProvider, ask, says

PROMPT = estimate_tokens("You are Mira.") + estimate_tokens("Hello?")


def spent_limit(gateway, server="inn", member="ana"):
    try:
        gateway.budget.check(server, member)
    except OverBudgetError as error:
        return error.limit
    return None


@pytest.mark.parametrize(
    ("setting", "ana_elsewhere", "neighbour", "stranger"),
    [
        ("daily_tokens_per_member", "member", None, None),
        ("daily_tokens_per_server", None, "server", None),
        ("daily_tokens_total", "total", "total", "total"),
    ],
)
async def test_each_limit_stops_only_those_it_covers(scripted, setting, ana_elsewhere, neighbour, stranger):
    gateway = await scripted(provider := ScriptedProvider(says("Hi", 40, 10)), **{setting: 100})
    await gateway.write(ask(), TAG)
    await gateway.write(ask(), TAG)
    with pytest.raises(OverBudgetError):
        await gateway.write(ask(), TAG)
    assert len(provider.asked) == 2
    others = [("mill", "ana"), ("inn", "bo"), ("mill", "bo")]
    assert [spent_limit(gateway, *who) for who in others] == [ana_elsewhere, neighbour, stranger]


async def test_a_limit_of_zero_allows_nothing(scripted):
    assert spent_limit(await scripted(ScriptedProvider(), daily_tokens_per_server=0)) == "server"


async def test_spending_outlasts_a_restart_but_not_midnight(scripted, scheduler, clock):
    async def start():
        return await scripted(ScriptedProvider(says("Hi", 90, 10)), daily_tokens_per_server=100)

    await (await start()).write(ask(), TAG)
    await scheduler.idle()
    restarted = await start()
    clock.advance(12 * HOUR - 1)
    assert spent_limit(restarted) == "server"
    clock.advance(1)
    assert spent_limit(restarted) is None and spent_limit(await start()) is None


async def test_calls_add_up_in_the_table_and_the_tally(scripted, scheduler, database):
    gateway, tag = await scripted(ScriptedProvider(says("Hi", 40, 10))), replace(TAG, tally=Usage())
    await asyncio.gather(gateway.write(ask(), tag), gateway.write(ask(), tag))
    await scheduler.idle()
    assert tag.tally == Usage(80, 20)
    assert await database.read(select(tables.usage)) == [
        (20_000, "inn", "ana", "mira", "reply", "openai:first", 2, 80, 20, 0, 0)
    ]


async def test_a_call_waits_while_those_in_flight_hold_the_rest_of_a_limit(scripted):
    gateway = await scripted(provider := ScriptedProvider(says("Hi", 5, 5)), daily_tokens_per_server=500)
    provider.may_answer.clear()
    call = asyncio.create_task(gateway.write(ask(max_tokens=500), TAG))
    await provider.busy.wait()
    second = asyncio.create_task(gateway.write(ask(), TAG))
    for _ in range(20):
        await asyncio.sleep(0)
    assert len(provider.asked) == 1
    provider.may_answer.set()
    assert [said.text for said in await asyncio.gather(call, second)] == ["Hi", "Hi"]


@pytest.mark.parametrize(("limit", "after_a_kill"), [(500, "server"), (50_000, None)])
async def test_a_kill_during_the_call_that_may_use_up_a_limit_does_not_reopen_it(
    scripted, scheduler, limit, after_a_kill
):
    gateway = await scripted(provider := ScriptedProvider(says("Hi", 5, 5)), daily_tokens_per_server=limit)
    provider.may_answer.clear()
    call = asyncio.create_task(gateway.write(ask(max_tokens=500), TAG))
    await provider.busy.wait()
    await scheduler.idle()
    assert spent_limit(await scripted(ScriptedProvider(), daily_tokens_per_server=limit)) == after_a_kill

    await gateway.budget.load()  # as one of several processes does, which must not count its own call twice
    provider.may_answer.set()
    await call
    await scheduler.idle()
    assert spent_limit(gateway) is None
    restarted = [await scripted(ScriptedProvider(), daily_tokens_per_server=most) for most in (10, 11)]
    assert list(map(spent_limit, restarted)) == ["server", None]


async def test_a_cancelled_call_counts_its_prompt_and_what_had_come(scripted):
    gateway = await scripted(provider := ScriptedProvider(), daily_tokens_per_server=500)
    provider.may_answer.clear()
    provider.streams, tag = "Once upon a time", replace(TAG, tally=Usage())
    call = asyncio.create_task(gateway.write(ask(), tag))
    await provider.busy.wait()
    call.cancel()
    await asyncio.wait([call])
    assert call.cancelled() and tag.tally == Usage(PROMPT, estimate_tokens("Once upon a time"))
    assert spent_limit(gateway) is None


@pytest.mark.parametrize(
    ("outcome", "cost"),
    [
        pytest.param(says("Good evening"), Usage(PROMPT, estimate_tokens("Good evening")), id="no count: estimated"),
        pytest.param(says("", 10, 100), Usage(30, 300), id="all spent on reasoning: every try"),
        pytest.param(ModelError("HTTP 401"), Usage(), id="turned away: free"),
    ],
)
async def test_what_a_call_costs(scripted, outcome, cost):
    gateway, tag = await scripted(ScriptedProvider(outcome)), replace(TAG, tally=Usage())
    await asyncio.gather(gateway.write(ask(), tag), return_exceptions=True)
    assert tag.tally == cost


@pytest.mark.parametrize(
    "optional", [{"is_prompted": False}, *({"purpose": one} for one in ("gate", "facts", "summary", "thought"))]
)
async def test_near_a_limit_only_those_who_ask_are_served(scripted, optional):
    gateway = await scripted(provider := ScriptedProvider(says("Hi", 30, 10)), daily_tokens_per_server=100)
    for _ in range(2):
        await gateway.write(ask(), replace(TAG, **optional))
    with pytest.raises(OverBudgetError):
        await gateway.write(ask(), replace(TAG, **optional))
    await gateway.write(ask(), TAG)
    assert len(provider.asked) == 3


async def test_a_shard_learns_what_the_others_have_spent(scripted, scheduler, clock):
    settings = {"shard_count": 2, "daily_tokens_per_member": 100}
    one, other = [await scripted(ScriptedProvider(says("Hi", 90, 10)), shard_ids=(n,), **settings) for n in (0, 1)]
    await one.write(ask(), TAG)
    await scheduler.idle()
    clock.advance(30)
    spent_limit(other, "mill")
    await scheduler.idle()
    assert spent_limit(other, "mill") == "member"


async def test_calls_that_write_all_they_may_pass_a_limit_by_one_call_at_most(scripted):
    gateway = await scripted(provider := ScriptedProvider(says("Hi", 10, 3000)), daily_tokens_per_server=10_000)
    provider.may_answer.clear()
    calls = asyncio.gather(*(gateway.write(ask(max_tokens=3000), TAG) for _ in range(12)), return_exceptions=True)
    for _ in range(50):
        await asyncio.sleep(0)
    provider.may_answer.set()
    await calls
    assert len(provider.asked) == 4


@pytest.mark.parametrize("limit", [500, 50_000], ids=["stored ahead", "only under way"])
async def test_a_call_that_outlasts_an_erasure_stores_nothing_under_the_members_id(
    scripted, scheduler, database, limit
):
    gateway = await scripted(provider := ScriptedProvider(says("Hi", 5, 5)), daily_tokens_per_member=limit)
    provider.may_answer.clear()
    call = asyncio.create_task(gateway.write(ask(max_tokens=500), TAG))
    await provider.busy.wait()
    await gateway.budget.disown("ana")
    provider.may_answer.set()
    await call
    await scheduler.idle()
    assert await filed(database) == {masked("ana"): 10}
    assert spent_limit(await scripted(ScriptedProvider(), daily_tokens_per_member=10)) == "member"

    await gateway.write(ask(), TAG)  # they may go on talking, under their own id
    await scheduler.idle()
    assert await filed(database) == {masked("ana"): 10, "ana": 10}


async def filed(database):
    return {row.member: row.input_tokens + row.output_tokens for row in await database.read(select(tables.usage))}
