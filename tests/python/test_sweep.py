import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from folders import failing_sweep, run_in

import simrun

RING = {"generator": {"type": "ring", "nodes": 20}}


def test_the_table_is_that_of_the_csv_file(sweep):
    assert sweep.status == "finished"
    assert sweep.parameters == ["model.rewire", "destinations.count"]
    assert sweep.config["sweep"]["replicates"] == 3
    expected = pd.read_csv(
        sweep.path / "sweep.csv",
        index_col="run",
        dtype={"state_hash": str},
        na_filter=False,
    )
    pd.testing.assert_frame_equal(sweep.table, expected, check_dtype=False, check_index_type=False, rtol=1e-12)


def test_by_parameter(sweep):
    gini = sweep.to_xarray().gini
    assert dict(gini.sizes) == {"model.rewire": 3, "destinations.count": 2, "replicate": 3}
    assert gini["model.rewire"].to_numpy().tolist() == [0, 0.1, 0.3]
    assert gini.to_series().to_dict() == sweep.table.set_index(list(gini.dims)).gini.to_dict()


def test_zipped_keys_share_a_dimension(tmp_path):
    plan = {"zip": {"graph.generator.nodes": [30, 20], "destinations.count": [1, 2]}}
    sweep = run_in(tmp_path, graph=RING, sweep=plan | {"grid": {"routing.ties": ["split", "lowest"]}})
    alive = sweep.to_xarray().alive
    assert dict(alive.sizes) == {"zip": 2, "routing.ties": 2, "replicate": 1}
    assert alive.sel({"destinations.count": 1, "routing.ties": "lowest"}).item() == 30


def test_series_and_snapshots_of_one_run(sweep, program, tmp_path):
    copy = simrun.open(shutil.copytree(sweep.path, tmp_path / "copy"))
    with pytest.raises(simrun.NotRecordedError, match=r"simrun replay .* 4`, or set sweep\.snapshots"):
        copy.run(4)
    with pytest.raises(IndexError, match="0 to 17"):
        copy.run(18)
    subprocess.run([program, "replay", copy.path, "4"], check=True)
    assert copy.run(4).snapshot().state_hash == sweep.table.state_hash[4]
    pd.testing.assert_frame_equal(sweep.metrics.loc[4], copy.run(4).metrics, check_dtype=False, check_exact=True)


def test_kept_snapshots(tmp_path):
    sweep = run_in(tmp_path, graph=RING, sweep={"grid": {"graph.generator.nodes": [20, 30]}, "snapshots": True})
    assert len(sweep.run(1).snapshot().nodes) == 30


def test_shards_before_and_after_a_merge(program, tmp_path):
    config, folder = tmp_path / "ring.yaml", tmp_path / "shards"
    config.write_text(f"graph: {RING}\nsteps: 2\ndevice: cpu\nsweep: {{replicates: 6}}\n")
    whole = simrun.run(config, output={"dir": tmp_path / "whole"})

    def shard(number):
        subprocess.run([program, config, f"output.dir={folder}", "--shard", f"{number}/2", "--resume"], check=True)

    shard(1)
    sweep = simrun.open(folder)
    assert (sweep.status, len(sweep.table)) == ("unfinished", 3)
    subprocess.run([program, "merge", folder], check=False)
    assert sweep.status == "unfinished"
    assert np.isfinite(sweep.to_xarray().mean_hops).sum() == 3
    shard(0)
    assert sweep.status == "finished"
    pd.testing.assert_frame_equal(sweep.table, whole.table)
    pd.testing.assert_frame_equal(sweep.metrics, whole.metrics)


def test_a_failed_run_has_a_reason_and_no_outcome(tmp_path):
    sweep = failing_sweep(tmp_path)
    assert sweep.status == "failed"
    assert sweep.table.status.tolist() == ["finished", "failed", "finished"]
    assert [bool(error) for error in sweep.table.error] == [False, True, False]
    assert np.isnan(sweep.to_xarray().steps).to_numpy().ravel().tolist() == [False, True, False]
