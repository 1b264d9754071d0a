"""Fits the `WEIGHTS` of `targets.py` and `patterns.py` in `domain/conversation/`, and writes them there.

python -m benchmarks.conversations.fit DATA_FOLDER
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.conversations.sets import public, stories
from upstander.bot.pipeline.base_scoring import assess_by_base
from upstander.classifiers.text.classifier import Classifier
from upstander.cli.scan.messages import MessageBuilder, id_in_file
from upstander.config.settings import load_settings
from upstander.domain.assessment import ScoringInput
from upstander.domain.community import aimed_at
from upstander.domain.conversation import patterns, targets
from upstander.domain.conversation.reading import follow, history_of
from upstander.domain.conversation.tone import own_words, read_turn
from upstander.domain.conversation.turns import Conversation

# A line of a public set counts for less than a line of a story, as there are many more.
SHARES = {"fr_cyberado": 0.15, "chat_crd3": 0.3, "chat_games": 0.3}
SHRINKAGE, ROUNDS = 0.3, 2
# A false incident costs this many missed ones.
FALSE_ALARM = 1.7
# The clues that can only speak for an incident. The others can only speak against one.
FOR = ("sure", "guessed", "messages", "days_apart", "hurt", "hit_back", "defended", "attackers_unaimed")


def assessed(classifier, talk):
    messages = map(MessageBuilder().message, talk.entries)
    return assess_by_base(classifier, [ScoringInput(one, one.sent_at) for one in messages])


def words_in(assessments):
    def words_of(turns):
        wanted = {turn.message for turn in turns}
        return {one.message.id: own_words(one).text for one in assessments if one.message.id in wanted}

    return words_of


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
        follow(conversation, one, one.message.sent_at, lambda members: ([], set()), words_in(assessments))


def fit_targets(samples):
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


def moments(talk, assessments):
    """Gives, for each member who is attacked, the clues at each moment that could raise an incident."""
    conversation, kept, found = Conversation(), {}, defaultdict(list)

    def recall(members):
        return [turn for turn in kept.values() if turn.author in members or turn.target in members], set()

    for one in assessments:
        now = one.message.sent_at
        reading = follow(conversation, one, now, recall, words_in(assessments))
        kept |= {turn.message: turn for turn in (*reading.claimed, *[reading.turn] * reading.worth_keeping)}
        if reading.victim:
            history = history_of(conversation, recall([reading.turn.author, reading.victim])[0], reading.turn)
            attacks = patterns.attacks_on(conversation, [*history, reading.turn], reading.victim, now)
            if clues := patterns.clues_for(conversation, [*history, reading.turn], attacks, now):
                found[reading.victim].append(clues)
    return found


def fit_incidents(talks):
    """A logistic regression in which a member's most telling moment stands for them."""
    groups = [
        (clues, target in talk.victims, 0.5 if talk.kind == "fr_cyberado" else 1.0)
        for talk, assessments in talks
        for target, clues in moments(talk, assessments).items()
    ]
    names = list(groups[0][0][0])
    rows = np.array([list(one.values()) for clues, _, _ in groups for one in clues])
    group = np.array([n for n, (clues, _, _) in enumerate(groups) for _ in clues])
    truth = np.array([bullied for _, bullied, _ in groups])
    counts = np.array([share for _, _, share in groups]) * np.where(truth, 1, FALSE_ALARM)
    shrinkage = SHRINKAGE * (np.array(names) != "always")

    def loss(weights):
        logits = rows @ weights
        best = np.lexsort((logits, group))[np.cumsum(np.bincount(group)) - 1]
        value = counts @ (np.logaddexp(0, logits[best]) - truth * logits[best])
        slope = rows[best].T @ (counts * (expit(logits[best]) - truth))
        return value + shrinkage @ weights**2 / 2, slope + shrinkage * weights

    signs = [(0, None) if name in FOR else (None, None) if name == "always" else (None, 0) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=signs).x
    return dict(zip(names, best.round(1).tolist(), strict=True))


def refit(talks):
    """Some clues depend on the targets found before, so their fit is repeated on its own answers."""
    for _ in range(ROUNDS):
        targets.WEIGHTS = fit_targets([one for talk, theirs in talks for one in choices(talk, theirs)])
    patterns.WEIGHTS = fit_incidents(talks)


def talks_to_fit(data):
    sets = (("fr_cyberado", "train"), ("chat_crd3", "dev"), ("chat_games", "train"))
    return stories("fit") + [talk for name, split in sets for talk in public(data, name, {split})]


def write(module):
    path, lines = Path(module.__file__), (f'    "{name}": {w + 0.0},\n' for name, w in module.WEIGHTS.items())
    source = re.sub(r"(?s)WEIGHTS = \{.*?\}", f"WEIGHTS = {{\n{''.join(lines)}}}", path.read_text(), count=1)
    path.write_text(source)


if __name__ == "__main__":
    model = Classifier.load(load_settings().model)
    refit([(talk, assessed(model, talk)) for talk in talks_to_fit(Path(sys.argv[1]))])
    write(targets)
    write(patterns)
