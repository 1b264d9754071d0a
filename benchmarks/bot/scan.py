"""Processor time and peak memory of `upstander scan` as a history grows, beside the classifier alone."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.results import record, table
from upstander import Classifier
from upstander.config.settings import load_settings
from upstander.files.examples import read_examples

DATA = Path(__file__).parents[3] / "shared" / "data"
MEMBERS, SECONDS_APART, SAMPLE = 50, 20, 20_000


def telegram_message(number, text, author, sent_at, reply_to):
    return {
        "id": number,
        "type": "message",
        "date": f"{sent_at:%Y-%m-%dT%H:%M:%S}",
        "date_unixtime": f"{sent_at.timestamp():.0f}",
        "from": f"member {author}",
        "from_id": f"user{author}",
        **({"reply_to_message_id": reply_to} if reply_to else {}),
        "text": text,
        "text_entities": [{"type": "plain", "text": text}],
    }


def discord_message(number, text, author, sent_at, reply_to):
    role = {"id": "3", "name": "Member", "color": None, "position": 1}
    return {
        "id": str(number),
        "type": "Reply" if reply_to else "Default",
        "timestamp": sent_at.isoformat(),
        "timestampEdited": None,
        "callEndedTimestamp": None,
        "isPinned": False,
        "content": text,
        "author": {"id": str(author), "name": f"member{author}", "discriminator": "0000"}
        | {
            "nickname": f"member {author}",
            "color": None,
            "isBot": False,
            "roles": [role],
            "avatarUrl": "a.png",
        },
        **{name: [] for name in ("attachments", "embeds", "stickers", "reactions", "mentions")},
        **({"reference": {"messageId": str(reply_to), "channelId": "2", "guildId": "1"}} if reply_to else {}),
        "inlineEmojis": [],
    }


EXPORTS = {
    "telegram": ('"name": "Lobby", "type": "private_supergroup", "id": 1', telegram_message),
    "discord": ('"guild": {"id": "1"}, "channel": {"id": "2", "name": "lobby"}', discord_message),
}


def write_export(file, exporter, texts, size):
    """A few members who often answer one another, so that incidents keep arising."""
    about, message = EXPORTS[exporter]
    chance = random.Random(0)
    # Both exporters write a field a line. Asking for an indent would bypass the quick encoder.
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",\n   ", ": ")).encode
    with file.open("w", encoding="utf-8") as export:
        export.write(f'{{{about}, "messages": [\n')
        for number in range(1, size + 1):
            author = 1 + min(chance.randrange(MEMBERS), chance.randrange(MEMBERS))
            sent_at = datetime.fromtimestamp(1_700_000_000 + number * SECONDS_APART, UTC)
            reply_to = number - chance.randint(1, 5) if chance.random() < 0.3 else None
            export.write(encode(message(number, texts[number % len(texts)], author, sent_at, reply_to)))
            export.write(",\n" if number < size else "\n]}")


def measure(file):
    """Seconds, seconds of CPU, and the peak in MB. A child's `ru_maxrss` would count its parent's too."""
    command = [Path(sys.executable).with_name("upstander"), "scan", file]
    environment = os.environ | {"UPSTANDER_HOME": str(file.parent)}
    began, peak = os.times(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as scan:
        while scan.poll() is None:
            if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{scan.pid}/status").read_text()):
                peak = int(found[1])
            time.sleep(0.1)
    assert scan.returncode == 0
    ended = os.times()
    cpu = ended.children_user + ended.children_system - began.children_user - began.children_system
    return ended.elapsed - began.elapsed, cpu, peak / 1024


def public_chat():
    texts = [one.text for name in ("chat_irc", "gametox") for one in read_examples(DATA / f"{name}.jsonl.gz")]
    random.Random(0).shuffle(texts)
    return texts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--export", choices=EXPORTS, default="telegram")
    options, texts = parser.parse_args(), public_chat()
    classifier, sample = Classifier.load(load_settings().model), texts[: min(SAMPLE, *options.sizes)]
    began = time.process_time()
    classifier.classify(sample)
    alone = (time.process_time() - began) / len(sample)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "export.json"
        for size in options.sizes:
            write_export(file, options.export, texts, size)
            seconds, cpu, peak = measure(file)
            megabytes, ratio = file.stat().st_size / 1e6, cpu / size / alone
            figures = (f"{figure:.0f}" for figure in (megabytes, seconds, 1e6 * cpu / size, peak))
            rows.append([f"{size:,}", *figures, f"{ratio:.2f}×"])
    header = ["Messages", "File, MB", "Clock, s", "CPU each, µs", "Peak memory, MB", "CPU to the model's"]
    record(
        "Scanning history",
        f"`upstander scan` reads a {options.export.title()} export of IRC and game chat among {MEMBERS} "
        f"members. Model {classifier.version} alone takes {1e6 * alone:.0f} µs of CPU a message.",
        table(header, rows),
    )


if __name__ == "__main__":
    main()
