"""Discord in, Discord out. No decisions are made here."""

import bot  # noqa: F401 (it keeps our old import paths too)
