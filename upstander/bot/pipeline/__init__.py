"""A message's way, in the order in which to read the modules:

intake → inbox (or jetstream) → consumers → process → scoring → `bot.cases` → `bot.outbox`

`scoring` uses `model_cache` and `wordlists`; `process` uses `names` and `counters`.
"""
