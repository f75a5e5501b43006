import networkx as nx
import pytest
from folders import EVERYTHING, all_paths, path_run, run_in

import simrun


def pairs_of(table):
    return list(zip(table.source, table.destination, strict=True))


def test_a_failed_node_by_hand(attack):
    change = simrun.compare(attack.snapshot(0), attack.snapshot(1))
    assert change.rerouted.iloc[0].tolist() == ["farm", "port", 1, 2, 5, 3, ["farm", "mill", "port"], ["farm", "port"]]
    assert pairs_of(change.rerouted) == pairs_of(change.detours) == [("farm", "port"), ("port", "farm")]
    assert len(change.cut_off) == 16
    assert change.node_load.change.to_dict() == {"farm": 0, "keep": 0, "port": 0, "inn": -6, "mill": -10}
    assert change.edge_load.index[:2].tolist() == [("farm", "port"), ("port", "farm")]
    assert change.edge_load.loc["mill", "inn"].tolist() == [6, 0, -6]


def test_through_a_node_or_an_edge(attack):
    before, after = attack.snapshot(0), attack.snapshot(1)
    via_inn = simrun.compare(before, after, through="inn")
    assert via_inn.rerouted.empty
    assert len(via_inn.cut_off) == before.nodes.load["inn"]
    via_road = simrun.compare(before, after, through=("farm", "mill"))
    assert pairs_of(via_road.rerouted) == [("farm", "port")]
    assert via_road.cut_off.destination.tolist() == ["inn", "keep", "mill"]


def test_agrees_with_a_plain_comparison_of_paths(brokerage):
    before, after = brokerage.snapshot(0), brokerage.snapshot(4)
    old, new = all_paths(before), all_paths(after)
    change = simrun.compare(before, after)
    rerouted = change.rerouted
    assert dict(zip(pairs_of(rerouted), rerouted.path_after, strict=True)) == {
        pair: path for pair, path in new.items() if path and old[pair] and path != old[pair]
    }
    assert (rerouted.detour == 0).any()
    assert rerouted.detour.tolist() == [len(new[pair]) - len(old[pair]) for pair in pairs_of(rerouted)]
    assert change.detours.sort_index().equals(rerouted.query("detour != 0")[change.detours.columns])
    assert change.edge_load.change.sum() == after.edges.load.sum() - before.edges.load.sum()


def test_runs_on_different_graphs_are_matched_by_id(tmp_path):
    before = path_run(tmp_path / "before", [10, 20, 30, 40])
    after = path_run(tmp_path / "after", [10, "0 bypass", 30, 40])
    change = simrun.compare(before, after)
    with pytest.warns(UserWarning, match="6 of 12 pairs are not routed"):
        assert change.rerouted.path_after.iloc[0] == ["10", "0 bypass", "30"]
    assert pairs_of(change.rerouted) == [("10", "30"), ("10", "40"), ("30", "10"), ("40", "10")]
    assert change.node_load.change.to_dict() == {"0 bypass": 4, "10": 0, "30": 0, "40": 0, "20": -4}


def test_split_gives_detours_but_no_paths(tmp_path):
    settings = {"destinations": {"type": "all"}, "routing": {"ties": "split"}}
    ring, line = (
        run_in(tmp_path / kind.__name__, {"fields": ["pairs"]}, graph=kind(4), **settings)
        for kind in (nx.cycle_graph, nx.path_graph)
    )
    change = simrun.compare(ring, line)
    assert change.detours[["source", "destination", "detour"]].to_numpy().tolist() == [[0, 3, 2], [3, 0, 2]]
    with pytest.raises(simrun.NotRecordedError, match="split"):
        _ = change.rerouted
    with pytest.raises(simrun.NotRecordedError, match="add `nodes`"):
        _ = change.node_load


def test_hops_are_not_compared_with_weights(attack, tmp_path):
    by_hops = run_in(
        tmp_path, {"fields": EVERYTHING}, graph=attack.snapshot(0).to_networkx(), destinations={"type": "all"}
    )
    with pytest.raises(ValueError, match="by weights and the other by hops"):
        _ = simrun.compare(attack, by_hops).detours


def test_assignments_are_compared_by_flow_and_time(braess):
    change = simrun.compare(*braess, through=("a", "b"))
    assert change.detours[["before", "after"]].iloc[0].tolist() == pytest.approx([92, 83], abs=1e-2)
    assert change.edge_load.loc["a", "b"].tolist() == pytest.approx([2, 0, -2], abs=1e-3)
    assert change.edge_load.loc["s", "b"].tolist() == pytest.approx([2, 3, 1], abs=1e-3)
    with pytest.raises(simrun.NotRecordedError, match="all-or-nothing"):
        _ = change.rerouted
