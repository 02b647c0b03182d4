"""The engine. It knows nothing of Discord."""
