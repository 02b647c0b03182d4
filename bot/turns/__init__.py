"""A turn: what started it, who owns it, and what came of it."""
