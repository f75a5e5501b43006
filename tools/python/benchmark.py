"""Times `agents_through` on a large snapshot, and the report of a large run. It makes both runs first."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import simrun

QUERIES = 200


def make_run(folder: Path, nodes: int, **settings: object) -> Path:
    """A folder that is already there is finished or reused."""
    graph = {"generator": {"type": "barabasi_albert", "nodes": nodes, "m": 4}}
    output = {"dir": folder, "fields": ["graph", "nodes", "edges", "participation"]}
    return Path(simrun.run(settings, graph=graph, output=output, resume=True).path)


def time_queries(folder: Path, nodes: int) -> None:
    destinations = {"type": "set", "nodes": np.linspace(0, nodes - 1, 8, dtype=int)}
    path = make_run(folder / f"queries-{nodes}", nodes, steps=0, destinations=destinations)
    start = time.perf_counter()
    snapshot = simrun.open(path).snapshot()
    print(f"opening a snapshot of {nodes:,} nodes: {1e3 * (time.perf_counter() - start):.1f} ms")

    def milliseconds(node: int) -> float:
        start = time.perf_counter()
        snapshot.agents_through(node)
        return 1e3 * (time.perf_counter() - start)

    times = [milliseconds(node) for node in np.random.default_rng(1).integers(nodes, size=QUERIES)]
    print(f"agents_through, {QUERIES} random nodes: median {statistics.median(times):.1f} ms, most {max(times):.1f} ms")
    busiest = int(snapshot.nodes["load"].idxmax())
    elapsed = milliseconds(busiest)
    print(f"agents_through, the busiest node ({len(snapshot.agents_through(busiest)):,} agents): {elapsed:.1f} ms")


def time_report(folder: Path, nodes: int, steps: int) -> None:
    path = make_run(folder / f"report-{nodes}-{steps}", nodes, steps=steps, model={"name": "brokerage"})
    file = folder / "report.html"
    environment = os.environ | {"PYTHONPATH": str(Path(simrun.__file__).parents[1])}
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "simrun", "report", path, "-o", file], check=True, env=environment)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    size = file.stat().st_size / 1e6
    print(f"report of {nodes:,} nodes and {steps} steps: {elapsed:.1f} s ({cpu:.1f} s of CPU), {size:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", type=Path, help="keep the runs here, and reuse them (default: a temporary folder)")
    parser.add_argument("--query-nodes", type=int, default=1_000_000)
    parser.add_argument("--report-nodes", type=int, default=100_000)
    parser.add_argument("--report-steps", type=int, default=100, help="every tenth has a snapshot")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        time_queries(options.dir or Path(temporary), options.query_nodes)
        time_report(options.dir or Path(temporary), options.report_nodes, options.report_steps)


if __name__ == "__main__":
    main()
