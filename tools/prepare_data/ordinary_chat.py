"""Chat that nobody checked for abuse."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

from tools.prepare_data.rows import (
    SPLITS,
    chat,
    row,
    split_whole,
    text_set,
)

HARMLESS = {"label": 0, "unlabelled": True}


@text_set
def chat_crd3(clones):
    paths = clones.ls("crd3", r"data/cleaned data/.*\.json")
    splits = split_whole(paths)
    for path, data in clones.many("crd3", paths):
        messages = [
            {"text": re.sub(r"\([^)]*\)|\[[^\]]*\]", " ", " ".join(r["UTTERANCES"])), "name": r["NAMES"][0]}
            | HARMLESS
            for r in json.loads(data)["TURNS"]
            if r["NAMES"] and r["NAMES"] != ["ALL"]
        ]
        short = (
            item for item in messages if len(item["text"]) <= 500
        )  # The rest is the game master's narration.
        yield from chat(short, Path(path).stem, splits[path], with_context=False)


@text_set
def chat_games(clones):
    games = {}
    for path, data in clones.many("mafia", clones.ls("mafia", r"games/\d+/public_daytime_chat\.txt")):
        players = json.loads(clones.text("mafia", str(Path(path).with_name("config.json"))))["players"]
        people = {player["name"] for player in players if not player["is_llm"]}
        said = re.findall(r"^\[[\d:]+\] (\w+): (.*)$", data.decode(errors="replace"), re.M)
        games[f"mafia-{Path(path).parent.name}"] = [(name, text) for name, text in said if name in people]
    for path, data in clones.many("avalon", clones.ls("avalon", r"dataset/\w+\.json")):
        said = json.loads(data)["messages"].values()
        games[f"avalon-{Path(path).stem}"] = [
            (r["player"], r["msg"]) for r in said if r["player"] != "system"
        ]
    splits = split_whole(games)
    for game, said in games.items():
        messages = (
            {"text": text, "name": name, "group": game.partition("-")[0]} | HARMLESS for name, text in said
        )
        yield from chat(messages, game, splits[game])


@text_set
def chat_irc(clones):
    for split, step in (("train", 4), ("dev", 1), ("test", 1)):
        for _, data in clones.many("irc", clones.ls("irc", rf"data/{split}/.*\.raw\.txt")[::step]):
            messages = re.findall(r"^\[\d\d:\d\d\] <([^>]+)> (.*)", data.decode(errors="replace"), re.M)
            nicks = {nick.lower() for nick, _ in messages} - {"ubuntu", "linux", "the", "help", "hi", "ok"}
            for nick, text in messages:
                if (
                    nick not in ("ubotu", "ubottu")
                    and "floodbot" not in nick.lower()
                    and not text.startswith("!")
                ):
                    text = re.sub(
                        r"[^\s:,.?!]+",
                        lambda w, nicks=nicks: "@user" if w[0].lower() in nicks else w[0],
                        text,
                    )
                    yield row(text, 0, split=split, unlabelled=True)


@text_set
def chat_nus_sms(clones):
    for node in ElementTree.fromstring(clones.unzip("nus", "smsCorpus_en_xml_2015.03.09_all.zip")).iter(
        "text"
    ):
        yield row(node.text, 0, unlabelled=True)


@text_set
def chat_goemotions(clones):
    names = clones.lines("goemotions", "data/original/labels.txt")
    for split in SPLITS:
        for text, codes, _ in csv.reader(
            clones.lines("goemotions", f"data/original/{split}.tsv"), delimiter="\t"
        ):
            emotions = ",".join(names[int(code)] for code in codes.split(","))
            yield row(text, 0, split=split, group=emotions, unlabelled=True)
