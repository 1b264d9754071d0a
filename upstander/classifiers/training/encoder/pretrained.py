"""A published BERT or RoBERTa encoder, from a folder or from the Hugging Face hub."""

import json
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from upstander.classifiers.text.scorers.base import Floats
from upstander.errors import UpstanderError

WORDS = "embeddings.word_embeddings.weight"
PLACES = "embeddings.position_embeddings.weight"
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]


@dataclass(frozen=True, slots=True)
class Pretrained:
    weights: dict[str, Floats]
    tokenizer: Tokenizer
    attention_heads: int


def fetch_pretrained(name: str, layers: int, revision: str | None = None) -> Pretrained:
    """Fetches an encoder's embeddings and its lowest `layers` layers."""
    try:
        folder = Path(
            name if Path(name).is_dir() else snapshot_download(name, revision=revision, allow_patterns=_FILES)
        )
        config = json.loads((folder / "config.json").read_bytes())
        weights = load_file(folder / "model.safetensors")
    except (OSError, ValueError) as error:
        raise UpstanderError(
            f"Cannot get the encoder {name!r} ({error}). Check the connection, or set `base` to a folder "
            f"that holds {', '.join(_FILES)}."
        ) from None
    family = config.get("model_type")
    weights = {key.removeprefix(f"{family}."): value for key, value in weights.items()}
    if f"encoder.layer.{layers - 1}.output.dense.weight" not in weights:
        raise UpstanderError(
            f"{name!r} is not a BERT or RoBERTa encoder of {layers} layers or more. Lower `layers`."
        )
    if family == "roberta":
        # It numbers a text's places from just after its padding mark.
        weights[PLACES] = weights[PLACES][config["pad_token_id"] + 1 :]
    kept = ("embeddings.", *(f"encoder.layer.{layer}." for layer in range(layers)))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.padding = tokenizer.truncation = None
    return Pretrained(
        {key: value for key, value in weights.items() if key.startswith(kept) and value.dtype.kind == "f"},
        tokenizer,
        config["num_attention_heads"],
    )
