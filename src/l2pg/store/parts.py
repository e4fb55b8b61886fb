"""Tensor files, each named by its own checksum."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import safetensors.numpy

from l2pg.arrays import Array, Tensors
from l2pg.errors import StoreError

PARTS = "tensors"
PART_FILE = re.compile(r"[0-9a-f]{64}\.(safetensors|draft)")


class MissingPartError(StoreError):
    """Either the store is damaged, or a writer has just replaced this file."""


class Part(Mapping[str, Array]):
    """A file's tensors, read and verified when first used."""

    def __init__(self, folder: Path, checksum: str) -> None:
        self.checksum = checksum
        self.path = folder / PARTS / f"{checksum}.safetensors"
        if not PART_FILE.fullmatch(f"{checksum}.safetensors"):
            raise ValueError("not a checksum")

    @cached_property
    def _tensors(self) -> dict[str, Array]:
        try:
            data = self.path.read_bytes()
        except FileNotFoundError:
            raise MissingPartError(f"The store is damaged: {self.path} is missing.") from None
        except OSError as error:
            raise StoreError(f"Cannot read {self.path}: {error.strerror}.") from error
        if hashlib.sha256(data).hexdigest() != self.checksum:
            raise StoreError(
                f"The store is damaged: {self.path} does not match its checksum. "
                "Restore the store from a backup."
            )
        return safetensors.numpy.load(data)

    def __getitem__(self, name: str) -> Array:
        return self._tensors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)


def write_part(folder: Path, tensors: Tensors) -> str | None:
    """Make sure that the store holds these tensors, and give their checksum."""
    if isinstance(tensors, Part) and tensors.path.parent == folder / PARTS:
        return tensors.checksum
    if not tensors:
        return None
    data = safetensors.numpy.save({name: np.asarray(tensors[name], order="C") for name in tensors})
    part = Part(folder, hashlib.sha256(data).hexdigest())
    part.path.parent.mkdir(exist_ok=True)
    write_whole(part.path, data)
    return part.checksum


def write_whole(path: Path, data: bytes) -> None:
    """After a crash or a power cut, `path` is as it was, or holds all of `data`."""
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
