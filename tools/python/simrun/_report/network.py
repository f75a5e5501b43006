"""What the page's script needs to draw the network at each snapshot: a subset that is the same throughout."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from simrun._coordinates import Coordinates, find_coordinates
from simrun._hdf5 import Array
from simrun._progress import progress
from simrun._report.layout import adjacency, layout
from simrun._report.markup import number
from simrun._store import RunStore, SnapshotStore

MOST_NODES_AT_COORDINATES = 15_000
MOST_NODES_LAID_OUT = 5_000
MOST_EDGES = 30_000
_BUSIEST = 12
_LONGEST_NAME = 60
_LEVELS = 254  # of an edge's load; 0 stands for no edge


@dataclass(frozen=True)
class _Frame:
    step: int
    node_load: Array  # of the nodes drawn; NaN where one is removed or yet to join
    links: Array  # u * (nodes drawn) + v with u < v, ascending
    link_load: Array  # of both directions and all parallel edges
    busiest: list[list[str]]


def _node_traffic(store: SnapshotStore) -> Array:
    recorded = store.has("edges" if store.run.blends else "nodes")
    return store.traffic("nodes") if recorded else np.zeros(len(store.ids))


def _peak_traffic(run: RunStore, steps: Sequence[int], nodes: int) -> Array:
    peak = np.zeros(nodes)
    for step in progress(steps, "finding the busiest nodes"):
        load = _node_traffic(SnapshotStore(run, step))
        peak[: len(load)] = np.maximum(peak[: len(load)], load)
    return peak


def _largest(values: Array, count: int) -> Array:
    return np.argsort(-values, kind="stable")[:count]


def _names(run: RunStore, ids: Array, nodes: Array, labels: Array | None) -> list[str]:
    names = [str(node) for node in ids[nodes].tolist()]
    if labels is not None:
        given = (labels[node] if node < len(run.ids) else "" for node in nodes)
        names = [name if label in ("", name) else f"{name} ({label})" for name, label in zip(names, given, strict=True)]
    return [name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…" for name in names]


def _labels(run: RunStore) -> Array | None:
    texts = {name.lower(): values for name, values in run.inputs("nodes").items() if values.dtype == object}
    return texts.get("label", texts.get("name"))


def _busiest_columns(store: SnapshotStore) -> dict[str, Array]:
    columns = {"inflow" if store.run.blends else "load": _node_traffic(store)}
    if store.has("participation") and not store.run.blends:
        columns["agents"] = store.participation_sizes()
    if store.has("graph"):
        columns["out-degree" if store.run.directed else "degree"] = np.diff(store.graph.offsets)
    return columns


def _busiest(store: SnapshotStore, labels: Array | None) -> list[list[str]]:
    """The head of the table, then its rows."""
    columns = _busiest_columns(store)
    load = next(iter(columns.values()))
    nodes = [node for node in _largest(load, _BUSIEST) if load[node] > 0]
    names = _names(store.run, store.ids, np.array(nodes, int), labels)
    rows = ([name, *(number(c[node]) for c in columns.values())] for name, node in zip(names, nodes, strict=True))
    return [["node", *columns], *rows]


def _links(store: SnapshotStore, place: Array, drawn: int) -> tuple[Array, Array]:
    if not store.has("graph"):
        return np.empty(0, np.int64), np.empty(0)
    u, v = place[store.graph.sources], place[store.graph.targets]
    arcs = np.flatnonzero((u >= 0) & (v >= 0))
    links, groups = np.unique(np.minimum(u, v)[arcs] * drawn + np.maximum(u, v)[arcs], return_inverse=True)
    load = store.traffic("edges")[arcs] if store.has("edges") else np.zeros(len(arcs))
    return links, np.bincount(groups, load, len(links))


def _frame(store: SnapshotStore, place: Array, drawn: Array, labels: Array | None) -> _Frame:
    load = np.full(len(place), np.nan)
    alive = store.field("nodes", "alive") if store.has("nodes") else True
    load[: len(store.ids)] = np.where(alive, _node_traffic(store), np.nan)
    return _Frame(store.step, load[drawn], *_links(store, place, len(drawn)), _busiest(store, labels))


def _all_links(frames: Sequence[_Frame]) -> tuple[Array, Array]:
    """Every link of any frame, and its highest load."""
    links = np.unique(np.concatenate([frame.links for frame in frames]))
    peak = np.zeros(len(links))
    for frame in frames:
        places = np.searchsorted(links, frame.links)
        peak[places] = np.maximum(peak[places], frame.link_load)
    return links, peak


def _grid_coordinates(run: RunStore, nodes: int) -> Coordinates | None:
    generator = run.config["graph"].get("generator") or {}
    if generator.get("type") != "grid" or nodes != len(run.ids):
        return None
    rows, columns = np.divmod(np.arange(nodes), generator["width"])
    return Coordinates(("column", "row"), np.column_stack([columns, -rows]).astype(float))


def _ends(links: Array, drawn: int) -> Array:
    return np.column_stack(np.divmod(links, drawn))


def _positions(coordinates: Coordinates | None, drawn: Array, first_links: Array, all_links: Array) -> Array:
    if coordinates is None:
        # The first graph shows the structure that later edits blur, unless it leaves nodes adrift.
        graphs = [adjacency(len(drawn), _ends(links, len(drawn))) for links in (first_links, all_links)]
        return layout(min(graphs, key=lambda graph: csgraph.connected_components(graph, return_labels=True)[0]))
    points = coordinates.points[drawn]
    shrink = np.cos(np.radians(points[:, 1].mean())) if coordinates.are_degrees else 1.0
    return np.asarray(points * [shrink, 1.0])


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()


def _frame_data(frame: _Frame, links: Array) -> dict[str, Any]:
    """An edge's level goes by the square root of its load, as the page's colours do."""
    kept = np.isin(frame.links, links)
    load = frame.link_load[kept]
    peak = float(load.max(initial=0))
    levels = np.zeros(len(links))
    levels[np.searchsorted(links, frame.links[kept])] = 1 + np.ceil(_LEVELS * np.sqrt(load / (peak or 1)))
    return {
        "step": frame.step,
        "nodes": _packed(frame.node_load, "<f4"),
        "links": _packed(levels, "u1"),
        "peaks": {"node": float(np.nan_to_num(frame.node_load).max()), "edge": peak},
        "busiest": frame.busiest,
    }


def _caption(coordinates: Coordinates | None, nodes: tuple[int, int], links: tuple[int, int]) -> str:
    parts = [f"Nodes stand at their {' and '.join(coordinates.names)}." if coordinates else "The layout is computed."]
    if coordinates and not coordinates.known.all():
        parts.append(f"Left out for lack of coordinates: {(~coordinates.known).sum():,}.")
    if nodes[0] < nodes[1]:
        parts.append(f"A subset: the {nodes[0]:,} of {nodes[1]:,} nodes with the highest peak, and edges among them.")
    if links[0] < links[1]:
        parts.append(f"Of {links[1]:,} lines, the {links[0]:,} with the highest peak are drawn.")
    return " ".join([*parts, "A line adds up both directions."])


def network_data(run: RunStore, steps: Sequence[int], names: tuple[str, str] | None) -> tuple[dict[str, Any], str]:
    """The data, and a caption that says what is drawn."""
    ids, labels = SnapshotStore(run, steps[-1]).ids, _labels(run)
    coordinates = find_coordinates(run, len(ids), names) or _grid_coordinates(run, len(ids))
    candidates = np.flatnonzero(coordinates.known) if coordinates else np.arange(len(ids))
    most = MOST_NODES_AT_COORDINATES if coordinates else MOST_NODES_LAID_OUT
    drawn = np.sort(candidates[_largest(_peak_traffic(run, steps, len(ids))[candidates], most)])
    place = np.full(len(ids), -1)
    place[drawn] = np.arange(len(drawn))

    frames = [_frame(SnapshotStore(run, step), place, drawn, labels) for step in progress(steps, "reading snapshots")]
    every_link, peaks = _all_links(frames)
    links = every_link[np.sort(_largest(peaks, MOST_EDGES))]
    points = _positions(coordinates, drawn, frames[0].links, every_link)
    points -= points.min(axis=0)
    data = {
        "names": _names(run, ids, drawn, labels),
        "points": _packed(points / (points.max() or 1), "<f4"),
        "links": _packed(_ends(links, len(drawn)), "<u2"),
        "quantity": "flow" if run.blends else "load",
        "frames": [_frame_data(frame, links) for frame in frames],
    }
    return data, _caption(coordinates, (len(drawn), len(candidates)), (len(links), len(every_link)))
