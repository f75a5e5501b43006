"""Reading simrun's HDF5 files. None is kept open: a run has thousands, and a resume may replace them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import h5py
import numpy as np
import numpy.typing as npt

FORMAT_VERSION = 1

Array = npt.NDArray[Any]
Columns = dict[str, Array]


@contextmanager
def open_file(path: Path) -> Iterator[h5py.File]:
    try:
        file = h5py.File(path, "r", locking=False)  # cluster file systems refuse locks
    except OSError as error:
        raise type(error)(f"cannot read {path}: {error}") from error
    with file:
        version = file.attrs.get("format_version")
        if version is None:
            raise ValueError(f"{path} is not simrun's: it has no format_version")
        if version > FORMAT_VERSION:
            raise ValueError(f"{path} has format version {version}; this package reads up to {FORMAT_VERSION}")
        yield file


def read_array(dataset: h5py.Dataset, part: slice = slice(None)) -> Array:
    """Numbers as stored; text as an array of `str` objects."""
    is_text = h5py.check_string_dtype(dataset.dtype) is not None
    return np.asarray((dataset.asstr("utf-8") if is_text else dataset)[part])


def read_text(dataset: h5py.Dataset) -> str:
    return str(dataset.asstr("utf-8")[()])


def datasets_in(file: h5py.File, group: str) -> dict[str, h5py.Dataset]:
    """A group's datasets, by the names that the user gave them; none if the group is absent."""
    return {unquote(name): item for name, item in file.get(group, {}).items() if isinstance(item, h5py.Dataset)}


def read_group(file: h5py.File, group: str) -> Columns:
    return {name: read_array(dataset) for name, dataset in datasets_in(file, group).items()}


def read_attributes(file: h5py.File) -> dict[str, Any]:
    return {name: value.item() if isinstance(value, np.generic) else value for name, value in file.attrs.items()}
