"""The tools that need nothing from the engine. One that is not configured is left out."""

from bot.llm import Gateway
from bot.settings import Settings
from bot.tools.calculation import calculate
from bot.tools.calendar import current_time
from bot.tools.dice import roll_dice
from bot.tools.toolbox import Tool


def configured_tools(settings: Settings, gateway: Gateway) -> list[Tool]:
    return [calculate, current_time, roll_dice]
