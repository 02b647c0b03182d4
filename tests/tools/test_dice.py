from itertools import cycle

import pytest

from bot.tools.dice import roll_dice
from bot.tools.toolbox import ToolError


@pytest.mark.parametrize(
    ("notation", "working"),
    [
        ("d20", "[3] = 3"),
        ("2D6 + 3", "[3, 1] + 3 = 7"),
        ("1d8-2d4-1", "[3] - [1, 4] - 1 = -3"),
        ("-1+d%", "- 1 + [3] = 2"),
        ("4d6kh3", "([3, 1, 4, 2] keeping [4, 3, 2]) = 9"),
        ("4d6dl1", "([3, 1, 4, 2] keeping [4, 3, 2]) = 9"),
        ("2d20kl", "([3, 1] keeping [1]) = 1"),
        ("3d6dh1", "([3, 1, 4] keeping [1, 3]) = 4"),
    ],
)
async def test_a_roll_shows_every_die_and_the_total(run, use, notation, working):
    faces = cycle([3, 1, 4, 2])
    use.random.randint = lambda low, high: next(faces)
    assert await run(roll_dice, notation=notation) == f"{notation}: {working}"


async def test_a_die_shows_all_of_its_faces_and_no_others(run):
    totals = {(await run(roll_dice, notation="d4")).rpartition(" ")[2] for _ in range(50)}
    assert totals == {"1", "2", "3", "4"}


@pytest.mark.parametrize(
    "notation",
    [
        "",
        "7",
        "a die",
        "2d",
        "2d6+",
        "2d6 3",
        "2d6*2",
        "d0",
        "0d6+d6",
        "101d6",
        "60d6+60d6",
        "d9999999",
        "2d6kh3",
        "d6dl1",
    ],
)
async def test_a_roll_that_makes_no_sense_or_is_too_big_is_refused(run, notation):
    with pytest.raises(ToolError):
        await run(roll_dice, notation=notation)


async def test_an_endless_notation_is_refused(run):
    with pytest.raises(ToolError, match="characters"):
        await run(roll_dice, notation="d6" + "+1" * 100)
