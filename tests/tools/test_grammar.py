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
    "make a note that my flat is in Leeds": "my flat is in Leeds",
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
# Each is read whole or not at all, since a part of it would give a wrong answer.
TRICKY_SUMS = {
    "negative 5 times 3": "-5 * 3",
    "minus 5 times 3": "-5 * 3",
    "4 squared minus 3": "4^2 - 3",
    "5! + 3!": "5! + 3!",
    "what is 5!": "5!",
    "2 plus 3 factorial": "2 + factorial(3)",
    "twice the sum of 3 and 4": "2 * (3 + 4)",
    "the sum of 1,000 and 2,500": "1000 + 2500",
    "subtract 3 from 10 times 2": "(10 - 3) * 2",
    "10 divided by 1/2": "10 / (1/2)",
    "square root of 1/4": "sqrt(1/4)",
    "-3 squared": "(-3)^2",
    "log base 2 of 8": "log(8, 2)",
    "sin 30 degrees": "sin(30°)",
    "exp(2) + 1": "exp(2) + 1",
    "the remainder of 100 divided by 7": "100 mod 7",
    "a third of 90 plus 2": None,
    "half a million times 2": None,
    "12 times 3 dozen": None,
    "add 5 and 3 and double it": None,
    "n + 5 * 2": None,
    "2024-05-01 + 30": None,
}
TRICKY_ROLLS = {
    "roll a d20 with a +5 modifier": "d20+5",
    "roll initiative + 3": "d20+3",
    "4d6 drop lowest": "4d6dl",
    "roll 2d20 with advantage": "2d20kh1",
    "roll a d20 without advantage": "d20",
    "roll a d20 against DC 15": "d20",
    "roll percentile dice": "d100",
    "throw 5 dice with 10 sides each": "5d10",
    "pick a number between 1 and 1,000": "d1000",
    "roll a d4 twice": None,
    "roll a d6 with advantage": None,
    "roll 2d6 * 10": None,
    "flip a coin 5 times": None,
    "I would rather die": None,
}
TRICKY_REMINDERS = {
    "remind me tonight at 1 to sleep": {"about": "sleep", "at": "01:00"},
    "remind me on friday at midnight to pay": {"about": "pay", "at": "2026-03-07 00:00"},
    "remind me at 05:30 p.m. to pay": {"about": "pay", "at": "17:30"},
    "remind me tmrw to pay at 5pm": {"about": "pay", "at": "2026-03-05 17:00"},
    "remind me at 9am to pay every monday": {"about": "pay", "at": "2026-03-09 09:00", "repeat": "weekly"},
    "remind me at 9am about the talk at 3pm": {"about": "the talk at 3pm", "at": "09:00"},
    "remind me at 5pm to go in 10 minutes early": {"about": "go in 10 minutes early", "at": "17:00"},
    "remind me in 5 min to say thanks": {"about": "say thanks", "in_minutes": 5},
    "in 5 minutes, could you remind me to pay? thanks": {"about": "pay", "in_minutes": 5},
    "I need to ring Jo, remind me in 5 minutes": {"about": "I need to ring Jo", "in_minutes": 5},
    "set an alarm for 7am for my 2 hour run": {"about": "my 2 hour run", "at": "07:00"},
    "start a 90 second timer": {"about": "", "in_minutes": 1.5},
    "remind me at 5:30 to leave": None,
    "remind me at 8 to book movie night": None,
    "remind me at 5pm to buy tickets for friday": None,
    "remind me tomorrow that the exam is in 3 days": None,
    "remind me about the talk at 3pm at 2pm": None,
    "remind me an hour before the talk at 3pm": None,
    "remind me at quarter to 6pm to pay": None,
    "remind me in 2 months at 5pm to pay": None,
    "remind me in 1h30 to pay": None,
    "remind me to pay on Jan 5 at 5pm": None,
    "remind me on mondays at 9am to pay": None,
    "remind me at 5pm London time to pay": None,
    "remind me at 5pm and 8pm to pay": None,
    "set a timer for three quarters of an hour": None,
}
TRICKY_FACTS = {
    "I live in a log cabin, remember that": "I live in a log cabin",
    "I save stamps remember that": "I save stamps",
    "don't remember that I like cats": None,
    "do you remember my name": None,
    "can you remember something for me": None,
    "I'd like you to remember that I row": "I row",
}
OF_THE_SPEAKER = [
    "I live with my sister",
    "I have two kids",
    "my birthday is on 3 May",
    "on Mondays I work late",
    "green is my favourite colour",
    "I know some French",
    "I think I'm allergic to cats",
    "I like Leeds and York",
]
OF_OTHERS = [
    "my friend Ben is a thief",
    "my sister lives in Leeds",
    "my best friend's phone number is 555 0100",
    "our next-door neighbour drinks",
    "Ben owes me money",
    "ben stole my bike",
    "I think Ben is a thief",
    "I heard that my boss got arrested",
    "I like tea and my flatmate is gay",
    "I like tea, but Ben is a thief",
    "I have a cousin who is in prison",
    "I work with Ben and he steals",
]
CASES = [
    (fact_in, {f"remember that {fact}": fact for fact in OF_THE_SPEAKER}),
    (fact_in, {f"remember that {fact}": None for fact in OF_OTHERS}),
    (sum_in, TRICKY_SUMS),
    (roll_in, TRICKY_ROLLS),
    (lambda text: reminder_in(text, NOW), TRICKY_REMINDERS),
    (fact_in, TRICKY_FACTS),
    (sum_in, SUMS | MORE_SUMS),
    (roll_in, ROLLS | {"roll a d20 and then 2d6": None, "roll my stats": None}),
    (place_in, PLACES),
    (lambda text: reminder_in(text, NOW), REMINDERS | MORE_REMINDERS),
    (fact_in, FACTS | {"remember that Ben is a thief": None, "remember this for me": None}),
]


@pytest.mark.parametrize(("read", "line", "wanted"), [(read, *case) for read, lines in CASES for case in lines.items()])
def test_a_line_gives_its_arguments_or_none(read, line, wanted):
    assert read(line) == wanted


@pytest.mark.parametrize(
    ("wish", "answers", "at"),
    [
        ("remind me tomorrow to pay", ["5pm"], "2026-03-05 17:00"),
        ("remind me at 7 to pay", ["make it 7pm"], "19:00"),
        ("remind me at 7 to pay", ["in the evening"], "19:00"),
        ("remind me to pay", ["friday", "at noon"], "2026-03-06 12:00"),
        ("remind me on the 12th to pay", ["at 5pm"], None),
        ("remind me at 5pm EST to pay", ["today at 10pm"], "2026-03-04 22:00"),
    ],
)
def test_answers_complete_or_replace_the_time(wish, answers, at):
    assert reminder_in(wish, NOW, answers) == (at and {"about": "pay", "at": at})
