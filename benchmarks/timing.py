"""How long each thing that a user calls takes: on the command line, in chat and in Python."""

import argparse
import itertools
import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import traffic
from benchmarks.large_database import timed
from tests.fakes.bot_process import BotProcess
from tests.pictures import captioned, encoded, photo
from tests.stories.club import Club
from tests.stories.hand import Hand
from upstander import Classifier
from upstander.bot.commands import COMMANDS
from upstander.classifiers.text.classifier import MAX_CHARACTERS

SMALL, LARGE = 100, 5000


def long_text():
    return " ".join(itertools.islice(traffic.harmless(), 3000))[:MAX_CHARACTERS]


def command_line(folder):
    for name, size in (("small", SMALL), ("large", LARGE)):
        rows = [(text, 1) for text in itertools.islice(traffic.abusive(), size // 10)]
        rows += [(text, 0) for text in itertools.islice(traffic.harmless(), size - len(rows))]
        lines = (json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
        (folder / f"{name}.jsonl").write_text("".join(lines))
    for name, size in (("small", (640, 480)), ("large", (4000, 3000))):
        picture = captioned("see you on Friday", photo(1, size), type_size=size[0] // 16)
        (folder / f"{name}.jpg").write_bytes(encoded(picture, "JPEG"))

    bot = BotProcess(folder)

    def seconds(line, size=""):
        words, typed = line.format(size).split(), long_text() if size == "large" else "hello"
        return f"{timed(partial(_succeed, bot, *words, typed=typed)):.2f}"

    print("| Command | Small, s | Large, s |\n|---|---|---|")
    for line in ("--help", "demo"):
        print(f"| `{line}` | {seconds(line)} | |", flush=True)
    for name, rest in (
        ("check", "-"),
        ("check --image", "{0}.jpg"),
        ("scan", "{0}.jsonl"),
        ("evaluate", "{0}.jsonl"),
        ("labels import", "{0}.jsonl --community {0}"),
        ("labels export", "--community {0}"),
        ("retrain", "--community {0}"),
        ("models", "--community {0}"),
        ("models rollback", "0 --community {0}"),
        ("report", "--out out --community {0}"),
        ("member record", "1 --community {0}"),
        ("member forget", "1 --yes --community {0}"),
        ("labels retract", "{0}.jsonl --community {0}"),
    ):
        small, large = (seconds(f"{name} {rest}", size) for size in ("small", "large"))
        print(f"| `{name}` | {small} | {large} |", flush=True)
    trained = seconds("train {0}.jsonl --out model --scorer ngrams", "large")
    print(f"| `train --scorer ngrams` | | {trained} |", flush=True)
    for name in ("backup", "restore"):
        print(f"| `{name}` | {seconds(f'{name} copy.db')} | |")
    with traffic.STAGES["discord"]() as fake:
        bot = BotProcess(folder / "new", fake)
        print(f"| `run`, until it is connected | {timed(bot.start):.2f} | |")
        try:
            for name, typed in (("doctor", None), ("init", "\n\nscores\n")):
                print(f"| `{name}` | {timed(partial(_succeed, bot, name, typed=typed)):.2f} | |", flush=True)
        finally:
            bot.stop()


def _succeed(bot, *words, typed):
    done = bot.cli(*words, typed=typed)
    assert done.returncode == 0, done.stdout + done.stderr


def chat(folder):
    with traffic.STAGES["discord"]() as fake, BotProcess(folder, fake) as bot:
        club = Club(bot, fake.community("Lobby"), "Chess club").set_up()
        hand = Hand(club)
        # These two start a process, which would slow whatever came next.
        commands = sorted(COMMANDS, key=lambda command: command.name in ("retrain", "stats"))
        times = {
            command.name: timed(partial(hand.type if command.listed else hand.press, club.owner, command))
            for command in commands
            if command.name != "settings"
        }
    for name, seconds in sorted(times.items(), key=lambda pair: -pair[1]):
        print(f"/{name}: {1000 * seconds:.0f} ms")


def python(_folder):
    print(f"Classifier.load: {timed(Classifier.load):.2f} s")
    classifier, texts, long = (
        Classifier.load(),
        list(itertools.islice(traffic.ordinary(), LARGE)),
        long_text(),
    )
    singly = timed(lambda: [classifier.classify([text]) for text in texts[:1000]])
    print(f"classify, one message: {singly:.2f} ms")
    print(f"classify, {LARGE:,} messages: {timed(partial(classifier.classify, texts)):.2f} s")
    print(f"classify, {len(long):,} characters: {timed(partial(classifier.classify, [long])):.2f} s")


def main():
    parts = {part.__name__: part for part in (command_line, chat, python)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"some of: {', '.join(parts)}")
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
