"""Cuts a vocabulary of 250,000 pieces down to those that chat needs."""

import json
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from upstander.classifiers.text.normalise import plain_letters

# How many tokens of the encoder's own pre-training text weigh against the rows at hand.
# They keep the common pieces of languages that have no rows.
_PRIOR_TOKENS = 5e6
# A text with a character that has no piece cannot be spelt out at all.
_CHARACTER_BONUS = 30


def prune(
    tokenizer: Tokenizer, tokens: Sequence[Sequence[int]], size: int
) -> tuple[Tokenizer, NDArray[np.intp]]:
    """Gives a tokenizer of at most `size` pieces, and where each stood before. Only a unigram one is cut."""
    compiled = tokenizer.compile()
    config = json.loads(tokenizer.to_str())
    if config["model"]["type"] != "Unigram":
        return tokenizer, np.arange(compiled.get_vocab_size())
    pieces = config["model"]["vocab"]
    used = chain.from_iterable(tokens)
    worth = np.bincount(np.fromiter(used, np.intp), minlength=len(pieces)).astype(float)
    for index, (piece, log_chance) in enumerate(pieces):
        worth[index] += _PRIOR_TOKENS * np.exp(log_chance) * (_CHARACTER_BONUS if len(piece) == 1 else 1)
        if plain_letters(piece) != piece:
            worth[index] = 0
    # The marks of a text's start and end must keep their numbers.
    marks = 1 + max(*compiled.encode("").ids, config["model"]["unk_id"])
    worth[:marks] = np.inf
    kept = np.sort(np.argsort(-worth, kind="stable")[:size])
    # Members may type "</s>", which has to stay plain text.
    config["added_tokens"] = []
    config["model"]["vocab"] = [[f" {piece}", 0] for piece, _ in pieces[:marks]]
    config["model"]["vocab"] += [pieces[index] for index in kept[marks:]]
    return Tokenizer.from_str(json.dumps(config)), kept
