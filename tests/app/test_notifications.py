import pytest

from bot import api
from tests.world import ANA


@pytest.fixture
def heard(world):
    world.hearth.notifier.subscribe(api.Notification, (heard := []).append)
    return heard


def kinds(heard):
    return [type(one) for one in heard]


async def test_an_answered_message_is_told_stage_by_stage(world, heard):
    posts = await world.say("Mira, hello")

    assert kinds(heard) == [api.Decided, api.Routed, api.Posted, api.Answered]
    assert heard[1].route.level is api.Level.SIMPLE
    assert [post.id for post in heard[2].posts] == [post.id for post in posts]


async def test_a_silence_is_told_with_its_reasons(world, heard):
    await world.say("nice weather")

    (decided,) = heard
    assert [(one.verdict, one.adapter) for one in decided.decisions] == [(api.Verdict.SILENT, "thermal")] * 2


async def test_a_failure_is_told(world, heard):
    world.model.script["reply"] = api.ModelError("down")
    await world.say("Mira, hello")

    assert api.Failed in kinds(heard) and api.Posted not in kinds(heard)


async def test_a_deletion_and_an_erasure_are_told(world, heard):
    await world.posts_after(hello := await world.send("Mira, hello"))
    await world.delete(hello)
    await world.hearth.idle()
    await world.hearth.privacy.erase_person(ANA.id)

    erased = [one for one in heard if isinstance(one, api.Erased)]
    assert hello.id in erased[0].events and erased[-1].account == ANA.id


async def test_a_listener_that_fails_costs_nobody_an_answer_and_can_leave(world):
    calls = []
    leave = world.hearth.notifier.subscribe(api.Decided, lambda decided: calls.append(decided) or 1 / 0)
    assert await world.say("Mira, hello")

    leave()
    await world.say("Rook, hello")
    assert len(calls) == 1
