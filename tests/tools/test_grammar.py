from datetime import UTC, datetime

import pytest

from bot.tools.grammar import fact_in, place_in, reminder_in, roll_in, sum_in

NOW = datetime(2026, 3, 4, 12, tzinfo=UTC)  # a Wednesday

# Model-written and model-labelled.
SUMS = {
    "what is 4817 * 23": "4817 * 23",
    "whats forty two times nineteen?": "42 * 19",
    "how much is 15 percent of $1,240": "15% of 1240",
    "take 38 away from 512 for me": "512 - 38",
    "what's the square root of 7569": "sqrt(7569)",
    "we owe 96.60, split between 4 of us": None,
    "quick one: (12 + 7) x 3": "(12 + 7) * 3",
    "2 to the power of 20 please": "2^20",
}
ROLLS = {
    "roll 2d6+3": "2d6+3",
    "gimme a d20 with advantage": "2d20kh1",
    "throw three dice": "3d6",
    "roll an eight-sided die for me": "d8",
    "flip a coin will you": "d2",
    "pick a number between 5 and 10": "d6+4",
}
PLACES = {
    "what time is it?": None,
    "what's the time in New York right now": "New York",
    "how late is it over in Tokyo?": "Tokyo",
    "got the time in here?": None,
}
REMINDERS = {
    "remind me in 10 minutes to stretch": {"about": "stretch", "in_minutes": 10},
    "remind me to take the bread out in half an hour": {"about": "take the bread out", "in_minutes": 30},
    "ping me in 1h30m about the raid": {"about": "the raid", "in_minutes": 90},
    "can you remind me at 5pm to ring Jo?": {"about": "ring Jo", "at": "17:00"},
    "remind me tomorrow morning at 8 to pack": {"about": "pack", "at": "2026-03-05 08:00"},
    "remind me every weekday at 9am to log in": {"about": "log in", "at": "09:00", "repeat": "weekdays"},
    "remind me to buy milk": None,
}
FACTS = {
    "remember this: my cat is called Toast": "my cat is called Toast",
    "please remember that I'm allergic to walnuts": "I'm allergic to walnuts",
    "I work nights, keep that in mind": "I work nights",
    "make a note that my sister lives in Leeds": "my sister lives in Leeds",
    "remember this": None,
}
MORE_SUMS = {
    "one hundred and five plus 2.5 million": "105 + 2500000",
    "the average of 4, 8 and 15": "mean(4, 8, 15)",
    "what's -5 times 3!": "-5 * 3",
    "solve 3x + 5 = 20": None,
    "5k plus 20": None,
    "divide that by two": None,
}
MORE_REMINDERS = {
    "set a timer for an hour and a half": {"about": "", "in_minutes": 90},
    "remind me on friday at 17:30 to pay": {"about": "pay", "at": "2026-03-06 17:30"},
    "remind me in two days at noon to pay": {"about": "pay", "at": "2026-03-06 12:00"},
    "remind me at 7 to eat": None,
    "remind me on the 12th at 5pm to pay": None,
    "remind me at 5pm EST to pay": None,
    "remind me at 99pm": None,
}
CASES = [
    (sum_in, SUMS | MORE_SUMS),
    (roll_in, ROLLS | {"roll a d20 and then 2d6": None, "roll my stats": None}),
    (place_in, PLACES),
    (lambda text: reminder_in(text, NOW), REMINDERS | MORE_REMINDERS),
    (fact_in, FACTS | {"remember that Ben is a thief": None, "remember this for me": None}),
]


@pytest.mark.parametrize(("read", "line", "wanted"), [(read, *case) for read, lines in CASES for case in lines.items()])
def test_a_line_gives_its_arguments_or_none(read, line, wanted):
    assert read(line) == wanted
