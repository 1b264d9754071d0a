"""The models inside the ensemble. To add one, subclass `base.Scorer` in a new file and name it below."""

from importlib import import_module
from typing import Any

from upstander.classifiers.text.scorers.base import Scorer
from upstander.errors import UpstanderError

# Imported on demand, so that serving loads only the libraries of the scorers that a model uses.
SCORERS = {
    "ngrams": "text.scorers.ngrams.NgramScorer",
    "encoder": "text.scorers.encoder.EncoderScorer",
    "cyclic_lstm": "methods.cyclic_lstm.CyclicLstmScorer",
    "vector_svm": "methods.vector_svm.VectorSvmScorer",
    "hybrid": "methods.hybrid.HybridScorer",
    "belief": "methods.belief.BeliefScorer",
    "region_cnn": "methods.region_cnn.RegionCnnScorer",
}


def scorer_class(name: str) -> type[Scorer[Any]]:
    if name not in SCORERS:
        raise UpstanderError(f"There is no scorer called {name!r}. Choose from: {', '.join(SCORERS)}.")
    module, _, attribute = SCORERS[name].rpartition(".")
    found: type[Scorer[Any]] = getattr(import_module(f"upstander.classifiers.{module}"), attribute)
    return found
