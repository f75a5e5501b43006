"""A field over time."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from simrun._hdf5 import Array
from simrun._progress import progress
from simrun._store import Entity, RunStore, SnapshotStore


def _stack(rows: Sequence[Array], places: Sequence[Array], width: int) -> Array:
    """Keeps the field's type, unless there are gaps to fill with NaN."""
    complete = all(len(row) == width for row in rows)
    table = np.empty((len(rows), width), rows[0].dtype) if complete else np.full((len(rows), width), np.nan)
    for line, row, columns in zip(table, rows, places, strict=True):
        line[columns] = row
    return table


def _entity_of(store: SnapshotStore, name: str) -> Entity:
    if name in store.fields["nodes"]:
        return "nodes"
    if name in store.fields["edges"] and name != "load":
        return "edges"
    store.require(*(("nodes",) if name in ("alive", "load") else ("nodes", "edges")))
    known = sorted({*store.fields["nodes"], *store.fields["edges"]})
    raise KeyError(f"the run has no field {name!r}, only {', '.join(known)}")


def _node_field(run: RunStore, name: str, steps: Sequence[int]) -> xr.DataArray:
    rows = [SnapshotStore(run, step).field("nodes", name) for step in progress(steps, "reading snapshots")]
    ids = SnapshotStore(run, max(steps)).ids  # nodes only ever join
    every = np.arange(len(ids))
    table = _stack(rows, [every[: len(row)] for row in rows], len(ids))
    return xr.DataArray(table, dims=("step", "node"), coords={"step": list(steps), "node": ids}, name=name)


def _edge_field(run: RunStore, name: str, steps: Sequence[int]) -> xr.DataArray:
    rows, arcs = [], []
    known = np.empty((3, 0), np.int64)  # id, source and target of every arc so far, ascending
    for step in progress(steps, "reading snapshots"):
        store = SnapshotStore(run, step)
        rows.append(store.field("edges", name))
        arcs.append(store.graph.arc_ids)
        known = np.concatenate([known, [arcs[-1], store.graph.sources, store.graph.targets]], axis=1)
        known = known[:, np.unique(known[0], return_index=True)[1]]
    table = _stack(rows, [np.searchsorted(known[0], ids) for ids in arcs], known.shape[1])
    ids = SnapshotStore(run, max(steps)).ids
    labels = {"source": ids[known[1]], "target": ids[known[2]], "edge_id": known[0] // 2}
    coords = {"step": list(steps)} | {label: ("edge", values) for label, values in labels.items()}
    return xr.DataArray(table, dims=("step", "edge"), coords=coords, name=name).set_xindex(list(labels))


def read_field(run: RunStore, name: str, of: Entity | None, steps: Sequence[int]) -> xr.DataArray:
    if of not in (None, "nodes", "edges"):
        raise ValueError(f"`of` is 'nodes' or 'edges', not {of!r}")
    entity = of or _entity_of(SnapshotStore(run, steps[0]), name)
    return (_node_field if entity == "nodes" else _edge_field)(run, name, steps)
