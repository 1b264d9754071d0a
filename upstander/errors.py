"""The root of every error that is meant for a person to read."""

OWN_FAULT = "The bot met a fault of its own. Its operator can see the log."
"""What is said of any other error, whose message may quote a member."""


class UpstanderError(Exception):
    """Something a person can fix. The message names the cause and the remedy, and holds no secret."""
