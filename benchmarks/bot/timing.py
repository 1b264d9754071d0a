"""How long each thing that a user calls takes: on the command line and in chat."""

import argparse
import itertools
import json
import statistics
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.bot import traffic
from benchmarks.bot.large_database import timed
from benchmarks.results import record, table
from tests.fakes.bot_process import BotProcess
from tests.pictures import captioned, encoded, photo
from tests.stories.club import Club
from tests.stories.hand import Hand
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

    rows = [[f"`{line}`", seconds(line), ""] for line in ("--help", "demo")]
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
        rows.append([f"`{name}`", *(seconds(f"{name} {rest}", size) for size in ("small", "large"))])
    trained = seconds("train {0}.jsonl --out model --scorer ngrams", "large")
    rows.append(["`train --scorer ngrams`", "", trained])
    rows += [[f"`{name}`", seconds(f"{name} copy.db"), ""] for name in ("backup", "restore")]
    with traffic.STAGES["discord"]() as fake:
        bot = BotProcess(folder / "new", fake)
        rows.append(["`run`, until it is connected", f"{timed(bot.start):.2f}", ""])
        try:
            for name, typed in (("doctor", None), ("init", "\n\nscores\n")):
                rows.append([f"`{name}`", f"{timed(partial(_succeed, bot, name, typed=typed)):.2f}", ""])
        finally:
            bot.stop()
    record(
        "The command line",
        f"One call of each, by the clock, with the start of Python. Small is {SMALL} messages or labels, one "
        f"word, or 640 × 480 pixels; large is {LARGE:,}, {MAX_CHARACTERS:,} characters, or 4,000 × 3,000.",
        table(["Command", "Small, s", "Large, s"], rows),
    )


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
    slowest = max(times, key=times.get)
    record(
        "Chat commands",
        f"Each of {len(times)} commands and buttons is given once through `upstander run` and the Discord "
        "stand-in, which looks for an answer every 20 ms. There is one case, so some answers are refusals.",
        f"The median is {1000 * statistics.median(times.values()):.0f} ms, and the slowest is `{slowest}`, "
        f"at {1000 * times[slowest]:.0f} ms.",
    )


def main():
    parts = {part.__name__: part for part in (command_line, chat)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"some of: {', '.join(parts)}")
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
