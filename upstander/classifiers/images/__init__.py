"""Pictures in, verdicts out.

The bot's own process imports only `limits`, `process`, `known` and `verdict`. Decoders and networks
load in the child that `process` starts.
"""
