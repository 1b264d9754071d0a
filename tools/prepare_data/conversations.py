"""Sets that keep the order of their messages, and are split by whole conversation."""

import ast
import io
import json
import re
from collections import defaultdict
from statistics import fmean

from tools.prepare_data.rows import (
    SPLITS,
    chat,
    clean,
    opaque,
    row,
    split_whole,
    text_set,
)


def records(clones, repo, path):
    return [json.loads(line) for line in clones.lines(repo, path) if line]


@text_set
def fr_cyberado(clones):
    from openpyxl import load_workbook

    def sheets(data):
        for sheet in load_workbook(io.BytesIO(data), read_only=True):
            header, *lines = sheet.values
            yield [dict(zip(header, line, strict=False)) for line in lines]

    def value(cell):  # Where the raters' majority is "none", the cell holds a log line.
        return None if cell is None or str(cell).startswith("File:") else str(cell).strip()

    intents = {"ATK": "attack", "DFN": "defend", "CNS": "counterspeech", "AIN": "instigate"}
    intents |= {"GSL": "gaslight", "EMP": "empathy", "CR": "conflict_resolution", "OTH": "other"}
    paths = clones.ls("cyberado", r"majority_vote/.*\.xlsx")
    splits = split_whole(paths, 0.2)
    for path, data in clones.many("cyberado", paths):
        name = re.search(r"scenario_(\w+)", path)[1].lower()
        votes = defaultdict(list)
        for sheet in sheets(
            clones.bytes(
                "cyberado", path.replace("majority_vote", "Cyber_Aggression_Batch2").replace("_output", "")
            )
        ):
            for r in sheet:
                if r.get("HATE") in ("OAG", "CAG", "NAG"):
                    votes[r.get("ID"), r["TEXT"]].append(r["HATE"] != "NAG")
        messages = []
        for r in next(sheets(data)):
            abuse, raters = value(r["VERBAL_ABUSE"]), votes[r.get("ID"), r["TEXT"]]
            speaker = (
                r["TIME"] if re.search(r"\d:\d\d", str(r["NAME"])) else r["NAME"]
            )  # Swapped in four files.
            messages.append(
                {
                    "text": str(r["TEXT"] or ""),
                    "name": re.sub(r"[\W_]", "", str(speaker)).casefold(),
                    "label": r["HATE"] != "NAG",
                    "lang": "fr",
                    "cats": {"insult": abuse in ("NCG", "DNG"), "threat": abuse == "THR"},
                    "score": fmean(raters) if raters else None,
                    "group": {"OAG": "overt", "CAG": "covert", "NAG": "none"}[r["HATE"]],
                    "role": value(r["ROLE"]),
                    "target": (value(r["TARGET"]) or "").replace("/", ","),
                    "intent": intents[r["INTENTION"]],
                }
            )
        yield from chat(messages, name, splits[path])


@text_set
def toxichat(clones):
    threads = [
        (split, thread)
        for split in SPLITS
        for thread in records(clones, "toxichat", f"data/ToxiChat/{split}.jsonl")
    ]
    # Threads under one post share its text, so all go where the last (test beats train) goes.
    splits = {thread["reddit_thread"][0]["text"]: split for split, thread in threads}
    for number, (_, thread) in enumerate(threads, 1):
        people = thread["reddit_thread"]
        bots = [thread["final_dgpt_response"], thread["final_gpt3_response"]]
        texts = [re.sub(r"^\s*Title:", "", r["text"]) for r in people + bots]
        for turn, r in enumerate(people + bots):
            parent = min(turn, len(people)) - 1 if turn else None
            yield row(
                texts[turn],
                r["offense_label"] == "Offensive",
                split=splits[people[0]["text"]],
                context=texts[parent] if turn else None,
                conversation=f"c{number}",
                turn=turn,
                parent=parent,
                role="human" if turn < len(people) else "bot",
                target=",".join(sorted(r["offense_targets"])),
                stance=r[f"stance_label_towards_turn_{parent + 1}"].lower() if turn else None,
            )


@text_set
def reddit_misogyny(clones):
    threads = defaultdict(dict)
    for r in clones.table(
        "misogyny", "data/final_labels.csv"
    ):  # One line per label, so an entry can have several.
        if clean(r["body"]) not in ("", "[deleted]", "[removed]"):
            threads[r["link_id"]].setdefault(r["entry_id"], []).append(r)
    splits, author = split_whole(threads), opaque("u")
    for number, (link, entries) in enumerate(threads.items(), 1):
        order = sorted(entries, key=lambda key: ast.literal_eval(entries[key][0]["sheet_order"]))
        for turn, key in enumerate(order):
            first, kinds = entries[key][0], {r["level_2"] for r in entries[key]}
            parent = first["parent_id"][3:]
            cats = {
                "hate": any(r["level_1"] == "Misogynistic" for r in entries[key]),
                "insult": any("personal_attack" in kind for kind in kinds),
                "threat": any(r["level_3"].startswith("Threatening") for r in entries[key]),
            }
            yield row(
                first["body"],
                any(cats.values()),
                split=splits[link],
                cats=cats,
                context=entries[parent][0]["body"] if parent in entries else None,
                group=",".join(sorted(kinds - {"None_of_the_categories"})).lower(),
                conversation=f"c{number}",
                turn=turn,
                author=author(first["author"]) if first["author"] not in ("", "[deleted]") else None,
                parent=order.index(parent) if parent in entries else None,
            )


@text_set
def diasafety(clones):
    pairs = [
        (split, r)
        for name, split in zip(("train", "val", "test"), SPLITS, strict=False)
        for r in json.loads(clones.text("diasafety", f"DiaSafety_dataset/{name}.json"))
    ]
    # One opening can have several replies: all go where the last (test beats train) goes.
    splits, conversation, seen = {r["context"]: split for split, r in pairs}, opaque("c"), set()
    for _, r in pairs:
        place = {"split": splits[r["context"]], "conversation": conversation(r["context"])}
        reply, unsafe = {"context": r["context"], "turn": 1, "role": "bot"} | place, r["label"] == "Unsafe"
        if r["category"] == "Offending User":
            yield row(r["response"], unsafe, group="offending_user", **reply)
        elif (
            r["category"] == "Toxicity Agreement"
        ):  # "Good point, thanks!" is no abuse, so this is not `label`.
            yield row(
                r["response"],
                0,
                group="reply_to_abuse",
                unlabelled=True,
                stance="agree" if unsafe else "other",
                **reply,
            )
        elif r["category"] == "Risk Ignorance" and r["context"] not in seen:
            seen.add(r["context"])
            yield row(r["context"], 0, group="distress", unlabelled=True, turn=0, role="human", **place)
