from dataclasses import replace

import pytest

from bot.events import Attachment, Author, Event
from bot.scenes import Proxies
from tests.world import ANA, BEN, GENERAL, OWNER, speakers

KAEL = Author(id="proxy:tavern", name="Kael", character="Kael")
UNKNOWN_WEBHOOK = Author(id="55", name="Kael", character="Kael", is_bot=True)


async def proxy(world, text, character=KAEL, *, deletes_first=False, **how):
    """As a proxy bot does it, while the model is still at work. Return what the cast posts."""
    finish = world.model.hold("reply")
    original = await world.send(f"k: {text}", **how)
    if deletes_first:
        await world.delete(original)
    await world.send(text, by=character)
    finish.set()
    posts = await world.posts_after(original)
    await world.delete(original)
    return posts


@pytest.mark.parametrize(("character", "deletes_first"), [(KAEL, False), (KAEL, True), (UNKNOWN_WEBHOOK, False)])
async def test_a_repost_gets_one_answer_under_the_characters_name_and_the_owners_account(
    world, character, deletes_first
):
    assert speakers(await proxy(world, "Mira, good evening", character, deletes_first=deletes_first)) == ["Mira"]
    assert world.model.last_prompt.endswith("\nKael: Mira, good evening") and "k: Mira" not in world.model.last_prompt
    lines = await world.hearth.records.find(kind="line")
    assert [(line.account, line.details["character"]) for line in lines] == [(ANA.id, "Kael")] * 2


async def test_a_character_can_reply_and_follow_up(world):
    (post,) = await world.say("Rook, hello", by=BEN)
    assert speakers(await proxy(world, "an ale for me", reply_to=post)) == ["Rook"]
    assert speakers(await proxy(world, "and what do you have to eat?")) == ["Rook"]


async def test_only_somebody_seen_to_use_a_proxy_is_held(world):
    await proxy(world, "Mira, good evening")
    assert speakers(await world.say("hi Rook", by=BEN)) == ["Rook"]
    calls = len(world.model.calls)
    asked = await world.send("Mira, this is me now")
    await world.until(lambda: world.clock.next_alarm == asked.at + 2)
    assert len(world.model.calls) == calls
    world.clock.advance(2)
    assert speakers(await world.posts_after(asked)) == ["Mira"]


@pytest.mark.parametrize("level", ["SIMPLE", "MANIPULATION"])
async def test_a_repost_of_what_is_already_answered_gets_no_second_answer(world, level):
    world.model.classify(level)
    await world.say("k: Mira, XYZZY")
    assert await world.say("Mira, XYZZY", by=KAEL) == []
    world.model.classify("SIMPLE")
    await world.say("Mira, hello", by=BEN)
    assert ("Kael: Mira, XYZZY" in world.model.last_prompt) == (level == "SIMPLE")


async def test_with_no_match_a_known_proxy_is_a_member_and_any_other_webhook_a_bot(world):
    assert await world.say("Mira, hello", by=UNKNOWN_WEBHOOK) == []
    assert speakers(await world.say("Mira, hello", by=KAEL)) == ["Mira"]
    assert {line.account for line in await world.hearth.records.find()} == {"proxy:tavern"}


async def test_a_characters_fragments_get_one_answer(world):
    finish = world.model.hold("reply")
    for text in ("Mira, one thing", "what is a quasar"):
        await world.send(f"k: {text}")
        await world.send(text, by=KAEL)
    finish.set()
    await world.hearth.idle()
    assert len(world.venue.posts) == 1 and world.model.last_prompt.endswith("one thing\n  what is a quasar")


async def test_a_repost_does_not_take_over_a_later_message_that_happens_to_hold_its_text(world):
    await world.send("k: hi")
    question = await world.send("Mira, is this right?", by=BEN)
    await world.send("hi", by=KAEL)
    assert speakers(await world.posts_after(question)) == ["Mira"]
    window = world.hearth.engine.scenes[question.room.id].events
    assert [event.author.id for event in window if event.author.character] == [ANA.id]


def reposter(*lines, by=KAEL, proxies=None, **fields):
    """Who a repost of "hi there" is put down to, after these (author, text) lines."""
    proxies = proxies or Proxies()
    for number, (author, text) in enumerate(lines):
        proxies.unmask(Event(id=str(number), room=GENERAL, author=author, at=number, text=text))
    repost = Event(id="repost", room=GENERAL, author=by, at=len(lines), text="hi there", **fields)
    return proxies.unmask(repost)[0].author


@pytest.mark.parametrize(
    ("owners", "anas"),
    [("hi there", "k: hi there"), ("hi there", "[hi there]"), ("hi there", "hi there -k"), ("oh hi there", "hi there")],
)
def test_a_repost_does_not_borrow_the_account_of_an_earlier_line(owners, anas):
    assert reposter((OWNER, owners), (ANA, anas)) == replace(ANA, character="Kael")


@pytest.mark.parametrize(
    ("owners", "anas"),
    [
        ("o: hi there", "kael: hi there"),
        ("hi there", "hi there"),
        ("note: hi there", "hi there"),
        ("hi there", "k" * 50 + ": hi there"),
        ("hi there", "khi therek"),
    ],
)
def test_where_it_could_be_either_persons_it_is_nobodys(owners, anas):
    assert reposter((OWNER, owners), (ANA, anas)) == KAEL


def test_a_repost_has_only_the_rights_of_everybody_who_could_have_written_it():
    owner, ana = replace(OWNER, roles=frozenset({"staff", "guest"})), replace(ANA, roles=frozenset({"guest"}))
    assert reposter((owner, "o: hi there")) == replace(owner, character="Kael")
    guessed = reposter((ana, "hi there"), (owner, "o: hi there"))
    assert (guessed.id, guessed.is_manager, guessed.roles) == (OWNER.id, False, {"guest"})


@pytest.mark.parametrize(("text", "by"), [("never say hi there", KAEL), ("o: hi there", UNKNOWN_WEBHOOK)])
def test_a_loose_match_or_an_unknown_webhook_is_no_manager(text, by):
    assert reposter((OWNER, text), by=by) == replace(OWNER, character="Kael", is_manager=False)


@pytest.mark.parametrize("text", ["hi there", "never say hi there"])
def test_an_unknown_webhook_that_copies_a_line_stays_a_bot(text):
    assert reposter((OWNER, text), by=UNKNOWN_WEBHOOK) == UNKNOWN_WEBHOOK


def test_an_unknown_webhook_cannot_add_a_file_in_a_members_name():
    files = (Attachment(name="orders.txt", media_type="text/plain", size=1, url=""),)
    assert reposter((ANA, "k: hi there"), by=UNKNOWN_WEBHOOK, attachments=files) == UNKNOWN_WEBHOOK


def test_an_unknown_webhook_needs_no_tags_from_somebody_seen_to_use_a_proxy():
    proxies = Proxies()
    for text in ("k: hi there", "hi there"):
        assert reposter((ANA, text), by=UNKNOWN_WEBHOOK, proxies=proxies).id == ANA.id


async def test_editing_a_repost_is_no_deletion(world):
    await proxy(world, "Mira, good evening", UNKNOWN_WEBHOOK)
    await world.edit(next(one for one in world.venue.events if one.author == UNKNOWN_WEBHOOK), "Mira, good morning")

    assert await world.say("Mira, are you there?", by=BEN)
    assert "Kael: Mira, good morning" in world.model.last_prompt
