"""Which pairs use a node or an edge."""

import numpy as np

from simrun._errors import NotRecordedError
from simrun._hdf5 import Array
from simrun._ids import id_text, index_of
from simrun._store import SnapshotStore


def pairs_at_node(store: SnapshotStore, node: object) -> Array:
    """As in the participation lists, a path's ends count only under routing.endpoints."""
    index = index_of(store.ids, node)
    found = [np.empty(0, np.int64)]
    for first, paths in store.path_blocks():
        places = np.flatnonzero(paths.values == index)
        rows = np.searchsorted(paths.offsets, places, side="right") - 1
        if not store.run.config["routing"]["endpoints"]:
            rows = rows[(places != paths.offsets[rows]) & (places != paths.offsets[rows + 1] - 1)]
        found.append(first + rows)
    return np.concatenate(found)


def pairs_on_edge(store: SnapshotStore, source: object, target: object) -> tuple[Array, Array]:
    """The pairs that go from one node straight to the other, and how much of each does."""
    u, v = index_of(store.ids, source), index_of(store.ids, target)
    if store.run.blends:
        return _selected_pairs(store, u, v)
    found = [np.empty(0, np.int64)]
    for first, paths in store.path_blocks():
        places = np.flatnonzero((paths.values[:-1] == u) & (paths.values[1:] == v))
        rows = np.searchsorted(paths.offsets, places, side="right") - 1
        found.append(first + rows[places + 1 < paths.offsets[rows + 1]])  # not from one path's end to the next's start
    pairs = np.concatenate(found)
    if len(pairs) == 0 and store.has("graph"):
        _require_known_edge(store, u, v)
    return pairs, store.pairs["amount"][pairs]


def _require_known_edge(store: SnapshotStore, u: int, v: int) -> None:
    """An edge that was removed has no users; one that never was is a mistake."""
    was_there = u < len(store.run.ids) and len(store.run.graph.arcs_between(u, v)) > 0
    if not was_there and len(store.graph.arcs_between(u, v)) == 0:
        raise KeyError(f"no edge leads from {store.ids[u]} to {store.ids[v]}")


def _is_selected(store: SnapshotStore, link: list[str]) -> bool:
    listed = store.run.config["model"].get("select") or []
    links = listed if all(isinstance(item, list) for item in listed) else [listed]
    return link in [[id_text(end) for end in ends] for ends in links]


def _selected_pairs(store: SnapshotStore, u: int, v: int) -> tuple[Array, Array]:
    _require_known_edge(store, u, v)
    selected = {name: np.empty(0, np.int64) for name in ("edge", "pair", "flow")} | store.group("select")
    on_link = np.isin(selected["edge"], store.graph.edge_ids[store.graph.arcs_between(u, v)])
    link = [id_text(store.ids[u]), id_text(store.ids[v])]
    if not on_link.any() and not _is_selected(store, link):
        raise NotRecordedError(f"the users of this link were not recorded: add [{', '.join(link)}] to model.select")
    pairs, groups = np.unique(selected["pair"][on_link], return_inverse=True)
    return pairs, np.bincount(groups, selected["flow"][on_link], len(pairs))
