"""Original node ids, and the indices that stand for them in the files."""

import numpy as np
import pandas as pd

from simrun._hdf5 import Array

NodeId = int | str


def id_text(node: object) -> str:
    """An id as written. Whole floats count as integers while they are exact: a row of a DataFrame gives them."""
    if isinstance(node, float) and node.is_integer() and abs(node) < 2**53:
        return str(int(node))
    return str(node)


def _as_integer(text: str) -> int | None:
    try:
        number = int(text)
    except ValueError:
        return None
    return number if str(number) == text and -(2**63) <= number < 2**63 else None


def index_of(ids: Array, node: object) -> int:
    """Ids match as written: 7 and "7" are one node, "007" is another."""
    wanted = id_text(node) if ids.dtype == object else _as_integer(id_text(node))
    if wanted is not None:
        place = int(np.searchsorted(ids, wanted))
        if place < len(ids) and ids[place] == wanted:
            return place
        joined = np.flatnonzero(ids == wanted)  # nodes that joined later stand out of order
        if len(joined):
            return int(joined[0])
    raise KeyError(f"no node has the id {node!r}")


def unite(first: Array, second: Array) -> tuple[Array, Array]:
    """The ids of either list, beginning with all of the first, and the place among them of each of the second."""
    if first.dtype != second.dtype:
        first, second = first.astype(str).astype(object), second.astype(str).astype(object)
    places = np.asarray(pd.Index(first).get_indexer(pd.Index(second))).copy()
    new = places < 0
    places[new] = len(first) + np.arange(new.sum())
    return np.concatenate([first, second[new]]), places
