"""A tool's arguments, read from an English line with no model. Which tool is wanted has been judged already."""

from bot.tools.grammar.facts import fact_in
from bot.tools.grammar.reminders import is_a_time, is_about_old_reminders, reminder_in
from bot.tools.grammar.rolls import COIN, roll_in
from bot.tools.grammar.sums import sum_in
from bot.tools.grammar.times import is_about_another_time, place_in

MAX_LENGTH = 600  # of a line, which bounds the cost of the patterns

__all__ = [
    "COIN",
    "MAX_LENGTH",
    "fact_in",
    "is_a_time",
    "is_about_another_time",
    "is_about_old_reminders",
    "place_in",
    "reminder_in",
    "roll_in",
    "sum_in",
]
