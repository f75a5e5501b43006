"""Reads and compares sweep folders with stock h5py alone."""

import csv

import h5py
from run_folders import content, summary

RESULTS = ("runs/", "parameters/", "metrics/", "series/", "keys/", "metric_names", "@runs", "@complete")


def study(steps=6, nodes=40, **sweep):
    """12 small runs, unless `sweep` says otherwise. Each replicate has a graph of its own."""
    return {
        "seed": 3,
        "steps": steps,
        "device": "cpu",
        "threads": 2,
        "graph": {"generator": {"type": "watts_strogatz", "nodes": nodes, "degree": 4, "p": 0.1}},
        "destinations": {"type": "random", "resample_every": 2},
        "model": {"name": "brokerage"},
        "sweep": {"grid": {"destinations.count": {"range": [2, 6, 2]}, "model.rewire": [0.1, 0.3]}, "replicates": 3}
        | sweep,
    }


def rows(folder):
    with (folder / "sweep.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def series(folder, row, metric):
    with h5py.File(folder / "sweep.h5") as file:
        first, last = file["series/offsets"][row : row + 2]
        return file["series/metrics"][metric][first:last].tolist()


def committed_runs(folder):
    runs = set()
    for part in sorted(folder.glob("parts/*.h5"), reverse=True):
        try:
            with h5py.File(part) as file:
                runs.update(file["runs/run"][:].tolist())
        except FileNotFoundError:
            continue
    return runs


def assert_same_sweep(folder, expected):
    assert (folder / "sweep.csv").read_text() == (expected / "sweep.csv").read_text()
    ours, theirs = content(folder / "sweep.h5"), content(expected / "sweep.h5")
    assert "series/metrics/max_load" in ours
    assert [name for name in ours | theirs if name.startswith(RESULTS) and ours.get(name) != theirs.get(name)] == []


def assert_row_is_run(folder, number, run):
    row = rows(folder)[number]
    assert (row["status"], row["state_hash"]) == ("finished", summary(run)["state_hash"])
    with (run / "metrics.csv").open() as file:
        steps = list(csv.DictReader(file))
    assert row["steps"] == steps[-1]["step"]
    for metric in steps[0].keys() - {"step"}:
        assert row[metric] == steps[-1][metric]
        assert series(folder, number, metric) == [float(step[metric]) for step in steps]
