"""The root of every error that is meant for a person to read."""


class UpstanderError(Exception):
    """Something a person can mend. The message names the cause and the remedy, and holds no secret."""
