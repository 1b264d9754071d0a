"""Rows that any working scorer can learn in a moment."""

import random

import numpy as np

from upstander.classifiers.text.scorers.base import HEADS, Rows

KINDS = (
    ("idiot", "moron", "loser", "clown", "stupid", "ugly"),
    ("table", "window", "tuesday", "bus", "pencil", "road"),
    ("friend", "lovely", "brilliant", "thanks", "kind", "clever"),
)
FILLER = ("you", "are", "such", "a", "today", "honestly", "game", "mate")


def chat(count, seed):
    """Rows whose first columns of targets are those of `KINDS`."""
    chance = random.Random(seed)
    kinds = [number % len(KINDS) for number in range(count)]
    words = [
        chance.choices(FILLER, k=chance.randint(0, 5)) + chance.choices(KINDS[kind], k=3) for kind in kinds
    ]
    targets = np.eye(len(HEADS), dtype=np.float32)[kinds]
    return Rows(list(map(" ".join, words)), targets, np.ones(count, np.float32))


TRAIN, TEST = chat(450, seed=0), chat(60, seed=1)
