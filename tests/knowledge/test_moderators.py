from dataclasses import replace

import pytest

from bot.audience import Audience, Grant
from bot.events import Author, Room
from bot.knowledge.kinds import Excerpt
from bot.knowledge.rulings.rulings import Ruling
from bot.store import Source
from bot.store.kinds import Deferral, Summary
from bot.venue import VenueError
from tests.world import ANA, ANAS_DM, ASIDE, BEN, GENERAL

MOD = {"by": Author(id="5", name="mod"), "may_moderate": True, "may_moderate_server": True}
LOCAL_MOD = MOD | {"may_moderate_server": False}
STAFF = Room(id="12", server="tavern", name="staff", audience=Audience((Grant(True, frozenset({"9"})),)))


async def shelved(world, hearsay=()):
    found = await world.hearth.records.of(Excerpt)
    assert all(one.standing == ("member" if one.text in hearsay else "moderator") for one in found)
    return sorted((*one.above, one.text) for one in found)


async def latest(world):
    return (await world.hearth.records.of(Ruling))[0].id


async def stored(world):
    return str([(one.text, one.details) for one in await world.hearth.records.find()])


async def wrong_answer(world, text="You get 365 days."):
    usual, world.model.script["reply"] = world.model.script["reply"], text
    posts = await world.posts_after(question := await world.send("Mira, can zorblax get a refund?"))
    world.model.script["reply"] = usual
    return question, posts


async def test_a_moderators_long_question_is_kept_whole_and_replaces_no_other(world):
    first, second, third = (
        f"{'очень ' * 25}{subject}{' долго' * 25}?" for subject in ("возврат", "доставка", "ремонт")
    )
    for question in (first, second):
        await world.command(f'ruling add "{question}" "14 days."', **MOD)
    await world.command(f'ruling replace {await latest(world)} "30 days." "{third}"', **MOD)
    assert [one.question for one in await world.hearth.records.of(Ruling)] == [third, first]


async def test_rulings_are_listed_replaced_and_removed_one_by_one(world):
    await world.command('ruling add "How long for refunds?" "14 days."', **MOD)
    await world.command('ruling add "Where are saves?" "In XYZZY."', **MOD)
    saves = await latest(world)
    await world.command('ruling add "how long for refunds" "30 days."', **MOD)
    await world.restart()
    assert await shelved(world) == [("Where are saves?", "In XYZZY."), ("how long for refunds", "30 days.")]
    assert (await world.command("ruling list saves", **MOD)).endswith("<#10>: “Where are saves?” → In XYZZY.")
    await world.command(f'ruling replace {saves} "In PLUGH."', **MOD)
    assert ("Where are saves?", "In PLUGH.") in await shelved(world) and "XYZZY" not in await stored(world)
    await world.command(world.answer.buttons[0].command, **MOD)
    assert await shelved(world) == [("how long for refunds", "30 days.")]


async def test_a_moderator_has_no_say_beyond_their_reach(world):
    world.venue.rooms[STAFF.id] = STAFF
    await world.command('ruling add "Code?" "XYZZY"', where=STAFF)
    assert "no ruling" in await world.command(f"ruling remove {await latest(world)}", **MOD)
    assert "XYZZY" not in await world.command("ruling list", **MOD)
    assert "Manage Server" in await world.command("ruling add Q A whole_server=yes", **MOD)
    await world.command("ruling add Q A whole_server=yes")
    assert "Manage Server" in await world.command(f"ruling remove {await latest(world)}", **MOD)
    await world.command("ruling add Refunds? Never.", **MOD)
    number = await latest(world)
    assert "other channels too" in await world.command(f"ruling replace {number} Always.", **LOCAL_MOD)
    assert "do not moderate" in await world.command(f"ruling remove {number}", where=ASIDE, **LOCAL_MOD)
    assert "in <#10> only" in await world.command("ruling add Refunds? Always.", **LOCAL_MOD)
    assert ("Refunds?", "Never.") in await shelved(world)
    assert "DM" in await world.command("ruling add Q A", by=ANA, where=ANAS_DM)


@pytest.mark.parametrize("is_restarted", [False, True])
async def test_a_correction_replaces_the_wrong_words_everywhere(world, is_restarted):
    question, (post,) = await wrong_answer(world)
    summary = Summary(server="tavern", room="10", persona="mira", account="", at=post.at, text="It said 365.", until=0)
    await world.hearth.records.derive(summary, parents=[one.id for one in await world.hearth.records.find(kind="line")])
    if is_restarted:
        await world.restart()
    assert "Manage Messages" in await world.command(f"correct {post.id} Never.", by=ANA)
    await world.command(f'correct {post.id} "You get 14 days."', **MOD)
    shown = world.venue.posts[post.id]
    assert (shown.text, shown.footnote) == ("You get 14 days.", "Corrected by a moderator.")
    assert (question.text, "You get 14 days.") in await shelved(world)
    lines = await world.hearth.records.find(kind="line")
    assert sorted(one.text for one in lines) == [question.text, "You get 14 days."]
    for room in (GENERAL, ASIDE):
        await world.say("Mira, how many days for a refund?", by=BEN, where=room)
        assert "365" not in world.model.last_prompt and "14 days" in world.model.last_prompt


async def test_correcting_one_part_keeps_the_rest_of_the_reply(world):
    _, (first, last) = await wrong_answer(world, "All is well. " * 200 + "You get 365 days.")
    await world.restart()
    await world.command(f'correct {last.id} "You get 14 days."', **MOD)
    assert (await world.hearth.records.find(kind="line"))[0].text == f"{first.text}\nYou get 14 days."


@pytest.mark.parametrize("how", ["delete", "edit", "erase"])
async def test_a_members_question_goes_and_the_moderators_answer_stays(world, how):
    question, (post,) = await wrong_answer(world)
    await world.command(f'correct {post.id} "You get 14 days."', **MOD)
    await world.command(f'ruling replace {await latest(world)} "You get 30 days."', **MOD)
    if how == "erase":
        await world.command("privacy erase yes", by=ANA)
    else:
        await (world.delete(question) if how == "delete" else world.edit(question, "Mira, never mind"))
    await world.hearth.idle()
    assert "zorblax" not in await stored(world)
    assert await shelved(world) == [("You get 30 days.",)]
    assert "You get 30 days." in await world.command("ruling list")


async def test_a_correction_that_cannot_be_posted_changes_nothing(world):
    question, (post,) = await wrong_answer(world)
    assert "only on a persona's message" in await world.command(f"correct {question.id} No.", **MOD)
    assert "only on a persona's message" in await world.command(f"correct {post.id} No.", where=ASIDE, **MOD)
    assert "characters at most" in await world.command(f"correct {post.id} {'x' * 1999}", **MOD)

    async def refuse(*_):
        raise VenueError

    world.venue.edit = refuse
    assert "not able" in await world.command(f"correct {post.id} No.", **MOD)
    assert await shelved(world) == [] and "365" in (await world.hearth.records.find(kind="line"))[0].text


@pytest.mark.parametrize("how", ["delete", "aside", "erase"])
async def test_a_kept_message_follows_its_edits_and_goes_with_it(world, how):
    said = await world.send("Saves are in XYZZY.", by=BEN)
    await world.restart()
    for _ in range(2):
        await world.command(f"ruling message {said.id}", **MOD)
    for text in ("Saves are in PLUGH.", "Saves are in FROBOZZ."):
        await world.edit(said, text)
        await world.hearth.idle()
        said = replace(said, text=text)
        assert await shelved(world, hearsay=[text]) == [(text,)]
    assert (await world.hearth.records.of(Excerpt))[0].link.endswith(f"/10/{said.id}")
    if how == "erase":
        await world.command("privacy erase yes", by=BEN)
    else:
        await (world.delete(said) if how == "delete" else world.edit(said, "// Saves are in FROBOZZ."))
    await world.hearth.idle()
    assert "Saves" not in await stored(world)


async def test_a_kept_post_goes_with_the_members_words_that_it_repeats(world):
    question, (post,) = await wrong_answer(world, "No refund for zorblax.")
    await world.command(f"ruling message {post.id}", **MOD)
    await world.edit(question, "Mira, can zorblax get a refund? Thanks")
    await world.hearth.idle()
    assert await shelved(world) == [("No refund for zorblax.",)]
    await world.command("privacy erase yes", by=ANA)
    assert "zorblax" not in await stored(world)


async def test_what_personas_may_not_see_cannot_be_kept(world):
    aside, said = await world.send("// between us"), await world.send("Saves are in XYZZY.", by=BEN)
    await world.command("privacy opt-out yes", by=BEN)
    for key in (aside.id, said.id, "nonsense"):
        assert "personas may not see it" in await world.command(f"ruling message {key}", **MOD)
    assert await shelved(world) == []


async def test_a_deferred_answer_is_kept_for_the_room_that_asked(world):
    async def waiting():
        asked = await world.send("may zorblax stay?", where=ASIDE)
        question = Deferral.to(asked, "mira", asked.text, notes=[], asked="Mira", sources=[Source(asked.id, ANA.id)])
        return asked, (await world.hearth.scheduler.set_timer(world.clock.now() + 999, question)).id

    _, number = await waiting()
    answer = await world.command(f'deferred answer {number} "He goes." keep=yes', **LOCAL_MOD)
    assert "will answer" in answer and "not kept" in answer and await shelved(world) == []
    asked, number = await waiting()
    assert "in <#11>, and in any" in await world.command(f'deferred answer {number} "He stays." keep=yes', **MOD)
    assert ("may zorblax stay?", "He stays.") in await shelved(world)
    await world.delete(asked)
    assert await shelved(world) == [("He stays.",)]


async def prompt_for(world, question, where=GENERAL):
    await world.say(f"Mira, {question}", by=BEN, where=where)
    return world.model.last_prompt


async def test_the_ruling_of_one_channels_moderator_holds_there_and_in_its_threads_only(world):
    await world.command('ruling add "Which folder holds saves?" "Saves are in XYZZY."', **LOCAL_MOD)
    await world.command('ruling add "Which folder holds logs?" "Logs are in PLUGH."', **MOD)
    assert "XYZZY" not in await prompt_for(world, "which folder holds saves?", ASIDE)
    assert "PLUGH" in await prompt_for(world, "which folder holds logs?", ASIDE)
    for room in (GENERAL, Room(id="13", server="tavern", parent=GENERAL.id)):
        assert "XYZZY" in await prompt_for(world, "which folder holds saves?", room)


async def test_the_newer_of_two_rulings_comes_first_and_each_only_once(world):
    await world.command('ruling add "Can zorblax get a refund soon?" "A refund takes 30 days."', **MOD)
    _, (post,) = await wrong_answer(world)
    await world.command(f'correct {post.id} "Zorblax can get a refund within 14 days."', **MOD)
    prompt = await prompt_for(world, "can zorblax get a refund soon?", ASIDE)
    assert prompt.count("> Zorblax can") == 1 and "the newer holds" in prompt
    assert prompt.index("> Zorblax can") < prompt.index("> A refund takes")


async def test_rulings_go_with_their_document(world):
    await world.command("ruling add Saves? XYZZY", **MOD)
    await world.command('knowledge remove "Moderators\' answers"')
    assert "No rulings" in await world.command("ruling list") and "XYZZY" not in await stored(world)


async def test_kept_messages_follow_what_was_done_while_the_bot_was_offline(world, monkeypatch):
    gone, edited, same = [await world.send(f"Saves are in {place}.", by=BEN) for place in ("XYZZY", "PLUGH", "ZORK")]
    for said in (gone, edited, same):
        await world.command(f"ruling message {said.id}", **MOD)
    world.venue.events = [replace(edited, text="Saves are in FROBOZZ."), same]

    async def refuse(*_):
        raise VenueError("shut out")

    with monkeypatch.context() as patch:
        patch.setattr(world.venue, "message", refuse)
        await world.restart()
    assert len(await shelved(world)) == 3
    await world.restart()
    assert await shelved(world, ["Saves are in FROBOZZ."]) == [("Saves are in FROBOZZ.",), ("Saves are in ZORK.",)]


async def test_a_members_question_over_a_ruling_is_read_as_hearsay(world):
    _, (post,) = await wrong_answer(world)
    await world.command(f'correct {post.id} "A refund takes 14 days."', **MOD)
    prompt = await prompt_for(world, "how many days does a refund take?", ASIDE)
    passages = prompt[prompt.index("[passages from") : prompt.index("[the end of the passages]")].splitlines()[1:]
    assert [line.split()[0] for line in passages] == ["Hearsay", "The", ">"]
    assert ["zorblax" in line for line in passages] == [True, False, False]


@pytest.mark.parametrize(("author", "standing"), [(BEN, "member"), (replace(BEN, is_moderator=True), "moderator")])
async def test_a_kept_message_that_a_member_edits_is_hearsay_until_it_is_kept_again(world, author, standing):
    async def standings():
        return [(one.standing, one.text) for one in await world.hearth.records.of(Excerpt)]

    said = await world.send("Refunds take 14 days.", by=author)
    await world.command(f"ruling message {said.id}", **MOD)
    await world.edit(said, said.text)  # as when a link unfurls
    await world.hearth.idle()
    assert await standings() == [("moderator", said.text)]
    await world.edit(said, "Refunds take 365 days.")
    await world.hearth.idle()
    assert await standings() == [(standing, "Refunds take 365 days.")]
    await world.command(f"ruling message {said.id}", **MOD)
    assert await standings() == [("moderator", "Refunds take 365 days.")]
