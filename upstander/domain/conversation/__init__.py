"""Reads a conversation from signals, ids and times: who is meant, how they take it, what it adds up to.

`reading` takes a message through the rest. `recent` holds the last lines in memory.
`turns` keeps a channel's recent past, `names` and `targets` find who is meant, `tone` tells an attack from
banter or hitting back, `patterns` finds incidents, and `floods` finds raids and runs.
"""
