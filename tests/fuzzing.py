"""Hostile text from a seed, and a check that the work on it grows no faster than its length."""

import gc
import time

SIGNS = [
    *" .…-—_*~|`'\"!?,@$&#;:/\\<>[](){}\n\r\t0159aAilxßя山ɹǝ\u202e\u200b\u0301😀\ufdfa㍿\0",
    *("https://", "<@1", "&#", "a ", "you ", "<a:", "](", "n't", "idiot", "👨‍👩‍👧"),
]
# Sixteen times the length costs 16 times as much if the work is linear, and 256 times if it is quadratic.
SHORT, LONG, MOST_GROWTH = 1000, 16_000, 64
NOISE_SECONDS = 0.03


def patterns(chance, count):
    """Functions from a length to a text: each sign repeated, then mixtures, between odd ends."""
    units = SIGNS + ["".join(chance.choices(SIGNS, k=chance.randint(2, 4))) for _ in range(count)]
    for unit in units:
        start, end = chance.choices(SIGNS + [""] * 20, k=2)
        yield lambda length, unit=unit, start=start, end=end: start + unit * (length // len(unit)) + end


def cpu_seconds(work, *arguments):
    """This thread's processor time, which a busy machine hardly changes."""
    gc.disable()
    try:
        began = time.thread_time()
        work(*arguments)
        return time.thread_time() - began
    finally:
        gc.enable()


def is_linear(work, pattern):
    """A first use loads tables, so the work has a second try."""
    return any(
        (cost := cpu_seconds(work, pattern(LONG))) < NOISE_SECONDS
        or cost < MOST_GROWTH * cpu_seconds(work, pattern(SHORT))
        for _ in range(2)
    )
