import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from folders import path_run

import simrun
from simrun.__main__ import main


@pytest.fixture(scope="module", params=[[5, 7, 9], ["x", "y", "z"]], ids=["numbers", "names"])
def grown(request, tmp_path_factory):
    """A path of three nodes, which is five long at step 2."""
    folder, first = tmp_path_factory.mktemp("grown"), request.param
    (folder / "nodes.csv").write_text("id,x,y\n" + "".join(f"{node},{i},{i}\n" for i, node in enumerate(first)))
    model = {"source": Path(__file__).with_name("growing.cpp")}
    return path_run(folder, first, model=model, steps=2, overrides={"graph.node_file": folder / "nodes.csv"})


def test_they_are_found_by_id(grown):
    snapshot = grown.snapshot()
    ids = snapshot.nodes.index.tolist()
    assert len(set(ids)) == 5
    assert snapshot.path(ids[0], ids[4]) == ids
    assert snapshot.agents_through(ids[3]).tolist() == [*ids[:3], ids[4]]
    assert snapshot.nodes.x.isna().tolist() == [False, False, False, True, True]
    assert nx.utils.edges_equal(snapshot.to_networkx().edges, nx.path_graph(ids).edges)
    with pytest.raises(KeyError):
        grown.snapshot(0).agents_through(ids[3])


def test_they_have_no_past(grown):
    np.testing.assert_array_equal(grown.field("load"), [[0, 2, 0, np.nan, np.nan], [0, 6, 8, 6, 0]])
    change = simrun.compare(grown.snapshot(0), grown.snapshot(2))
    assert change.node_load.change.tolist() == [8, 6, 4, 0, 0]
    assert change.rerouted.empty


def test_report_and_export_allow_for_them(grown, tmp_path):
    assert main(["report", str(grown.path), "-o", str(tmp_path / "report.html")]) == 0
    assert "Left out for lack of coordinates: 2." in (tmp_path / "report.html").read_text()
    assert "Grows a tail." in (tmp_path / "report.html").read_text()
    assert main(["export", str(grown.path), "-o", str(tmp_path)]) == 0
    assert len(json.loads((tmp_path / "graph.geojson").read_text())["features"]) == 9
