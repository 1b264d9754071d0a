"""A message's way, in the order in which to read the modules:

1. `intake` takes it from an adapter, and `fairness` says how long its author must wait under load.
2. `inbox`, or `jetstream` in a cluster, keeps it until it is done.
3. `consumers` takes its words from there; `attachments` downloads and reads its files.
4. `process` has it judged, then records its verdict, case and actions in one transaction.
5. `base_scoring` judges it by the base models, the policy and `wordlists`.
6. `scoring` adds what the community has taught the bot, from `model_cache`.
7. `counters` counts it, and `names` judges its author's name.

From `process` the way goes on through `bot.cases` and `bot.outbox`.
"""
