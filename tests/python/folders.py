"""Small runs for the tests."""

from pathlib import Path

import networkx as nx
import pytest

import simrun

ROOT = Path(__file__).resolve().parents[2]
EVERYTHING = ["graph", "nodes", "edges", "pairs", "paths", "participation"]
AWKWARD_IDS = ["007", "7", "NA", "=1+1", "</script><img src=x onerror=document.title=1>", 'a,"b"\n$x$', "Zürich"]


def run_in(folder, output=None, **settings):
    output = {"dir": folder / "run", **(output or {})}
    return simrun.run(quiet=True, **{"device": "cpu", "threads": 1, "steps": 0, "output": output} | settings)


def town():
    """
    farm -1- mill -1- port      and a road of 5 from farm to port
              |1
             inn -2- keep
    """
    graph = nx.Graph()
    for name, lon, lat in [("farm", 8, 47), ("mill", 9, 47), ("port", 10, 47), ("inn", 9, 46), ("keep", 10, 46)]:
        graph.add_node(name, lon=lon + 0.5, lat=float(lat), people=10 * lon)
    roads = [("farm", "mill", 1), ("mill", "port", 1), ("farm", "port", 5), ("mill", "inn", 1), ("inn", "keep", 2)]
    graph.add_weighted_edges_from(roads, weight="length")
    return graph


def path_run(folder, ids, **settings):
    """All pairs on a path through these ids, with everything recorded."""
    return run_in(folder, {"fields": EVERYTHING}, graph=nx.path_graph(ids), destinations={"type": "all"}, **settings)


def all_paths(snapshot):
    return {pair: snapshot.path(*pair) for pair in zip(snapshot.pairs.source, snapshot.pairs.destination, strict=True)}


def failing_sweep(folder):
    """The second of three runs cannot make its folder, since a file has that name."""
    (folder / "run/runs").mkdir(parents=True)
    (folder / "run/runs/run_00000001").touch()
    with pytest.raises(simrun.RunError) as caught:
        run_in(folder, graph=nx.cycle_graph(20), sweep={"grid": {"destinations.count": [1, 2, 3]}, "snapshots": True})
    assert caught.value.status == 1
    return simrun.open(caught.value.path)
