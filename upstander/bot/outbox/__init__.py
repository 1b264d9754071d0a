"""Carrying out what the outbox holds."""
