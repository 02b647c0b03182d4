from dataclasses import replace

import pytest

from bot.controls import RefusalError
from tests.world import ANA, ANAS_DM, ASIDE, ELSEWHERE, GENERAL, speakers

THREAD = replace(GENERAL, id="12", name="side quest", parent=GENERAL.id)


async def test_off_is_off_in_threads_too_and_after_a_restart(world):
    await world.command("channel mode off")
    await world.restart()
    assert await world.say("hi Mira") == await world.say("hi Mira", where=THREAD) == []
    assert world.model.calls == []
    await world.command("channel mode normal", where=THREAD)
    assert speakers(await world.say("hi Mira", where=THREAD)) == ["Mira"]


async def test_a_channel_inherits_the_servers_default_until_it_has_its_own(world):
    await world.command("channel mode always")
    await world.command("channel mode off where=server")
    assert speakers(await world.say("anyone about?")) == ["Mira"]
    assert await world.say("hi Mira", where=ASIDE) == []
    await world.command("channel mode inherit")
    assert await world.say("hi Mira") == []
    assert speakers(await world.say("hi Mira", where=ELSEWHERE)) == ["Mira"]


async def test_a_large_server_starts_with_names_and_follow_ups_only(world):
    big = replace(GENERAL, server_size=201)
    world.model.choose("Mira")
    assert await world.chatter(25, where=big) == []
    assert speakers(await world.say("Mira, hello", where=big)) == ["Mira"]
    assert speakers(await world.say("what do you think?", where=big)) == ["Mira"]


async def test_nothing_is_spent_where_the_bot_may_not_post(world):
    await world.say("hi Mira", where=replace(GENERAL, can_post=False))
    assert world.model.calls == []


async def test_a_mute_ends_by_itself(world):
    await world.command("mute 10", by=ANA, may_moderate=True)
    await world.wait(599)
    assert await world.say("hi Mira") == []
    assert "muted" in await world.command("why")
    await world.wait(1)
    assert speakers(await world.say("hi Mira")) == ["Mira"]


async def test_a_persona_can_be_kept_to_one_channel(world):
    await world.command("persona disable mira")
    await world.command("persona enable Mira channel", where=ASIDE)
    assert await world.say("hi Mira") == []
    assert speakers(await world.say("", pings_bot=True)) == ["Rook"]
    assert speakers(await world.say("hi Mira", where=ASIDE)) == ["Mira"]
    assert "(disabled here)" in await world.command("persona list")


async def test_a_room_with_no_cast_is_quiet(world):
    for name in ("Mira", "Rook"):
        await world.command(f"persona disable {name}")
    assert await world.say("hello?", pings_bot=True) == []
    assert await world.command("why") == (said := await world.command("heat")) and "No persona is enabled" in said


async def test_a_nickname_holds_on_one_server_and_cannot_take_anothers_name(world):
    assert "Rook already answers" in await world.command("persona nickname Mira ROOKIE")
    await world.command('persona nickname Mira "Star Lady"')
    assert speakers(await world.say("evening, star lady")) == ["Mira"]
    assert await world.say("evening, star lady", where=ELSEWHERE) == []
    await world.command("persona nickname Mira")
    assert await world.say("evening, star lady", where=ASIDE) == []


async def test_a_moderators_profile_beats_the_rooms_name_and_a_personas_beats_both(world):
    await world.command("channel profile code")
    await world.command("persona profile Rook GAME")
    assert {key: one.name for key, one in world.hearth.casts.at(THREAD).profiles.items()} == {
        "mira": "code",
        "rook": "game",
    }
    assert "There are: chat, game" in await world.command("channel profile disco")


@pytest.mark.parametrize("line", ["channel mode off", "mute", "persona disable Mira", "persona nickname Mira Mi"])
async def test_a_member_is_refused_but_manages_their_own_dm(world, line):
    assert "permission" in await world.command(line, by=ANA)
    assert speakers(await world.say("hi Mira")) == ["Mira"]
    assert "permission" not in await world.command(line, by=ANA, where=ANAS_DM)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("persona show Myra", "Did you mean Mira?"),
        ("persona show", "`persona` is missing"),
        ("memory search cat", "`query` is missing: what to look for"),
        ("channel mode loud", "one of: off, mention"),
        ("mute soon", "whole number from 0 to 10080"),
        ("mute -1", "whole number from 0 to 10080"),
        ("persona nickname Mira " + "a" * 33, "32 characters at most"),
    ],
)
async def test_a_bad_value_is_explained(world, line, complaint):
    assert complaint in await world.command(line)


async def test_words_left_over_are_never_dropped_silently(world):
    with pytest.raises(RefusalError, match="Put quotes around"):
        await world.command("persona nickname Mira Star Lady")


async def test_help_fits_one_screen_and_lists_only_what_the_caller_may_use(world):
    assert len(everything := await world.command("help")) < 2000 and "/channel" in everything  # one Discord message
    assert len(own := await world.command("help", by=ANA)) < 1500 and "/channel" not in own


async def test_help_explains_a_group_or_one_command_to_those_who_may_use_it(world):
    group = await world.command("help command:memory", by=ANA)
    assert "`/memory add persona fact` Tell a persona" in group and "switch" not in group
    assert "- `fact`: A fact about yourself" in await world.command('help "/memory add"', by=ANA)
    assert "No command that you may use" in await world.command("help channel", by=ANA)


async def test_a_missing_value_is_described_and_the_advice_works(world):
    said = await world.command("memory add Mira", by=ANA)
    assert said.startswith('`fact` is missing: a fact about yourself. Add it as `fact:"…"`.')
    assert "will remember" in await world.command('memory add Mira fact:"I keep bees"', by=ANA)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("persona:Mira query:bees", {"persona": "Mira", "query": "bees"}),
        ('query: "my bees" persona=Mira', {"persona": "Mira", "query": "my bees"}),
        ("Mira query:https://example.org", {"persona": "Mira", "query": "https://example.org"}),
        ("Mira https://example.org", {"persona": "Mira", "query": "https://example.org"}),
        ("Mira subquery:bees", {"persona": "Mira", "query": "subquery:bees"}),
        ("Mira a=b", {"persona": "Mira", "query": "a=b"}),
        ('Mira "persona:Rook"', {"persona": "Mira", "query": "persona:Rook"}),
    ],
)
async def test_an_option_is_named_with_a_colon_or_an_equals_sign_and_other_words_stay_whole(world, typed, values):
    assert world.hearth.controls.parse(f"/memory search {typed}")[1] == values


async def test_privacy_is_told_in_short_points_that_fit_one_message(world):
    said = await world.command("privacy", by=ANA)
    assert len(said) < 2000 and max(map(len, said.splitlines())) < 260


async def test_auto_says_when_the_servers_profile_still_holds(world):
    assert "name now decides" in await world.command("channel profile auto")
    await world.command("channel profile game server")
    assert "the game profile still holds" in await world.command("channel profile auto")
