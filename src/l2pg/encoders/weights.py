"""Read a model's safetensors, and give each weight the name that CTranslate2 knows it by."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from l2pg.arrays import Array
from l2pg.encoders.architecture import Architecture

Variables = Iterator[tuple[str, Array]]

# T5's vectors are this much smaller than those that the learning rates were set for.
# Stored weights assume it, so another value needs a new store format.
_T5_GAIN = 4
_BERT_LAYER = {
    "layer": "encoder.layer",
    "query key value": "attention.self.query attention.self.key attention.self.value",
    "mix": "attention.output.dense",
    "attention norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "output norm": "output.LayerNorm",
}
_DISTILBERT_LAYER = {
    "layer": "transformer.layer",
    "query key value": "attention.q_lin attention.k_lin attention.v_lin",
    "mix": "attention.out_lin",
    "attention norm": "sa_layer_norm",
    "widen": "ffn.lin1",
    "narrow": "ffn.lin2",
    "output norm": "output_layer_norm",
}


class Checkpoint:
    """A folder's tensors, read one at a time. A ValueError says why they cannot be used."""

    def __init__(self, folder: Path) -> None:
        whole = folder / "model.safetensors"
        paths = [whole] if whole.is_file() else sorted(folder.glob("model-*.safetensors"))
        if not paths:
            raise ValueError("it has no weights in model.safetensors")
        self._places: dict[str, tuple[Path, str]] = {}
        for path in paths:
            try:
                with safe_open(path, "numpy") as file:
                    self._places |= {_plain_name(name): (path, name) for name in file.keys()}  # noqa: SIM118
            except (SafetensorError, OSError) as error:
                raise ValueError(f"{path} cannot be read ({error})") from error

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def read(self, name: str, *shape: int | None, rows: slice = slice(None)) -> Array:
        """A tensor in float32. A wrong shape could crash the runtime; None allows any size."""
        if name not in self._places:
            raise ValueError(f"its weights lack {name}")
        path, stored = self._places[name]
        with safe_open(path, "numpy") as file:
            tensor: Any = file.get_slice(stored)
            found = tensor.get_shape()
            if len(found) != len(shape) or any(
                size not in (None, actual) for size, actual in zip(shape, found, strict=True)
            ):
                raise ValueError(f"the shape of {name} does not fit its config.json")
            if tensor.get_dtype() == "BF16":
                import ml_dtypes  # noqa: F401  It teaches NumPy that type, but loads slowly.
            values = np.asarray(tensor[rows], np.float32)
        if f"{name}_scale" in self:  # Whole numbers, with a factor for each row.
            values *= self.read(f"{name}_scale", found[0], 1, rows=rows)
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds values that are not numbers")
        return values


def _plain_name(name: str) -> str:
    """Without the prefix that a model with a task head adds, and with today's names for norms."""
    for prefix in ("bert.", "roberta.", "distilbert.", "transformer.encoder."):
        if name.startswith(prefix):
            name = name.partition(".")[2]
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def word_embeddings(source: Checkpoint, shape: Architecture) -> Iterator[Array]:
    """The table in blocks of rows, as it may be most of the model."""
    name = "embeddings.word_embeddings.weight"
    if shape.family == "t5":
        name = "shared.weight" if "shared.weight" in source else "encoder.embed_tokens.weight"
    for start in range(0, shape.vocabulary, 4096):
        rows = slice(start, min(start + 4096, shape.vocabulary))
        yield source.read(name, shape.vocabulary, shape.dimensions, rows=rows)


def variables(source: Checkpoint, shape: Architecture) -> Variables:
    """Everything but the word embeddings, named as in CTranslate2's TransformerEncoderSpec."""
    yield "num_heads", np.array(shape.heads, np.int16)
    yield "activation", np.array(shape.activation, np.int8)
    yield "pre_norm", np.array(shape.family == "t5", np.int8)
    yield "scale_embeddings", np.array(False, np.int8)
    yield "embeddings_merge", np.array(0, np.int8)
    yield from (_t5 if shape.family == "t5" else _bert)(source, shape)


def _bert(source: Checkpoint, shape: Architecture) -> Variables:
    width = shape.dimensions

    def norm(target: str, name: str) -> Variables:
        yield f"{target}/gamma", source.read(f"{name}.weight", width)
        yield f"{target}/beta", source.read(f"{name}.bias", width)

    def linear(target: str, names: list[str], outputs: int, inputs: int) -> Variables:
        weights = [source.read(f"{name}.weight", outputs, inputs) for name in names]
        yield f"{target}/weight", np.concatenate(weights)
        yield f"{target}/bias", np.concatenate([source.read(f"{n}.bias", outputs) for n in names])

    rows = shape.first_position + shape.positions
    positions = source.read("embeddings.position_embeddings.weight", rows, width)
    if shape.family != "distilbert":  # Every token is of the first type.
        positions = (
            positions + source.read("embeddings.token_type_embeddings.weight", None, width)[0]
        )
    yield "position_encodings/encodings", positions[shape.first_position :]
    yield from norm("layernorm_embedding", "embeddings.LayerNorm")
    parts = _DISTILBERT_LAYER if shape.family == "distilbert" else _BERT_LAYER
    for i in range(shape.layers):
        at = {
            role: [f"{parts['layer']}.{i}.{name}" for name in names.split()]
            for role, names in parts.items()
        }
        attention, forward = f"layer_{i}/self_attention", f"layer_{i}/ffn"
        yield from linear(f"{attention}/linear_0", at["query key value"], width, width)
        yield from linear(f"{attention}/linear_1", at["mix"], width, width)
        yield from norm(f"{attention}/layer_norm", *at["attention norm"])
        yield from linear(f"{forward}/linear_0", at["widen"], shape.inner, width)
        yield from linear(f"{forward}/linear_1", at["narrow"], width, shape.inner)
        yield from norm(f"{forward}/layer_norm", *at["output norm"])


def _t5(source: Checkpoint, shape: Architecture) -> Variables:
    width, heads_width = shape.dimensions, shape.heads * shape.head_width

    def read(layer: int, name: str, *sizes: int | None) -> Array:
        return source.read(f"encoder.block.{layer}.layer.{name}.weight", *sizes)

    yield "layer_norm/gamma", _T5_GAIN * source.read("encoder.final_layer_norm.weight", width)
    distances = read(0, "0.SelfAttention.relative_attention_bias", None, shape.heads)
    widen = {"linear_0": "wi_0", "linear_0_noact": "wi_1"} if shape.gated else {"linear_0": "wi"}
    for i in range(shape.layers):
        attention, forward = f"layer_{i}/self_attention", f"layer_{i}/ffn"
        yield f"{attention}/head_dim", np.array(shape.head_width, np.int32)
        yield f"{attention}/queries_scale", np.array(1, np.float32)
        yield f"{attention}/relative_attention_bias", distances
        yield f"{attention}/relative_attention_max_distance", np.array(shape.max_distance, np.int32)
        yield f"{attention}/layer_norm/gamma", read(i, "0.layer_norm", width)
        fused = [read(i, f"0.SelfAttention.{part}", heads_width, width) for part in "qkv"]
        yield f"{attention}/linear_0/weight", np.concatenate(fused)
        yield f"{attention}/linear_1/weight", read(i, "0.SelfAttention.o", width, heads_width)
        yield f"{forward}/layer_norm/gamma", read(i, "1.layer_norm", width)
        for ours, name in widen.items():
            yield (
                f"{forward}/{ours}/weight",
                read(i, f"1.DenseReluDense.{name}", shape.inner, width),
            )
        yield f"{forward}/linear_1/weight", read(i, "1.DenseReluDense.wo", width, shape.inner)
