"""The adapter for Discord. It translates, and decides nothing about moderation."""
