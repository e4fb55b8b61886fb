"""Export a pretrained encoder to ONNX in int8, and check it against the float model."""

import contextlib
import json
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from tokenizers import Tokenizer

from l2pg.encoders.download import model_folder
from l2pg.encoders.graph import outlier_products, scale_by_token, unfuse_layer_norms
from l2pg.encoders.pretrained import TokenVectors, load_model, load_tokenizer
from l2pg.encoders.runtime import OnnxRuntime
from l2pg.encoders.spec import EncoderSpec
from l2pg.errors import EncoderError

MIN_COSINE = 0.98

_PROBES = (
    "Not bad at all!",
    "The hinge snapped in the second week, and support never answered my messages.",
    "I bought it in March for a trip abroad. It is light, and it charges in about an hour, "
    "but the strap is too short and the manual explains nothing. Would I buy it again? Maybe. " * 3,
)


def export(spec: EncoderSpec, target: Path) -> None:
    """Write the fastest form of the model that agrees with the float one into `target`."""
    source = model_folder(spec)
    model, tokenizer = load_model(source, spec), load_tokenizer(source)
    plain, graph = target / "float.onnx", target / "model.onnx"
    probes = _probes(tokenizer, spec.prefix, model.positions)
    with _quiet():
        _trace(model, probes[0], plain)
        for precision in _write_each_precision(plain, graph):
            cosine = _agreement(model, OnnxRuntime(graph), probes)
            if cosine >= MIN_COSINE:
                plain.unlink(missing_ok=True)
                tokenizer.save(str(target / "tokenizer.json"))
                facts = {"positions": model.positions, "precision": precision, "cosine": cosine}
                (target / "export.json").write_text(json.dumps(facts))
                return
    raise EncoderError(
        f"The ONNX export of '{spec.model}' disagrees with the model itself "
        f"(mean token cosine {cosine:.2f}), so it was not kept. Choose another encoder."
    )


def _probes(tokenizer: Tokenizer, prefix: str, positions: int) -> list[torch.Tensor]:
    return [torch.tensor([tokenizer.encode(prefix + text).ids[:positions]]) for text in _PROBES]


def _trace(model: TokenVectors, ids: torch.Tensor, path: Path) -> None:
    from onnxruntime.transformers.optimizer import optimize_model

    inputs = ["input_ids", "attention_mask"]
    # Only the tracing exporter, given a mask, yields a graph whose attention can be fused.
    torch.onnx.export(
        model,
        (ids, torch.ones_like(ids)),
        path,
        dynamo=False,
        opset_version=17,
        input_names=inputs,
        output_names=["vectors"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in [*inputs, "vectors"]},
    )
    if model.config.model_type != "t5":
        heads, width = model.config.num_attention_heads, model.config.hidden_size
        fused = optimize_model(str(path), "bert", heads, width, opt_level=0)
        unfuse_layer_norms(fused.model)
        fused.save_model_to_file(str(path))


def _write_each_precision(plain: Path, graph: Path) -> Iterator[str]:
    """Write `graph` in ever slower and more exact forms, pausing after each."""
    from onnxruntime.quantization import quantize_dynamic

    for precision in ("int8", "int8 by token", "mixed"):
        model = onnx.load(plain)
        outliers = outlier_products(model)
        if precision == "int8 by token":
            scale_by_token(model, outliers)
        quantize_dynamic(
            model,
            graph,
            op_types_to_quantize=["MatMul", "Attention"],
            nodes_to_exclude=outliers if precision == "mixed" else [],
            per_channel=True,
            reduce_range=True,  # CPUs without VNNI saturate otherwise, and answer differently.
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        yield precision
    plain.replace(graph)
    yield "float"


@torch.no_grad()
def _agreement(model: TokenVectors, runtime: OnnxRuntime, probes: list[torch.Tensor]) -> float:
    """The mean token cosine, on the probe where it is lowest."""
    cosines = []
    for ids in probes:
        expected = model(ids, torch.ones_like(ids))[0]
        actual = torch.from_numpy(runtime(ids[0].tolist()))
        cosines.append(float(torch.cosine_similarity(expected, actual, dim=-1).mean()))
    return float(np.min(cosines))


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The exporter's and quantiser's advice is nothing that a user can act on."""
    previous = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(previous)
