"""Moderation added to an existing bot."""
