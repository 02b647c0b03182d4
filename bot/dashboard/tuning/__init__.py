"""Changing when the cast speaks, and trying a change on some chat first."""
