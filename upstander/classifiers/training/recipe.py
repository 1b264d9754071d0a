"""A recipe says which scorers to train, and what each source's labels mean."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from upstander.errors import UpstanderError

DEFAULT_RECIPE = Path(__file__).with_name("recipe.toml")
TEACHER, FIRST_PHASE, SECOND_PHASE = "teacher", "first_phase", "second_phase"

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Category = Literal[
    "insult",
    "cruelty",
    "suicide_baiting",
    "threat",
    "hate",
    "sexual_harassment",
    "coercion",
    "doxxing",
    "profanity",
]


class DataSetOptions(BaseModel):
    """How to learn from one file. The defaults take its labels at their word."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    weight: Weight = 1
    """How much a row counts. 0 leaves the source out, unless it has a `labelled_weight`."""
    abusive_weight: Weight | None = None
    """The same for its abusive rows, where that differs."""
    labelled_weight: Weight = 0
    """The same for the rows that the package holds a model label of. 0 leaves those labels unused."""
    own_share: Share = 0
    """The share of the source's own label in what such a row teaches the overall score."""
    emphasis: dict[str, Weight] = {}
    """For a scorer that is named here, the weights are multiplied by this. The teacher and the first phase
    learn only from the sources that name them."""
    taught: Share = 0
    """The teacher's share in what a row teaches the overall score."""
    abusive: Share = 1
    """What a label of 1 teaches the overall score."""
    harmless: Share | Literal["unknown"] = 0
    """What a label of 0 teaches it. In a set that marks hate alone, 0 does not mean harmless."""
    groups: dict[str, Share] = {}
    """What rows teach it instead, by their `group` column."""
    marks: list[Category] = []
    """The categories that the source always marks, so that a missing one means no."""
    raters: bool = False
    """Whether the `score` column is the share of raters who chose label 1."""
    unchecked: bool = False
    """Whether its rows are only assumed to be harmless, so that swearing in them has to be marked."""
    identity_words: bool = False
    """Whether its harmless English rows are learnt a second time, with an identity word put in."""
    tune: bool = True
    """Whether its held-out rows help to fit the stacker."""
    report_on: Literal["test", "dev"] = "test"
    """The split that is kept for measuring, and never learnt from."""


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    scorers: dict[str, dict[str, Any]] = Field(min_length=1)
    """Each scorer's options. The first reads every message; the rest read those that it doubts."""
    teacher: dict[str, Any] | None = None
    """The options of an encoder too slow to serve, which is fitted first for the scorers to learn from."""
    first_phase: dict[str, Any] | None = None
    """The encoder first learns from the sources' own labels, with these of its options changed."""
    second_phase: dict[str, Any] | None = None
    """Then from the first `early_batches` of model labels, before the rest and the written lines."""
    early_batches: int = Field(0, ge=0)
    revisit: Share = 1
    """Multiplies the weight of a public row that an earlier phase had the same label of."""
    distil: Share = 0
    """The last scorer's share in what every row teaches the first, which is then fitted after it."""
    exit_below: Share = 0.05
    """A message that the first scorer puts below this is clearly harmless."""
    bundled_examples: bool = True
    """Whether to learn from the package's written lines too."""
    sources: dict[str, DataSetOptions] = {}

    def source(self, name: str) -> DataSetOptions:
        return self.sources.get(name, _PLAIN_SOURCE)

    def for_sources(self, names: Collection[str]) -> Self:
        """Adapts the recipe to these sources.

        A teacher, earlier phases and a budget in steps suit only the data that they were set for.
        Where the recipe would leave nothing to tune on, the sources are taken at their word.
        """
        recipe = self
        staged = (name for name, one in self.sources.items() if one.taught or FIRST_PHASE in one.emphasis)
        if any(name not in names for name in staged):
            scorers = {
                name: {key: value for key, value in options.items() if key not in _FOR_THE_WHOLE}
                for name, options in self.scorers.items()
            }
            recipe = self._in_one_phase(scorers)
        if any(self.source(name).weight and self.source(name).tune for name in names):
            return recipe
        return recipe.model_copy(update={"sources": self.sources | dict.fromkeys(names, _PLAIN_SOURCE)})

    def for_scorers(self, names: Collection[str]) -> Self:
        """Keeps these scorers alone, with no teacher and no earlier phases."""
        return self._in_one_phase({name: self.scorers.get(name, {}) for name in names})

    def _in_one_phase(self, scorers: dict[str, dict[str, Any]]) -> Self:
        changes = {TEACHER: None, FIRST_PHASE: None, SECOND_PHASE: None, "revisit": 1, "scorers": scorers}
        return self.model_copy(update=changes)


_PLAIN_SOURCE = DataSetOptions()
_FOR_THE_WHOLE = ("steps", "precision")


def read_recipe(path: Path = DEFAULT_RECIPE) -> Recipe:
    try:
        return Recipe(**tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise UpstanderError(f"The recipe {path} is wrong ({faults}). See docs/training.md.") from None
    except (OSError, ValueError) as error:
        raise UpstanderError(f"Cannot read the recipe {path}: {error}. It must be a TOML file.") from None
