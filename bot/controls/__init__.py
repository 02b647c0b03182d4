"""What people can ask of the bot itself, from any front end."""

from bot.controls.explaining import explain_heat, explain_trace

__all__ = ["explain_heat", "explain_trace"]
