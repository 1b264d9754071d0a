"""Rebuild the word list that undoes disguises: python tools/lexicon.py DATA_FOLDER"""

import re
import sys
from collections import Counter
from pathlib import Path

from upstander.classifiers.text.disguises import WORD_LIST
from upstander.classifiers.text.normalise import plain_letters
from upstander.classifiers.training.labels import written_lines
from upstander.classifiers.training.recipe import read_recipe
from upstander.files.examples import read_examples

SIZE = 40_000
WORD = re.compile(r"(?<![\w*@$'])(?:[a-z]{1,20}(?:'[a-z]{1,2})?|[а-яё]{1,20})(?![\w*@$])")
STRETCHED = re.compile(r"(.)\1\1")


def main(folder: Path) -> None:
    recipe, counts = read_recipe(), Counter()
    for example in read_examples(folder):
        if example.split == "train" and example.abusive is not None and recipe.source(example.source).weight:
            words = set(WORD.findall(plain_letters(example.text)))
            # Words of abuse are the ones that get disguised.
            counts.update(dict.fromkeys(words, 2 if example.abusive else 1))
    for example in written_lines():
        counts.update(dict.fromkeys(WORD.findall(plain_letters(example.text)), 3))
    ranked = sorted((word for word in counts if not STRETCHED.search(word)), key=lambda w: (-counts[w], w))
    WORD_LIST.write_text("\n".join(ranked[:SIZE]) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
