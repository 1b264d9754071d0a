"""The public sets and the written suite that the text model is measured on."""

import argparse
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from upstander.classifiers.training.recipe import read_recipe
from upstander.files.examples import read_examples

ENGLISH = ("gametox", "formspring", "cad", "olid", "convabuse")
LEFT_OUT = ("toxichat", "sbic", "hatexplain", "toxicr")
CHAT = ("chat_irc", "chat_nus_sms", "chat_crd3", "chat_games")
LANGUAGES = {
    "fr_cyberado": "French",
    "es_offendes": "Spanish",
    "pt_told": "Portuguese",
    "de_germeval18": "German",
    "pl_poleval": "Polish",
    "ru_detox": "Russian",
    "tr_offenseval": "Turkish",
    "ar_osact": "Arabic",
    "ar_lhsab": "Levantine Arabic",
    "hi_hasoc": "Hindi",
    "ms_hatem": "Malay",
    "id_abusive": "Indonesian",
    "id_netifier": "Indonesian",
    "vi_vihos": "Vietnamese",
    "zh_cold": "Chinese",
    "ko_beep": "Korean",
}
SUITE = Path(__file__).with_name("suite")


@dataclass(frozen=True)
class Split:
    texts: list[str]
    labels: np.ndarray
    examples: list

    def column(self, name):
        return np.array([str(example.extra.get(name)) for example in self.examples])


@cache
def split(data: Path, name: str) -> Split:
    """Reads the whole test split, or the dev split of a set that has none."""
    wanted = read_recipe().source(name).report_on
    examples = [row for row in read_examples(data / f"{name}.jsonl.gz") if row.split == wanted]
    return Split([row.text for row in examples], np.array([bool(row.abusive) for row in examples]), examples)


def suite():
    """Reads the model-written lines that nothing is trained or tuned on, as kind, language and text."""
    paths = sorted(SUITE.glob("*.txt"))
    return [line.split("|", 2) for path in paths for line in path.read_text("utf-8").splitlines()]


def parser(description: str) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder of public data sets")
    arguments.add_argument("--model", type=Path, help="a model's folder, in place of the shipped one")
    return arguments
