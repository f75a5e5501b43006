"""Lists of lists, stored as offsets into one array."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from simrun._hdf5 import Array


def owners(offsets: Array) -> Array:
    """For each value, the number of the list that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


@dataclass(frozen=True)
class Ragged:
    offsets: Array
    values: Array

    def take(self, rows: Array) -> "Ragged":
        lengths = np.diff(self.offsets)[rows]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        places = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        return Ragged(offsets, self.values[places])

    def translate(self, table: Array) -> "Ragged":
        return Ragged(self.offsets, table[self.values])

    def differs_from(self, other: "Ragged") -> Array:
        """For each list, whether it differs from the other's list in the same place."""
        differs = np.asarray(np.diff(self.offsets) != np.diff(other.offsets))
        equally_long = np.flatnonzero(~differs)
        mine, theirs = self.take(equally_long), other.take(equally_long)
        differs[equally_long[owners(mine.offsets)[mine.values != theirs.values]]] = True
        return differs

    def to_lists(self) -> list[list[object]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]
