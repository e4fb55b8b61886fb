"""Find a model's files, on the Hugging Face hub or in a folder, at one exact revision."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from l2pg.encoders.architecture import read_architecture
from l2pg.encoders.bundled import FOLDER
from l2pg.encoders.cache import encoder_folder
from l2pg.encoders.spec import PRESETS, EncoderSpec
from l2pg.errors import EncoderError
from l2pg.files import cache_folder

_MEGABYTES = {
    "intfloat/e5-small-v2": 135,
    "google/flan-t5-base": 990,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": 480,
    "sentence-transformers/all-MiniLM-L6-v2": 90,
}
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
    folder = Path(os.path.expanduser(name))  # noqa: PTH111  Path's own fails without a home.
    local = folder.is_dir()
    if not local:
        folder = _download(name, None, ["config.json"])
    with refusing(name):
        read_architecture(folder)  # Before the weights are fetched or read.
        if local:
            spec = EncoderSpec(folder.resolve().name, str(folder.resolve()), _checksum(folder))
        else:
            spec = EncoderSpec(name, name, folder.name)
            folder = _download(name, spec.revision, [*_FILES, _CARD])
        return replace(spec, english_only=_languages(folder / _CARD) in ("en", ["en"]))


@contextmanager
def refusing(model: str | None) -> Iterator[None]:
    """Within this, a ValueError is the reason why the model cannot be used."""
    try:
        yield
    except ValueError as error:
        raise EncoderError(f"Cannot use '{model}' as an encoder: {error}.") from error


def download_megabytes(spec: EncoderSpec) -> int:
    """About how much of a preset is still to download. This asks nothing of the network."""
    if spec.model not in _MEGABYTES or encoder_folder(spec).is_dir() or _downloaded(spec):
        return 0
    return _MEGABYTES[spec.model]


def model_folder(spec: EncoderSpec) -> Path:
    """The folder that holds exactly the revision that `spec` names."""
    assert spec.model and spec.revision
    if spec.bundled:
        return FOLDER
    if not spec.revision.startswith("sha256:"):
        return _downloaded(spec) or _download(spec.model, spec.revision, _FILES)
    folder = Path(spec.model)
    if _checksum(folder) != spec.revision:
        raise EncoderError(
            f"The model in {folder} is missing, or is not the one that this store was made with. "
            "Put the original files back."
        )
    return folder


def _languages(card: Path) -> object:
    from huggingface_hub import metadata_load
    from yaml import YAMLError

    try:
        return (metadata_load(card) or {}).get("language") if card.is_file() else None
    except (OSError, ValueError, YAMLError) as error:
        raise ValueError(f"the header of its model card, {_CARD}, cannot be read") from error


def _checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise EncoderError(f"Cannot read {path} ({error.strerror}).") from error
    return f"sha256:{digest.hexdigest()}"


def _hub_caches() -> Iterator[Path]:
    """Hugging Face's own cache, which other programs share, and then one inside ours."""
    from huggingface_hub import constants

    if not constants.HF_HUB_CACHE.startswith("~"):  # It stays so where there is no home.
        yield Path(constants.HF_HUB_CACHE)
    yield cache_folder() / "hub"


def _downloaded(spec: EncoderSpec) -> Path | None:
    """A whole copy that is already here, even in a cache that cannot be written."""
    repository = f"models/{spec.model}".replace("/", "--")
    for cache in _hub_caches():
        folder = cache / repository / "snapshots" / str(spec.revision)
        needed = ("config.json", "model.safetensors", "tokenizer.json")
        if all(os.access(folder / name, os.R_OK) for name in needed):
            return folder
    return None


def _writable(folder: Path) -> bool:
    """Whether the folder, or else the place where it would be made, can be written."""
    nearest = next((path for path in (folder, *folder.parents) if os.access(path, os.F_OK)), folder)
    return folder.parts[:1] != ("~",) and os.access(nearest, os.W_OK) and nearest.is_dir()


def _download(model: str, revision: str | None, files: Sequence[str]) -> Path:
    from huggingface_hub import constants, get_token, snapshot_download

    # The client reads the variable only as it is imported, and its Xet part reads it later.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    constants.HF_HUB_DISABLE_TELEMETRY = True
    if not _writable(Path(constants.HF_XET_CACHE)):
        constants.HF_HUB_DISABLE_XET = True  # Plain HTTP needs no folder of its own.
    cache = next(filter(_writable, _hub_caches()), None)
    if cache is None:
        raise EncoderError(
            f"Cannot download '{model}' into {cache_folder()}. "
            "Set L2PG_CACHE to a writable folder with room."
        )
    token: bool | None = None
    try:
        get_token()
    except OSError:  # The home folder cannot be read, and the client would stop at that.
        token = False
    try:
        folder = snapshot_download(
            model,
            revision=revision,
            allow_patterns=list(files),
            cache_dir=cache,
            token=token,
        )
    except Exception as error:  # The hub client and its HTTP library share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise EncoderError(
            f"Cannot download the model '{model}' from Hugging Face ({cause}). Check the name "
            f"and the connection. An encoder is one of {', '.join(PRESETS)}, a hub name or a "
            "folder."
        ) from error
    return Path(folder)
