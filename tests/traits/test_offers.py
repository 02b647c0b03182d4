from dataclasses import replace

import pytest

from bot.audience import PRIVATE
from bot.clock import DAY, HOUR
from bot.llm import ModelError
from bot.store.kinds import TraitOffer
from tests.traits.script import hear_a_complaint, reject, understand
from tests.traits.test_detector import learned
from tests.world import ANA, ASIDE, BEN, GENERAL, OWNER

TRAIT = "- **few questions** (usually, 0.7): Asks few questions."


def offers(world):
    return [post for post in world.venue.posts.values() if post.buttons and "accept" in post.buttons[0].command]


async def complain(world, habit="questions", **how):
    hear_a_complaint(world.model, f"too many {habit}", f"few {habit}", f"Asks few {habit}.")
    await world.posts_after(message := await world.send(f"Mira, you ask too many {habit}", **how))
    return message


async def press(world, offer, by=ANA, **how):
    return await world.command(offer.buttons[0].command, by=by, **how)


async def test_a_complaint_changes_nothing_until_its_member_accepts_and_can_then_be_undone(world):
    await complain(world)
    (offer,) = offers(world)
    assert offer.is_small_print and "for you" in offer.text and "Asks few questions." in offer.text
    assert "member who got it" in await press(world, offer, by=OWNER)
    assert "expired" in await press(world, offer, where=ASIDE)
    assert not await learned(world) and not await learned(world, OWNER)
    await world.restart()
    assert "set **few questions**" in await press(world, offer)
    assert await learned(world) == [TRAIT] and not await learned(world, BEN)
    (note,) = [post for post in world.venue.posts.values() if post.is_small_print]
    await press(world, note)
    assert "expired" in await press(world, offer) and not await learned(world)


@pytest.mark.parametrize("doubt", [{"confidence": "medium"}, {"confidence": "low"}, {"kind": "complaint"}])
async def test_an_unsure_request_is_offered(world, doubt):
    understand(world.model, "fewer puns", "puns", "Makes puns.", 0)
    world.model.script["has_request"] = world.model.script["has_request"] | doubt
    await world.say("Mira, fewer puns maybe")
    assert "drop **puns**" in offers(world)[0].text and not await learned(world)
    await world.command("trait accept", by=ANA)
    assert await learned(world) == ["- **puns** (never, 0): Mira, fewer puns maybe"]


async def test_a_weak_model_that_is_trusted_only_offers(world):
    await world.restart(utility_model=("openai:smollm2",), cautious=False)
    understand(world.model, "sois bref", "brief", "Is brief.")
    await world.say("Mira, sois bref")
    assert not await learned(world)
    await press(world, *offers(world))
    assert await learned(world)


async def test_offers_do_not_nag(world):
    await complain(world)
    await complain(world, "riddles")
    assert len(offers(world)) == len(world.model.asked("behavior_name")) == 1
    await complain(world, by=BEN)
    await world.wait(2 * HOUR)
    await complain(world)
    assert len(offers(world)) == 2
    await complain(world, "riddles")
    assert len(offers(world)) == 3


async def test_what_is_so_already_is_not_offered(world):
    await complain(world)
    await press(world, *offers(world))
    await complain(world)
    assert not offers(world)


async def test_an_offer_lapses_after_a_week_and_says_so(world):
    await complain(world)
    await world.wait(7 * DAY + 1)
    assert "expired" in await press(world, *offers(world)) and not await learned(world)


@pytest.mark.parametrize("ending", ["delete", "edit", "erase"])
@pytest.mark.parametrize("restarts", [False, True])
async def test_an_offer_goes_with_its_message(world, ending, restarts):
    message = await complain(world)
    (offer,) = offers(world)
    if restarts:
        await world.restart()
    match ending:
        case "delete":
            await world.delete(message)
        case "edit":
            await world.edit(message, "Mira, never mind")
        case "erase":
            await world.command("privacy erase sure=yes", by=ANA)
    await world.hearth.idle()
    assert not offers(world) and not await world.hearth.records.of(TraitOffer)
    assert "expired" in await press(world, offer)


async def test_an_accepted_trait_outlasts_a_small_edit_and_goes_with_its_message(world):
    message = await complain(world)
    await press(world, *offers(world))
    await world.edit(message, edited := f"{message.text}, really")
    assert await learned(world) == [TRAIT]
    await world.delete(replace(message, text=edited))
    assert not await learned(world)


async def test_the_screen_is_passed_before_an_offer_and_again_on_accepting(world):
    reject(world.model, "Asks few riddles")
    await complain(world, "riddles")
    assert not offers(world)
    await complain(world)
    (offer,) = offers(world)
    reject(world.model, "Asks few questions")
    assert "not something" in await press(world, offer)
    world.model.script["complexity"] = ModelError("down")
    assert "not answering" in await press(world, offer) and not await learned(world)
    world.model.classify("SIMPLE")
    await press(world, offer)
    assert await learned(world) == [TRAIT]


async def test_an_offer_says_how_far_it_reaches_and_reaches_no_further(world):
    await complain(world, by=OWNER, where=replace(GENERAL, id="12", audience=PRIVATE))
    assert "for everyone here" in offers(world)[0].text and "every channel" in offers(world)[0].text
    await complain(world)
    await press(world, offers(world)[1], by=replace(ANA, is_manager=True))
    assert await learned(world) and not await learned(world, BEN)
