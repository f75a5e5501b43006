"""Reads and compares run folders with stock h5py alone."""

import json
import time

import h5py
import numpy as np

EVERY_FIELD = ["graph", "nodes", "edges", "pairs", "paths", "participation"]


def brokerage(steps, nodes=60, **output):
    """A small run in which the graph changes at every step."""
    return {
        "seed": 3,
        "steps": steps,
        "device": "cpu",
        "threads": 1,
        "graph": {"generator": {"type": "watts_strogatz", "nodes": nodes, "degree": 4, "p": 0.1}},
        "destinations": {"type": "random", "count": 4, "resample_every": 3},
        "model": {"name": "brokerage", "rewire": 0.3},
        "output": {"every": 2, "fields": EVERY_FIELD} | output,
    }


def content(file):
    """Every attribute and dataset of a file, in a form that compares bit by bit."""
    with h5py.File(file, "r") as root:
        items = {f"@{name}": value for name, value in root.attrs.items()}

        def add(path, item):
            if isinstance(item, h5py.Dataset):
                values = np.asarray(item[()])
                items[path] = (values.dtype.str, values.tolist() if values.dtype == object else values.tobytes())

        root.visititems(add)
    return items


def step_files(folder):
    return sorted(folder.glob("step_*.h5"))


def steps_in(folder):
    return [int(file.stem.removeprefix("step_")) for file in step_files(folder)]


def summary(run):
    return json.loads((run / "summary.json").read_text())


def all_bytes(run):
    return {file.relative_to(run): file.read_bytes() for file in run.rglob("*") if file.is_file()}


def assert_same_file(file, expected):
    if file.read_bytes() != expected.read_bytes():
        ours, theirs = content(file), content(expected)
        assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == [], file.name


def assert_same_run(run, expected):
    assert (run / "metrics.csv").read_text() == (expected / "metrics.csv").read_text()
    assert steps_in(run / "snapshots") == steps_in(expected / "snapshots")
    for file in step_files(expected / "snapshots"):
        assert_same_file(run / "snapshots" / file.name, file)
    for key in ("status", "steps", "state_hash"):
        assert summary(run)[key] == summary(expected)[key]
    assert list(run.rglob(".*")) == []


def fault_log(run):
    """The (call, path) pairs that the `faults` fixture noted."""
    log = run.with_name(run.name + ".log")
    return [tuple(line.split(" ", 1)) for line in log.read_text().splitlines()] if log.exists() else []


def met_fault(run):
    return any(call == "fault" for call, _ in fault_log(run))


def wait_until(holds, process):
    deadline = time.monotonic() + 120
    while not holds():
        assert process.poll() is None, process.communicate()[1]
        assert time.monotonic() < deadline
        time.sleep(0.005)
