"""The encoder in the package."""

import hashlib
import os
import subprocess
import sys
from dataclasses import replace

from l2pg.encoders import (
    BUNDLED,
    PRESETS,
    bundled,
    download_megabytes,
    load_embeddings,
    load_encoder,
    topic_encoder,
)


def test_its_revision_is_the_checksum_of_its_weights():
    digest = hashlib.sha256((bundled.FOLDER / "model.safetensors").read_bytes()).hexdigest()
    assert BUNDLED.revision == f"bundled:{digest}"


def test_it_is_known_under_any_name():
    renamed, older = replace(BUNDLED, name="other"), replace(PRESETS["e5"], name="default")
    assert (renamed.bundled, older.bundled) == (True, False)
    assert topic_encoder(renamed) == BUNDLED
    assert load_encoder(renamed) is load_encoder(BUNDLED)
    assert load_embeddings(renamed).shape == (30522, 384)
    assert download_megabytes(renamed) == 0


def test_with_an_empty_cache_it_needs_neither_the_hub_nor_pytorch(tmp_path):
    code = (
        "import sys; from l2pg.encoders import resolve; from l2pg.models.topics import embed\n"
        "print(embed(['soup'], resolve('default')).shape, "
        "{'huggingface_hub', 'torch', 'ml_dtypes'} & set(sys.modules))"
    )
    environment = os.environ | {"L2PG_CACHE": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == "(1, 384) set()"
