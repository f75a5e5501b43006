"""Where the input puts its nodes."""

from dataclasses import dataclass

import numpy as np

from simrun._hdf5 import Array
from simrun._store import RunStore

_GEOGRAPHIC = (("lon", "lat"), ("longitude", "latitude"), ("lng", "lat"), ("long", "lat"))
_PLANAR = (("x", "y"), ("graphics.x", "graphics.y"))


@dataclass(frozen=True)
class Coordinates:
    names: tuple[str, str]
    points: Array  # a row for each node; NaN where it has no place

    @property
    def known(self) -> Array:
        return np.asarray(np.isfinite(self.points).all(axis=1))

    @property
    def could_be_degrees(self) -> bool:
        return bool((np.abs(self.points[self.known]) <= [180, 90]).all())

    @property
    def are_degrees(self) -> bool:
        return tuple(name.lower() for name in self.names) in _GEOGRAPHIC and self.could_be_degrees


def find_coordinates(run: RunStore, nodes: int, names: tuple[str, str] | None = None) -> Coordinates | None:
    """The two node attributes given, or else the first pair with usual names, in any letter case."""
    numeric = {name: values for name, values in run.inputs("nodes").items() if values.dtype != object}
    if names is None:
        spelt = {name.lower(): name for name in numeric}
        usual = ((spelt[x], spelt[y]) for x, y in _GEOGRAPHIC + _PLANAR if x in spelt and y in spelt)
        names = next(usual, None)
    if names is None:
        return None
    if missing := [name for name in names if name not in numeric]:
        raise ValueError(f"the nodes have no numeric attribute {missing[0]!r}, only: {', '.join(numeric) or 'none'}")
    points = np.full((nodes, 2), np.nan)
    points[: len(run.ids)] = np.column_stack([numeric[name] for name in names])
    found = Coordinates(names, points)
    return found if found.known.any() else None
