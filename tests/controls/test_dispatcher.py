from dataclasses import dataclass
from typing import Annotated

import pytest

from bot.audience import Audience, Grant
from bot.cli.terminal_venue import TerminalVenue
from bot.controls import Answer, Caller, Done, Failure, Option, Refusal, RefusalError, Result, command
from bot.events import Room
from bot.llm import ModelError
from bot.venue import Button
from bot.wording import Catalogue
from tests.world import ANA, BEN, GENERAL, OWNER

AS_ANA, AS_OWNER = Caller(author=ANA, room=GENERAL), Caller(author=OWNER, room=GENERAL)
TRAIT = {"persona": "Mira", "name": "powers", "description": "Knows 2**8."}


def group_with(*paths, body=lambda: Answer("Rolled."), **marks):
    def method(path):
        async def run(self, caller):
            """Roll a die."""
            return body()

        return command(path, **marks)(run)

    return type("Dice", (), {f"run_{index}": method(path) for index, path in enumerate(paths)})()


async def test_a_success_a_refusal_and_a_failure_are_told_apart_by_type_and_code(world):
    execute = world.hearth.controls.execute
    assert await execute(AS_OWNER, "mute", {"minutes": "5"}) == Done("rooms.muted", {"minutes": 5})
    assert await execute(AS_ANA, "mute", {}) == Refusal("commands.needs_moderator")
    assert await execute(AS_ANA, "trait undo", {}) == Refusal("traits.nothing_to_undo")
    assert await execute(AS_ANA, "nonsense", {}) == Refusal("commands.unknown")
    world.model.script["complexity"] = ModelError("down")
    assert await execute(AS_ANA, "trait set", TRAIT) == Failure("commands.model_down")


async def test_a_result_is_data_and_the_terminal_shows_it_without_markup_but_with_peoples_stars(
    world, tmp_path, capsys
):
    await world.hearth.controls.execute(AS_ANA, "trait set", TRAIT)
    listed = await world.hearth.controls.execute(AS_ANA, "trait list", {"persona": "Mira"})
    own = {"name": "powers", "description": "Knows 2**8.", "strength": 0.7, "often": "usually", "is_masked": False}
    assert listed.as_json()["data"]["own"] == [own]
    assert "- **powers** (usually, 0.7): Knows 2**8." in listed.text
    TerminalVenue(tmp_path).tell(listed)
    assert "- powers (usually, 0.7): Knows 2**8." in capsys.readouterr().out


async def test_an_added_command_is_in_help_and_may_answer_or_refuse_in_plain_words(world):
    def refuse():
        raise RefusalError("No {{ dice }}.")

    controls, answer = world.hearth.controls, Answer("**Six**", buttons=(Button("Again", "roll"),))
    controls.add(group_with("roll", body=lambda: answer))
    controls.add(group_with("dice cup shake", body=refuse))
    assert "`/roll`" in (listed := await world.command("help", by=AS_ANA.author))
    assert listed.endswith("`/dice cup shake`")
    assert "Roll a die." in await world.command("help roll", by=AS_ANA.author)
    assert await controls.run(AS_ANA, "roll", {}) == answer
    refusal = await controls.execute(AS_ANA, "dice cup shake", {})
    assert (type(refusal), refusal.text) == (Refusal, "No {{ dice }}.")


async def test_an_added_command_words_its_own_result_and_a_missing_entry_is_still_answered(world, tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "dice.toml").write_text('rolled = "You rolled {{ total }}."')

    @dataclass(frozen=True, kw_only=True)
    class Rolled(Result):
        code: str = "dice.rolled"
        catalogue: Catalogue = Catalogue(tmp_path)  # noqa: RUF009
        total: int

    world.hearth.controls.add(group_with("roll", body=lambda: Rolled(total=4)))
    world.hearth.controls.add(group_with("toss", body=lambda: Done("dice.tossed")))
    assert await world.command("roll") == "You rolled 4."
    assert "Something went wrong" in await world.command("toss")


@pytest.mark.parametrize(
    ("paths", "marks", "problem"),
    [
        (["mute"], {}, "taken"),
        (["trait"], {}, "both a command and a group"),
        (["mute all"], {}, "both a command and a group"),
        (["Roll"], {}, "lower-case"),
        (["roll!"], {}, "lower-case"),
        ([""], {}, "lower-case"),
        (["a b c d"], {}, "3 words"),
        (["fine", "roll"], {"menu": "Roll"}, "menu entry 'Roll' is taken"),
        ([f"dice d{sides}" for sides in range(26)], {}, "only 25"),
    ],
)
async def test_a_group_that_discord_could_not_take_is_refused_whole(world, paths, marks, problem):
    before = dict(world.hearth.controls.commands)
    with pytest.raises(ValueError, match=f"/{paths[-1]} cannot be added: .*{problem}"):
        world.hearth.controls.add(group_with(*paths, **marks))
    assert world.hearth.controls.commands == before


class Scales:
    @command("weigh")
    async def weigh(
        self,
        caller: Caller,
        kilos: Annotated[float, Option("How heavy", least=0)] = 1,
        wet: Annotated[bool, Option("Whether it is wet")] = False,
    ) -> Result:
        return Done("scales.weighed", {"kilos": kilos, "wet": wet})


async def test_values_are_read_from_text_and_a_bad_one_names_its_option(world):
    world.hearth.controls.add(Scales())
    execute = world.hearth.controls.execute
    assert (await execute(AS_ANA, "weigh", {"kilos": " 2.5", "wet": "YES"})).data == {"kilos": 2.5, "wet": True}
    for kilos in ("nan", "inf", "-1", "heavy"):
        assert (await execute(AS_ANA, "weigh", {"kilos": kilos})).text == "`kilos` should be a number of 0 or more."
    assert (await execute(AS_ANA, "weigh", {"wet": "damp"})).text == "`wet` should be yes or no."
    assert (await execute(AS_OWNER, "persona import", {"file": "card.png"})).text == "`file` should be a file."


async def test_the_deferral_channel_is_private_and_opens_no_other_channel_to_a_moderator(world):
    def room_for(member):
        room = Room(id=f"for-{member.id}", server="tavern", audience=Audience((Grant(True, frozenset({member.id})),)))
        return world.venue.rooms.setdefault(room.id, room)

    assert "Everybody can read" in await world.command("deferred channel")
    assert world.hearth.choices.own("tavern").deferral_room is None
    assert "only if everybody who reads here" in await world.command("deferred channel", where=room_for(BEN))
    world.model.classify("COMPLEX_HIGH")
    world.model.script["action"] = {"action": "defer"}
    await world.say("Mira, rule on the guild", where=room_for(ANA))
    assert "rule on the guild" in await world.command("deferred list")
    assert "No question" in await world.command("deferred list", by=BEN, where=room_for(BEN), may_moderate=True)
