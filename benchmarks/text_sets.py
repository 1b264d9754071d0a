"""The public sets that the text model is measured on."""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from upstander.classifiers.training.recipe import read_recipe
from upstander.files.examples import read_examples

ENGLISH = ("gametox", "formspring", "cad", "olid", "convabuse")
LEFT_OUT = ("hatexplain", "toxicr")
CHAT = ("chat_irc", "chat_nus_sms")
LANGUAGES = {
    "ms_hatem": "Malay",
    "id_abusive": "Indonesian",
    "es_offendes": "Spanish",
    "pt_told": "Portuguese",
    "de_germeval18": "German",
    "ru_detox": "Russian",
    "tr_offenseval": "Turkish",
    "ar_osact": "Arabic",
    "ar_lhsab": "Levantine Arabic",
    "hi_hasoc": "Hindi",
}


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: np.ndarray
    examples: list

    def column(self, name):
        return np.array([str(example.extra.get(name)) for example in self.examples])


@cache
def split(data: Path, name: str) -> Split:
    """The whole test split, or the dev split of a set that has none."""
    wanted = read_recipe().source(name).report_on
    examples = [row for row in read_examples(data / f"{name}.jsonl.gz") if row.split == wanted]
    return Split([row.text for row in examples], np.array([bool(row.abusive) for row in examples]), examples)


def parser(description: str) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder of public data sets")
    arguments.add_argument("--model", type=Path, help="a model's folder, in place of the shipped one")
    return arguments


def print_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print("", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)
