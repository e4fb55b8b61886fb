"""Find a model's files, on the Hugging Face hub or in a folder, at one exact revision."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from l2pg.encoders.spec import PRESETS, EncoderSpec
from l2pg.errors import EncoderError

_CARD = "README.md"
# Neither Python files nor pickled weights are ever fetched.
_FILES = (
    "config.json",
    "model.safetensors",
    "model.safetensors.index.json",
    "model-*.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
)


def resolve(name: str) -> EncoderSpec:
    """Pin a preset, a folder or a hub name to the revision that it has now."""
    if name in PRESETS:
        return PRESETS[name]
    folder = Path(name).expanduser()
    if folder.is_dir():
        spec = EncoderSpec(folder.resolve().name, str(folder.resolve()), _checksum(folder))
    else:
        folder = _snapshot(name, None)
        spec = EncoderSpec(name, name, folder.name)
    return replace(spec, english_only=_languages(folder / _CARD) in ("en", ["en"]))


def _languages(card: Path) -> object:
    from huggingface_hub import metadata_load

    return (metadata_load(card) or {}).get("language") if card.is_file() else None


def model_folder(spec: EncoderSpec) -> Path:
    """The folder that holds exactly the revision that `spec` names."""
    assert spec.model and spec.revision
    if not spec.revision.startswith("sha256:"):
        return _snapshot(spec.model, spec.revision)
    folder = Path(spec.model)
    if _checksum(folder) != spec.revision:
        raise EncoderError(
            f"The model in {folder} is not the one that this store was made with. "
            "Put the original files back."
        )
    return folder


def _checksum(folder: Path) -> str:
    if not (folder / "config.json").is_file():
        raise EncoderError(f"{folder} holds no model: it has no config.json.")
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


def _snapshot(model: str, revision: str | None) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, revision=revision, allow_patterns=[*_FILES, _CARD]))
    except Exception as error:  # The hub client and its HTTP library share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise EncoderError(
            f"Cannot download the model '{model}' from Hugging Face ({cause}). Check the name "
            f"and the connection. An encoder is one of {', '.join(PRESETS)}, a hub name or a "
            "folder."
        ) from error
