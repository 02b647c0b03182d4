"""What a persona can do besides talk."""

from bot.tools.calculation import calculate
from bot.tools.calendar import current_time
from bot.tools.dice import roll_dice
from bot.tools.toolbox import Tool, Toolbox, ToolError, Use, run_calls, tool

BASIC_TOOLS = (calculate, current_time, roll_dice)

__all__ = ["BASIC_TOOLS", "Tool", "ToolError", "Toolbox", "Use", "run_calls", "tool"]
