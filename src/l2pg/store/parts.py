"""Tensor files, each named by its own checksum."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import safetensors.numpy

from l2pg.arrays import Array, Tensors
from l2pg.errors import StoreError
from l2pg.files import private_folder, write_whole

PARTS = "tensors"
EVERY_DOMAIN = "all domains"  # The owner of what they have in common.
PART_FILE = re.compile(r"[0-9a-f]{64}\.(safetensors|draft)")


class DamagedPartError(StoreError):
    """A file is not as it was written."""


class MissingPartError(DamagedPartError):
    """Either the store is damaged, or a writer has just replaced this file."""


class Part(Mapping[str, Array]):
    """A file's tensors, read and verified when first used."""

    def __init__(self, folder: Path, checksum: str, owner: str) -> None:
        self.checksum = checksum
        self.path = folder / PARTS / f"{checksum}.safetensors"
        self._owner = owner

    @cached_property
    def _tensors(self) -> dict[str, Array]:
        try:
            data = self.path.read_bytes()
        except FileNotFoundError:
            raise MissingPartError(self._damage("is missing")) from None
        except OSError as error:
            raise StoreError(f"Cannot read {self.path}: {error.strerror}.") from error
        if hashlib.sha256(data).hexdigest() != self.checksum:
            raise DamagedPartError(self._damage("does not match its checksum"))
        return safetensors.numpy.load(data)

    def _damage(self, fault: str) -> str:
        return (
            f"The store is damaged: {self.path} {fault}. It belongs to {self._owner}. "
            "Restore that file from a backup."
            + " Or remove that domain with `l2pg forget`."
            * (self._owner != EVERY_DOMAIN)
        )

    def __bool__(self) -> bool:
        return True  # Without reading the file, so that a damaged one can still be removed.

    def __getitem__(self, name: str) -> Array:
        return self._tensors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)


def is_damaged(tensors: Tensors) -> bool:
    try:
        len(tensors)
    except DamagedPartError:
        return True
    return False


def write_part(folder: Path, tensors: Tensors) -> str:
    """Make sure that the store holds these tensors, and give their checksum."""
    if isinstance(tensors, Part) and tensors.path.parent == folder / PARTS:
        return tensors.checksum
    data = safetensors.numpy.save({name: np.asarray(tensors[name], order="C") for name in tensors})
    checksum = hashlib.sha256(data).hexdigest()
    private_folder(folder / PARTS)
    write_whole(folder / PARTS / f"{checksum}.safetensors", data, private=True)
    return checksum
