"""Convert clones of the public data sets' repositories into the files that `make model` reads.

CLONES holds each repository as OWNER/NAME; a missing one is named, with the command that clones it.
Text sets go to OUT/NAME.jsonl.gz, and image sets to OUT/images/NAME/.
"""

import argparse
import gzip
import json
from pathlib import Path

from tools.prepare_data import conversations, english, languages, ordinary_chat, sentiment  # noqa: F401
from tools.prepare_data.clones import Clones
from tools.prepare_data.images import write_images
from tools.prepare_data.rows import IMAGE_SETS, TEXT_SETS, deduplicate, fingerprint, json_lines

# These overlap the others, so they are written last, without the rows that those hold.
OVERLAPPING = ("jigsaw_balanced", "sbic", "zh_cold", "pl_poleval", "ko_beep", "vi_vihos", "id_netifier")


def known_texts(out):
    """The single messages that the other sets in the folder hold."""
    paths = [path for path in out.glob("*.jsonl.gz") if path.name.partition(".")[0] not in OVERLAPPING]
    rows = (json.loads(line) for path in paths for line in gzip.decompress(path.read_bytes()).splitlines())
    return {fingerprint(row["text"]) for row in rows if "turn" not in row} - {""}


def write_text(name, rows, out):
    rows = [row for row in rows if row["text"]]
    if rows and "turn" not in rows[0]:
        known = known_texts(out) if name in OVERLAPPING else ()
        rows = [row for row in deduplicate(rows) if fingerprint(row["text"]) not in known]
    (out / f"{name}.jsonl.gz").write_bytes(gzip.compress(json_lines(rows), mtime=0))
    return len(rows)


def main():
    parser = argparse.ArgumentParser("python -m tools.prepare_data", description=__doc__)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument(
        "sets", nargs="*", choices=[*TEXT_SETS, *IMAGE_SETS], metavar="SET", help="default: all"
    )
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in sorted(arguments.sets or [*TEXT_SETS, *IMAGE_SETS], key=OVERLAPPING.__contains__):
        read, write = (TEXT_SETS[name], write_text) if name in TEXT_SETS else (IMAGE_SETS[name], write_images)
        print(name, write(name, read(Clones(arguments.clones)), arguments.out), flush=True)


if __name__ == "__main__":
    main()
