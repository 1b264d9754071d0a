"""The pipeline, commands and cards, and an adapter for each platform."""
