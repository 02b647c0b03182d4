"""What a persona can do besides talk."""

from bot.tools.configured import configured_tools
from bot.tools.remembering import MemoryTools
from bot.tools.reminders import ReminderTools
from bot.tools.toolbox import Tool, Toolbox, ToolError, Use, run_calls, tool

__all__ = [
    "MemoryTools",
    "ReminderTools",
    "Tool",
    "ToolError",
    "Toolbox",
    "Use",
    "configured_tools",
    "run_calls",
    "tool",
]
