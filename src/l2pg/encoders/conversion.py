"""Convert a pretrained model for CTranslate2, in int8 where that agrees with the float model."""

import json
import struct
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from l2pg.arrays import Array
from l2pg.encoders.architecture import Architecture, read_architecture
from l2pg.encoders.download import model_folder, refusing
from l2pg.encoders.runtime import Runtime
from l2pg.encoders.spec import PRESETS, EncoderSpec
from l2pg.encoders.tokenizer import build_tokenizer
from l2pg.encoders.weights import Checkpoint, Variables, variables, word_embeddings

MIN_COSINE = 0.98

# Processors without VNNI add two products in 16 bits. Larger weights would overflow that sum.
_LARGEST_WEIGHT = 64
_TYPES = ("float32", "int8", "int16", "int32")  # In the order that model.bin numbers them.
_PROBES = (
    "Not bad at all!",
    "The hinge snapped in the second week, and support never answered my messages.",
    "I bought it in March for a trip abroad. It is light, and it charges in about an hour, "
    "but the strap is too short and the manual explains nothing. Would I buy it again? Maybe. " * 3,
)


def convert(spec: EncoderSpec, target: Path) -> None:
    """Write the model, its tokenizer and its word embeddings into `target`."""
    folder = model_folder(spec)
    with refusing(spec.model):
        shape = read_architecture(folder, spec.layers)
        tokenizer, unknown = build_tokenizer(folder)
        if max(tokenizer.get_vocab().values()) >= shape.vocabulary:
            raise ValueError("its tokenizer has more tokens than the model")
        source = Checkpoint(folder)
        if not spec.bundled:
            _write_embeddings(source, shape, target / "embeddings.npy")
        # Presets are known to agree. A store may have recorded one under another name.
        if any(spec == replace(each, name=spec.name) for each in PRESETS.values()) or spec.bundled:
            precision = "int8"
            _write_model(source, shape, precision, target)
        else:
            precision = _write_fastest_that_agrees(source, shape, tokenizer, target)
    (target / "tokenizer.json").write_bytes(tokenizer.to_str().encode())
    facts = {
        "dimensions": shape.dimensions,
        "half": shape.family != "t5",  # Its activations overflow half precision.
        "positions": shape.positions,
        "precision": precision,
        "unknown": unknown,
    }
    (target / "encoder.json").write_text(json.dumps(facts))


def _write_embeddings(source: Checkpoint, shape: Architecture, path: Path) -> None:
    size = (shape.vocabulary, shape.dimensions)
    with path.open("wb") as file:
        header = {"descr": "<f2", "fortran_order": False, "shape": size}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(block.astype("<f2").data for block in word_embeddings(source, shape))


def _write_fastest_that_agrees(
    source: Checkpoint, shape: Architecture, tokenizer: Tokenizer, target: Path
) -> str:
    probes = [np.array([tokenizer.encode(text).ids[: shape.positions]]) for text in _PROBES]

    def directions(precision: str) -> list[Array]:
        _write_model(source, shape, precision, target)
        vectors = map(Runtime(target, precision), probes)
        return [each / np.linalg.norm(each, axis=-1, keepdims=True) for each in vectors]

    pairs = zip(directions("float32"), directions("int8"), strict=True)
    if all((exact * fast).sum(axis=-1).mean() >= MIN_COSINE for exact, fast in pairs):
        return "int8"
    _write_model(source, shape, "float32", target)
    return "float32"


def _write_model(source: Checkpoint, shape: Architecture, precision: str, target: Path) -> None:
    def matrix(name: str, blocks: Iterable[Array], largest: int) -> Variables:
        if precision == "int8":
            weights, scales = zip(*(_quantise(block, largest) for block in blocks), strict=True)
            yield f"{name}_scale", np.concatenate(scales)
            blocks = weights
        yield name, np.concatenate(list(blocks))

    def everything() -> Variables:
        yield from matrix("embeddings_0/weight", word_embeddings(source, shape), 127)
        for name, value in variables(source, shape):
            if name.endswith("/weight"):
                yield from matrix(name, [value], _LARGEST_WEIGHT)
            else:
                yield name, value

    _serialise(everything(), target / "model.bin")
    # We pass ids, so the runtime needs no vocabulary beyond the marks that it insists on.
    marks = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
    (target / "vocabulary.json").write_text(json.dumps([*marks.values()]))
    (target / "config.json").write_text(json.dumps({**marks, "layer_norm_epsilon": shape.epsilon}))


def _quantise(matrix: Array, largest: int) -> tuple[Array, Array]:
    """Whole numbers up to `largest`, and the factor that each row was multiplied by."""
    scale = largest / np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-12))
    return np.rint(matrix * scale[:, None]).astype(np.int8), scale


def _serialise(named: Variables, path: Path) -> None:
    """Write version 6 of CTranslate2's model file, which its later releases go on reading.

    The library's own writer imports PyTorch wherever that is installed, and needs the whole
    model in memory.
    """

    def string(text: str) -> bytes:
        return struct.pack(f"<H{len(text) + 1}s", len(text) + 1, text.encode())

    def header(count: int) -> bytes:
        return (
            struct.pack("<I", 6) + string("TransformerEncoderSpec") + struct.pack("<II", 1, count)
        )

    with path.open("wb") as file:
        file.write(header(0))
        count = 0
        for name, value in named:
            layout = (value.ndim, *value.shape, _TYPES.index(value.dtype.name), value.nbytes)
            file.write(string(f"encoder/{name}") + struct.pack(f"<B{value.ndim}IBI", *layout))
            file.write(np.ascontiguousarray(value).data)
            count += 1
        file.write(struct.pack("<I", 0))  # No variable is an alias of another.
        file.seek(0)
        file.write(header(count))
