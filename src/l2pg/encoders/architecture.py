"""The shape of a pretrained model, read from its config.json."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FAMILIES = ("bert", "roberta", "xlm-roberta", "distilbert", "t5")
MAX_PARAMETERS = 1_000_000_000

# CTranslate2's number for each activation.
_ACTIVATIONS = {"relu": 0, "gelu_new": 1, "gelu_pytorch_tanh": 1, "silu": 2, "swish": 2, "gelu": 3}
_SIZES = ("dimensions", "inner", "heads", "layers")
_BERT_SIZES = ("hidden_size", "intermediate_size", "num_attention_heads", "num_hidden_layers")
_OTHER_SIZES = {
    "distilbert": ("dim", "hidden_dim", "n_heads", "n_layers"),
    "t5": ("d_model", "d_ff", "num_heads", "num_layers"),
}


@dataclass(frozen=True)
class Architecture:
    """`inner` is the feed-forward width. RoBERTa's positions start after its padding index."""

    family: str
    vocabulary: int
    dimensions: int
    inner: int
    heads: int
    layers: int
    head_width: int
    activation: int
    epsilon: float
    positions: int = 512
    first_position: int = 0
    gated: bool = False
    max_distance: int = 128

    @property
    def parameters(self) -> int:
        layer = 4 * self.heads * self.head_width + (3 if self.gated else 2) * self.inner
        return self.dimensions * (self.vocabulary + self.layers * layer)


def read_architecture(folder: Path, layers: int | None = None) -> Architecture:
    """The model, cut to `layers`. A ValueError says why it cannot be used."""
    try:
        shape = _parse(json.loads((folder / "config.json").read_bytes()), layers)
    except KeyError as error:
        raise ValueError(f"its config.json lacks {error}") from error
    except (OSError, TypeError, AttributeError, json.JSONDecodeError) as error:
        raise ValueError(f"its config.json cannot be read ({error})") from error
    if shape.parameters > MAX_PARAMETERS:
        raise ValueError(
            f"it is too large, with {shape.parameters:,} parameters where the most is "
            f"{MAX_PARAMETERS:,}"
        )
    return shape


def _parse(config: dict[str, Any], layers: int | None) -> Architecture:
    family = config["model_type"]
    if family not in FAMILIES:
        raise ValueError(f"its type is {family}, not {', '.join(FAMILIES)}")
    if config.get("position_embedding_type", "absolute") != "absolute" or config.get("is_decoder"):
        raise ValueError("it is a decoder, or its positions are not absolute")
    keys = _OTHER_SIZES.get(family, _BERT_SIZES)
    fields: dict[str, Any] = {
        name: int(config[key]) for name, key in zip(_SIZES, keys, strict=True)
    }
    fields["layers"] = layers or fields["layers"]
    if min(fields.values()) < 1 or (family != "t5" and fields["dimensions"] % fields["heads"]):
        raise ValueError("the sizes in its config.json are impossible")
    if family == "t5":
        kind = config.get("feed_forward_proj", "relu")
        activation = "gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")
        fields |= {
            "head_width": int(config["d_kv"]),
            "epsilon": float(config.get("layer_norm_epsilon", 1e-6)),
            "gated": kind.startswith("gated-"),
            "max_distance": int(config.get("relative_attention_max_distance", 128)),
        }
    else:
        activation = config.get("activation" if family == "distilbert" else "hidden_act", "gelu")
        first = config.get("pad_token_id", 1) + 1 if "roberta" in family else 0
        fields |= {
            "head_width": fields["dimensions"] // fields["heads"],
            "epsilon": float(config.get("layer_norm_eps", 1e-12)),
            "positions": int(config.get("max_position_embeddings", 512)) - first,
            "first_position": first,
        }
    if activation not in _ACTIVATIONS:
        raise ValueError(f"its activation is {activation}, not {', '.join(_ACTIVATIONS)}")
    return Architecture(
        family, int(config["vocab_size"]), activation=_ACTIVATIONS[activation], **fields
    )
