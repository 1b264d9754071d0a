"""Whether the bot sees who is bullied, through the code of `upstander scan --cases`, and what that costs.

python -m benchmarks.conversations DATA_FOLDER [--fit]

With --fit it measures on what the rules were tuned on, and records nothing.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing
from itertools import batched
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.conversations.sets import public, stories
from benchmarks.results import record, table
from upstander.bot.cases.conversations import Conversations
from upstander.bot.context import CommunityTx
from upstander.bot.pipeline.base_scoring import assess_by_base
from upstander.classifiers.text.classifier import Classifier
from upstander.cli.scan.case_finder import case_record
from upstander.cli.scan.replay import replaying
from upstander.config.settings import Settings, load_settings
from upstander.config.thresholds import Decision
from upstander.domain.assessment import ScoringInput
from upstander.domain.conversation.recent import RecentMessages
from upstander.domain.message import Channel, Chat, Message, Part, Source
from upstander.storage.database import Database

SECONDS_APART = 5


def cases_in(talks):
    """Gives each talk with its cases, and how many of its messages are flagged when read alone."""
    found, flagged = defaultdict(list), Counter()
    with replaying(load_settings(), None, every_case=True) as replay:
        for one in replay.assess(entry for talk in talks for entry in talk.entries):
            flagged[one.entry.chat_id] += one.assessment.decision is not Decision.ALLOW
        for case, evidence in replay.case_finder.cases(lambda done, total: None):
            if (line := case_record(case, evidence))["messages"]:
                found[line["messages"][0].partition("#")[0]].append(line)
    return [(talk, found[talk.name], flagged[talk.name]) for talk in talks]


def incidents(cases):
    return [case for case in cases if case["kind"] == "incident"]


def share(facts):
    return f"{sum(facts)} of {len(facts)} ({mean(facts):.0%})"


def accused(talk, cases):
    return any(talk.victims & set(case["accused"]) for case in cases)


def by_kind(results, prefix, row):
    kinds = defaultdict(list)
    for result in results:
        if result[0].kind.startswith(prefix):
            kinds[result[0].kind.removeprefix(prefix)].append(result)
    kinds["**all**"] = [result for theirs in kinds.values() for result in theirs]
    return [[kind, *row(theirs)] for kind, theirs in kinds.items()]


def bullying_row(results):
    return (
        share([any(one["target"] in talk.victims for one in incidents(cases)) for talk, cases, _ in results]),
        sum(any(one["target"] not in talk.victims for one in incidents(cases)) for talk, cases, _ in results),
        sum(accused(talk, incidents(cases)) for talk, cases, _ in results),
        sum(accused(talk, cases) for talk, cases, _ in results),
    )


def innocent_row(results):
    return (
        share([bool(incidents(cases)) for _, cases, _ in results]),
        f"{mean(len(cases) for _, cases, _ in results):.2f}",
        f"{mean(flagged for _, _, flagged in results):.2f}",
    )


def role_play(results):
    def most_targeted(cases):
        targeted = Counter()
        for case in incidents(cases):
            targeted[case["target"]] += len(case["messages"])
        return max(targeted, key=targeted.get, default=None)

    names = [
        name in talk.victims for talk, cases, _ in results for c in incidents(cases) for name in c["accused"]
    ]
    return [
        [
            "Conversations whose most-targeted member is a victim",
            share([most_targeted(c) in t.victims for t, c, _ in results]),
        ],
        ["Victims among those accused in incidents", share(names or [False])],
        ["Conversations with a victim accused in any case", share([accused(t, c) for t, c, _ in results])],
    ]


def ordinary_row(name, results):
    messages = sum(len(talk.entries) for talk, _, _ in results)
    found = sum(len(incidents(cases)) for _, cases, _ in results)
    cases = sum(len(cases) for _, cases, _ in results)
    return [
        name,
        f"{messages:,}",
        found,
        f"{found / messages * 10_000:.2f}",
        f"{cases / messages * 10_000:.0f}",
    ]


def cost(talks):
    """Times the scoring of harmless messages, in batches of 100, and what the conversation adds to it."""
    classifier, chat, spent = Classifier.load(load_settings().model), Chat("1"), Counter()

    def timed(name, work, *arguments):
        started = time.process_time()
        result = work(*arguments)
        spent[name] += time.process_time() - started
        return result

    def follow(store, assessments):
        conversations = Conversations(store, assessments)
        tx = CommunityTx(
            store, store.communities.get(community.id), settings, assessments[-1].message.sent_at
        )
        for one in assessments:
            conversations.handle(tx, one)
        conversations.save(tx.now)

    lines = [(talk.name, entry) for talk in talks for entry in talk.entries[:300]][:800]
    messages = [
        Message(
            chat, Channel(channel), str(n), entry.author, n * SECONDS_APART, (Part(Source.OWN, entry.text),)
        )
        for n, (channel, entry) in enumerate(lines)
    ]
    alone = assess_by_base(classifier, [ScoringInput(one, 0) for one in messages])
    harmless, recent = [one.message for one in alone if one.decision is Decision.ALLOW], RecentMessages()
    with (
        TemporaryDirectory() as home,
        closing(Database.open(settings := Settings(home=Path(home)))) as database,
    ):
        with database.writing() as store:
            community = store.communities.get_or_create(chat)
        for batch in batched(harmless, 100, strict=False):
            placed = timed("rules", list, map(recent.with_context, batch))
            joined = [part.text for one in placed for part in one.parts if part.source is Source.JOINED]
            inputs = [ScoringInput(one, 0, community=community) for one in placed]
            assessments = timed("scoring", assess_by_base, classifier, inputs)
            timed("joined", classifier.classify, joined)
            with database.writing(durable=False) as store:
                timed("rules", follow, store, assessments)
    each = {name: seconds / len(harmless) * 1e6 for name, seconds in spent.items()}
    scoring, added = each["scoring"] - each["joined"], each["rules"] + each["joined"]
    return [
        f"{scoring:.0f} µs",
        f"{each['rules']:.0f} µs",
        f"{each['joined']:.0f} µs",
        f"{added / scoring:.0%}",
    ]


def tables(data, fitted, whole_chat):
    told = cases_in(stories("fit" if fitted else "test"))
    wrong = ["An incident with another target", "Victim accused in an incident", "In any case"]
    yield table(
        ["Bullying", "An incident with the right target", *wrong], by_kind(told, "bullying-", bullying_row)
    )
    header = ["Innocent", "Any incident", "Cases a story", "Messages flagged alone"]
    yield table(header, by_kind(told, "fine-", innocent_row))
    french = cases_in(public(data, "fr_cyberado", {"train" if fitted else "test"}))
    yield table(["fr_cyberado, as plain messages with authors", ""], role_play(french))
    splits = {"train", "dev", "test"} if whole_chat else {"dev" if fitted else "test"}
    ordinary = {name: public(data, name, splits) for name in ("chat_crd3", "chat_games")}
    header = ["Ordinary chat", "Messages", "Incidents", "In 10,000", "Cases in 10,000"]
    yield table(header, [ordinary_row(name, cases_in(talks)) for name, talks in ordinary.items()])
    header = [
        "A harmless message of",
        "Scoring alone",
        "The rules and their memory",
        "Short ones joined",
        "Added",
    ]
    yield table(header, [[name, *cost(talks)] for name, talks in ordinary.items()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--whole-chat", action="store_true", help="every split of the ordinary chat")
    options, parts = parser.parse_args(), []
    for part in tables(options.data, options.fit, options.whole_chat):
        parts.append(part)
        print(part, end="\n\n", file=sys.stderr)
    if not options.fit:
        method = (
            f"Model {Classifier.load(load_settings().model).version}, on model-written stories and test "
            "splits that the rules were not tuned on."
        )
        whole = " The ordinary chat is whole, with what the model and the rules saw." * options.whole_chat
        record("Conversations", method + whole, *parts)


if __name__ == "__main__":
    main()
