"""The engine. It knows nothing of Discord."""

from bot.aliases import keep_old_paths

keep_old_paths()
