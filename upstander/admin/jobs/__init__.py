"""Scheduled work: what is due, and the process that runs it."""
