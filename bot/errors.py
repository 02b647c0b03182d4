"""The errors that every layer may meet."""


class ConfigError(Exception):
    """Something the operator set up is wrong. The message names the cause and the remedy, with no traceback."""


class OutdatedError(Exception):
    """Words that this work was drawn from have been taken back, so it may be neither sent to a model nor kept."""
