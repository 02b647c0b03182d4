import pytest

from tests.dashboard.programs import MOVE, ROOM, came, program
from tests.world import ANA, GENERAL, OWNER


async def posted(client, **changes):
    return (await client.post(f"{ROOM}/events", json=MOVE | {"wait": True} | changes)).raise_for_status().json()["data"]


async def test_an_event_is_shown_answered_and_explained(web, world):
    await world.restart(allowed_roles=frozenset({"77"}))  # which do not bind a manager
    data = await posted(await program(web), text="Queen takes **f7**.\nYour move, Mira!")
    notice = world.venue.posts[data["id"]]
    assert (notice.face, notice.text) == (
        None,
        r"**White via API** · chess move: Queen takes \*\*f7\*\*. Your move, Mira!",
    )
    (reply,) = data["replies"]
    assert (reply["persona"], reply["text"]) == ("Mira", world.venue.posts[reply["id"]].text)
    assert [one["name"] for one in data["decisions"] if one["verdict"] == "speak"] == ["Mira"]
    assert data["is_finished"]
    assert "White via API (chess move): Queen takes" in repr(world.model.asked("reply"))
    assert "Mira" in await world.command(f"why {data['id']}")


async def test_a_room_that_is_switched_off_stays_silent(web, world):
    await world.command("channel mode off")
    data = await posted(await program(web))
    assert {one["verdict"] for one in data["decisions"]} <= {"silent"}
    assert (data["replies"], world.venue.posts) == ([], {})


async def test_waiting_is_bounded_and_optional(web, world):
    client, finish = await program(web), world.model.hold("reply")
    assert list(await posted(client, wait=False)) == ["id"]
    data = await posted(client, author="Black", timeout=0.05)
    assert (data["is_finished"], data["replies"]) == (False, [])
    finish.set()
    await world.hearth.idle()
    assert sum(bool(post.face) for post in world.venue.posts.values()) == 2  # two names are two speakers


async def test_an_event_is_never_taken_for_a_members_line(web, world):
    client = await program(web)
    await world.send("k: the night road", by=OWNER)
    data = await posted(client, author="owner", text="the night road")
    first, event = list(world.hearth.engine.scenes[GENERAL.id].events)[:2]
    assert (first.author, event.id) == (OWNER, data["id"])
    assert (event.author.label, event.author.is_manager) == ("owner via API", False)
    assert event.author.id != OWNER.id


async def test_an_event_can_reply_to_a_message(web, world):
    client, (answer,) = await program(web), await world.say("Mira, shall we play?", by=ANA)
    data = await posted(client, text="Pawn to e4.", reply_to=answer.id)
    assert [one["persona"] for one in data["replies"]] == ["Mira"]


@pytest.mark.parametrize(
    "wrong", [{"kind": "Message"}, {"kind": "move): x\nowner"}, {"author": "a\nb"}, {"text": " "}, {"reply_to": "5"}]
)
async def test_a_bad_event_is_refused_by_its_field(web, world, wrong):
    refused = await (await program(web)).post(f"{ROOM}/events", json=MOVE | wrong)
    assert (refused.status_code, refused.json()["data"]["option"]) == (422, *wrong)
    assert not world.venue.posts


async def test_a_long_event_is_heard_whole_and_shown_in_part(web, world):
    data = await posted(await program(web), text=(text := "*" * 4000), wait=False)
    assert len(world.venue.posts[data["id"]].text) <= world.venue.max_length
    assert world.hearth.engine.scenes[GENERAL.id].find(data["id"]).text == text


async def test_a_member_cannot_post_events(web):
    assert came(await (await web.signed_in(ANA)).post(f"{ROOM}/events", json=MOVE)) == (403, "commands.needs_manager")
