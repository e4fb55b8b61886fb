"""The encoder that comes with the package. `docs/encoder.md` is its card."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from l2pg.arrays import Array, Tensors
from l2pg.errors import EncoderError

FOLDER = Path(__file__).parent


def bundled_cnn() -> Tensors:
    """The CNN over its view. The outputs are negative, neutral, positive, and one to five stars."""
    return {
        "filters": tensor("cnn.filters.weight").reshape(12, 100, -1),
        "filter_bias": tensor("cnn.filter_bias"),
        "head": tensor("cnn.head.weight"),
        "head_bias": tensor("cnn.head.bias"),
    }


@cache
def tensor(name: str) -> Array:
    """One of its weights. All callers share the array, so it cannot be written."""
    path = FOLDER / "model.safetensors"
    try:
        with safe_open(path, "numpy") as file:
            values = np.asarray(file.get_tensor(name))
    except (SafetensorError, OSError) as error:
        raise EncoderError(f"{path} cannot be read ({error}). Install l2pg again.") from error
    values.flags.writeable = False
    return values
