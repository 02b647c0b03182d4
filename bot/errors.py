"""Errors whose message is written for a person, and is shown without a traceback."""


class ConfigError(Exception):
    """Something the operator set up is wrong. The message names the cause and the remedy."""
