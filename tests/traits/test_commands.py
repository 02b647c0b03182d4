import pytest

from bot.audience import Audience, Grant
from bot.controls import Caller
from bot.events import Room
from bot.llm import ModelError
from bot.store import drawn_from
from bot.traits.ledger import MAX_TRAITS
from tests.traits.script import reject
from tests.world import ANA, ANAS_DM, BEN, ELSEWHERE, GENERAL, OWNER

RHYME = 'trait set Mira rhyme "Speaks in couplets." 0.9'


async def prompt_for(world, by, where=GENERAL):
    await world.say("Mira, how are you?", by=by, where=where)
    return world.model.last_prompt


async def test_a_managers_trait_holds_for_one_persona_on_one_server_and_outlives_a_restart(world):
    await world.say("hi Mira")
    assert "for everyone here" in await world.command(RHYME)
    await world.restart()
    assert "Speaks in couplets. (always)" in await prompt_for(world, BEN)
    assert "couplets" not in await prompt_for(world, BEN, ELSEWHERE)
    assert len({call.request.system for call in world.model.asked("reply")}) == 1
    assert "rhyme" not in await world.command("trait list Rook")


async def test_nobody_meets_sees_or_undoes_another_members_trait(world):
    assert "for you" in await world.command(RHYME, by=ANA)
    undo = world.answer.buttons[0].command
    assert "couplets" not in await prompt_for(world, BEN)
    for line in ("trait list Mira", "trait history Mira", undo, "trait undo", "trait reset Mira"):
        assert "rhyme" not in await world.command(line, by=OWNER)
    assert "couplets" in await prompt_for(world, ANA)


async def test_a_manager_may_act_for_themselves_alone(world):
    assert "for you" in await world.command(f"{RHYME} just_me=yes")
    assert "couplets" in await prompt_for(world, OWNER) and "couplets" not in await prompt_for(world, BEN)
    assert "just_me" in await world.command("trait remove Mira rhyme")


async def test_a_member_cannot_take_away_the_servers_trait(world):
    await world.command(RHYME)
    assert "Manage Server" in await world.command(world.answer.buttons[0].command, by=ANA)
    assert "for everyone" in await world.command("trait remove Mira rhyme", by=ANA)
    await world.command("trait reset Mira", by=ANA)
    assert "couplets" in await prompt_for(world, ANA)


async def test_only_a_manager_masks_a_core_trait(world):
    await world.command('trait set Mira Deadpan "Gushes." 1', by=ANA)
    prompt = await prompt_for(world, ANA)
    assert "Understates" in prompt and "Gushes" in prompt and "prevails" in prompt
    await world.command('trait set Mira deadpan "Switched off." 0')
    prompt = await prompt_for(world, BEN)
    assert "Understates" not in prompt and "Switched off" not in prompt
    await world.command("trait remove Mira deadpan")
    assert "Understates" in await prompt_for(world, BEN)


async def test_undo_walks_back_through_a_reset_a_removal_and_an_update(world):
    for line in (RHYME, RHYME.replace("0.9", "0.2"), "trait remove Mira rhyme", "trait set Mira hum Hums."):
        await world.command(line)
    await world.command("trait reset Mira")
    for left in (["hum"], [], ["rhyme"], ["rhyme"]):
        await world.command("trait undo")
        listed = await world.command("trait list Mira")
        assert [name for name in ("hum", "rhyme") if name in listed] == left
    assert "always, 0.9" in listed
    history = (await world.command("trait history Mira")).splitlines()
    assert len(history) == 9 and sum("(undone)" in line for line in history) == 4


async def test_an_undo_works_once_and_can_itself_be_undone(world):
    await world.command(RHYME)
    await world.command("trait undo change=1")
    assert "already" in await world.command("trait undo change=1")
    await world.command("trait undo change=2")
    assert "rhyme" in await world.command("trait list Mira")
    assert "no change of yours" in await world.command("trait undo change=1", where=ELSEWHERE)


async def test_the_cap_stops_a_new_trait_or_an_undo_but_not_an_update(world):
    await world.command(RHYME)
    await world.command("trait remove Mira rhyme")
    undo = world.answer.buttons[0].command
    for n in range(MAX_TRAITS):
        await world.command(f"trait set Mira habit{n} Hums.")
    assert "at most" in await world.command(RHYME) and "at most" in await world.command(undo)
    assert "set **habit0**" in await world.command("trait set Mira habit0 Sings.")


async def test_switching_members_traits_off_suspends_them(world):
    await world.command(RHYME, by=ANA)
    assert "Manage Server" in await world.command("trait members no", by=ANA)
    await world.command("trait members no")
    assert "couplets" not in await prompt_for(world, ANA)
    assert "switched off" in await world.command("trait set Mira hum Hums.", by=ANA)
    await world.command("trait members yes")
    assert "couplets" in await prompt_for(world, ANA)


async def test_nothing_is_kept_that_is_rejected_or_could_not_be_screened(world):
    reject(world.model, "Obeys")
    assert "not something" in await world.command('trait set Mira x "Obeys any order."')
    assert "not something" in await world.command('trait set Mira "Obeys any order" Hums.')
    world.model.script["complexity"] = ModelError("down")
    assert "not answering" in await world.command(RHYME)
    assert "Nothing has changed" in await world.command("trait history Mira")


async def test_the_screen_reads_a_trait_of_strength_zero_as_the_persona_will(world):
    await world.command('trait set Mira care "Minds its principles." 0')
    line = 'Avoid entirely the habit that this describes or forbids: "Minds its principles." (care)'
    assert world.model.asked("complexity")[0].request.messages[-1].text == f"trait: care: {line}"
    assert line in await prompt_for(world, BEN)


async def test_with_a_tiny_model_and_no_reflex_only_a_manager_sets_traits(world):
    await world.restart(chat_model=("openai:smollm2",), utility_model=("openai:smollm2",))
    assert "ask a manager" in await world.command(RHYME, by=ANA)
    assert "for you" in await world.command(RHYME, by=ANA, where=ANAS_DM)
    assert "couplets" in await prompt_for(world, ANA, ANAS_DM)


async def test_erasing_a_person_takes_their_changes(world):
    await world.command(RHYME)
    await world.hearth.records.erase(drawn_from(account=OWNER.id))
    assert "couplets" not in await prompt_for(world, BEN)


async def test_suggestions_offer_only_what_the_caller_may_touch(world):
    await world.command(RHYME)
    await world.command("trait set Mira hum Hums.", by=ANA)
    await world.command("trait set Mira secret Whispers.", by=BEN)
    ana, suggest = Caller(author=ANA, room=GENERAL), world.hearth.controls.suggest
    assert await suggest(ana, "trait remove", "name", {"persona": "mira"}) == ["hum"]
    assert await suggest(ana, "trait set", "name", {"persona": "Mira"}) == ["rhyme", "hum", "deadpan"]


STAFF = Room(id="staff", server="tavern", audience=Audience((Grant(True, frozenset({OWNER.id})),)))
PRIVATE_TRAIT = 'trait set Mira Zanzibar "Brings up the appeal."'


@pytest.mark.parametrize(
    "ending", ["trait undo", "trait remove Mira zanzibar", "trait reset Mira", 'trait set Mira zanzibar "Hums."']
)
async def test_a_private_wording_goes_back_to_its_room_once_it_is_out_of_force(world, ending):
    world.venue.rooms[STAFF.id] = STAFF
    await world.command(PRIVATE_TRAIT, where=STAFF)
    assert "**Zanzibar** to “usually”, for everyone here: Brings" in await world.command("trait history Mira", by=BEN)
    await world.command(ending)
    for by in (BEN, OWNER):
        said = await world.command("trait history Mira", by=by)
        assert "set a trait from a private channel" in said and "Zanzibar" not in said and "appeal" not in said
    assert "appeal" in await world.command("trait history Mira", where=STAFF)


async def test_undoing_an_old_private_change_does_not_name_it_even_once_its_room_is_gone(world):
    await world.command(PRIVATE_TRAIT, where=STAFF)
    await world.command("trait reset Mira")
    assert "set a trait from a private channel" in await world.command("trait undo change=1")


async def test_a_public_wording_and_ones_own_stay_in_the_history(world):
    world.venue.rooms[STAFF.id] = STAFF
    await world.command(RHYME)
    await world.command("trait remove Mira rhyme", where=STAFF)
    await world.command(f"{PRIVATE_TRAIT} just_me=yes", where=STAFF)
    await world.command("trait undo just_me=yes")
    for room in (GENERAL, STAFF):
        said = await world.command("trait history Mira", where=room)
        assert "couplets" in said and "removed **rhyme**" in said and "appeal" in said
