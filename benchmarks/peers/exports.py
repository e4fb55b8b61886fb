"""e5-small-v2, as two of the peers need it. Each is made once."""

import csv
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ENCODER = "intfloat/e5-small-v2"

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"


def export_static(folder: Path) -> None:
    from model2vec.distill import distill

    distill(ENCODER, device="cpu").save_pretrained(folder)


def export_int8(folder: Path, texts: list[str]) -> None:
    """For OpenVINO, which fixes the scales of the activations on these texts."""
    from huggingface_hub import snapshot_download
    from optimum.intel import OVQuantizationConfig
    from sentence_transformers import SentenceTransformer, export_static_quantized_openvino_model

    files = ["*.json", "*.txt", "model.safetensors"]
    source = snapshot_download(ENCODER, allow_patterns=files, ignore_patterns="onnx/*")
    model = SentenceTransformer(source, backend="openvino", device="cpu")
    model.save_pretrained(str(folder))
    with TemporaryDirectory() as data:
        with Path(data, "train.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([text] for text in ["text", *texts])
        settings = OVQuantizationConfig(num_samples=len(texts))
        export_static_quantized_openvino_model(
            model, settings, str(folder), data, "default", "train", "text"
        )


@cache
def load_int8(folder: str) -> Any:
    from sentence_transformers import SentenceTransformer

    file = {"file_name": "openvino/openvino_model_qint8_quantized.xml"}
    return SentenceTransformer(folder, backend="openvino", device="cpu", model_kwargs=file)
