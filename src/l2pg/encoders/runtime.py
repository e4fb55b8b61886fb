"""Run an exported encoder with ONNX Runtime."""

import os
from pathlib import Path

import numpy as np

from l2pg.arrays import Array

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, at import.

import onnxruntime


class OnnxRuntime:
    """One unpadded text per single-threaded call.

    Dynamic quantisation takes its scales from the whole input, so batching or padding would
    make a text's vectors depend on its neighbours. Callers get their speed from threads.
    """

    def __init__(self, graph: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep one plan for each length seen.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            graph,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # See `graph.unfuse_layer_norms`.
        )

    def __call__(self, ids: list[int]) -> Array:
        batch = np.array([ids], dtype=np.int64)
        inputs = {"input_ids": batch, "attention_mask": np.ones_like(batch)}
        vectors: Array = self._session.run(None, inputs)[0][0]
        return vectors
