"""Fits the weights of `upstander/domain/conversation/targets.py`, and prints them.

python -m benchmarks.conversations_fit DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.conversation_sets import public, stories
from upstander.bot.pipeline.base_scoring import assess_by_base
from upstander.classifiers.text.classifier import Classifier
from upstander.cli.scan.messages import MessageBuilder, id_in_file
from upstander.config.settings import load_settings
from upstander.domain.assessment import ScoringInput
from upstander.domain.community import aimed_at
from upstander.domain.conversation import targets
from upstander.domain.conversation.reading import follow
from upstander.domain.conversation.tone import own_words, read_turn
from upstander.domain.conversation.turns import Conversation

# A line of a public set counts for less than a line of a story, as there are many more.
SHARES = {"fr_cyberado": 0.15, "chat_crd3": 0.3, "chat_games": 0.3}
SHRINKAGE, ROUNDS = 0.3, 4


def assessed(classifier, talk):
    messages = map(MessageBuilder().message, talk.entries)
    return assess_by_base(classifier, [ScoringInput(one, one.sent_at) for one in messages])


def choices(talk, assessments):
    """Gives, for each hostile line whose target is known: the clues, the right answers, and a weight."""
    conversation = Conversation()
    for one in assessments:
        turn, own = read_turn(conversation, one, one.message.sent_at), own_words(one)
        meant, signals = talk.meant.get(id_in_file(one.message.id)), {**own.categories, **own.signals}
        if turn.hostility and meant is not None:
            addressed = [member.id for member in aimed_at(one.message)]
            clues = targets.clues_for(conversation, turn, own.text, signals, addressed)
            if not targets.is_plain(clues, signals, addressed):
                right = (meant & clues.keys()) or {targets.NOBODY}
                yield clues, right, turn.hostility * SHARES.get(talk.kind, 1.0)
        follow(conversation, one, one.message.sent_at, lambda members: ([], set()))


def fit(samples):
    """A conditional logit: the weights under which the right answers are likeliest."""
    names = sorted({name for clues, _, _ in samples for theirs in clues.values() for name in theirs})
    rows = np.array(
        [[theirs.get(name, 0.0) for name in names] for c, _, _ in samples for theirs in c.values()]
    )
    right = np.array([member in answers for clues, answers, _ in samples for member in clues])
    sample = np.array([n for n, (clues, _, _) in enumerate(samples) for _ in clues])
    counts = np.array([weight for _, _, weight in samples])

    def loss(weights):
        odds = np.exp(rows @ weights)
        every, wanted = np.bincount(sample, odds), np.bincount(sample, odds * right)
        slope = counts[sample] * odds * (1 / every[sample] - right / wanted[sample])
        value = counts @ np.log(every / wanted) + SHRINKAGE * weights @ weights / 2
        return value, rows.T @ slope + SHRINKAGE * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(1).tolist(), strict=True))


def refit(talks):
    """Some clues depend on the targets found before, so the fit is repeated on its own answers."""
    for _ in range(ROUNDS):
        targets.WEIGHTS = fit([one for talk, assessments in talks for one in choices(talk, assessments)])
    return targets.WEIGHTS


def talks_to_fit(data):
    sets = (("fr_cyberado", "train"), ("chat_crd3", "dev"), ("chat_games", "train"))
    return stories("fit") + [talk for name, split in sets for talk in public(data, name, {split})]


if __name__ == "__main__":
    model = Classifier.load(load_settings().model)
    print("WEIGHTS =", refit([(talk, assessed(model, talk)) for talk in talks_to_fit(Path(sys.argv[1]))]))
