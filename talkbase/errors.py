"""Errors whose message is written for the user."""


class TalkoverError(Exception):
    """A failure that the user can act on. Commands print the message with no traceback."""


class InputError(TalkoverError):
    """A file or array cannot be used. The message names it and the cause."""


class ModelError(TalkoverError):
    """A model cannot be found, fetched or loaded."""


class OptionError(TalkoverError, ValueError):
    """The options are wrong or contradict each other. Commands exit with status 2."""
