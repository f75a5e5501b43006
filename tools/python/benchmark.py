"""Times `agents_through` on a large snapshot, and the report of a large run. It makes both runs first."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

import simrun

QUERIES = 200


def make_run(folder: Path, nodes: int, **settings: object) -> Path:
    """Everyone goes to eight shared destinations, which a CPU routes quickly. A run that is there is reused."""
    graph = {"generator": {"type": "barabasi_albert", "nodes": nodes, "m": 4}}
    destinations = {"type": "set", "nodes": np.linspace(0, nodes - 1, 8, dtype=int)}
    output = {"dir": folder, "every": 1, "fields": ["graph", "nodes", "edges", "participation"]}
    return Path(simrun.run(settings, graph=graph, destinations=destinations, output=output, resume=True).path)


def milliseconds(call: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and of the CPU."""
    start, cpu_start = time.perf_counter(), time.process_time()
    call()
    return 1e3 * (time.perf_counter() - start), 1e3 * (time.process_time() - cpu_start)


def show(what: str, times: Iterable[float]) -> None:
    print("{}: {:.1f} ms ({:.1f} ms of CPU)".format(what, *times))


def time_queries(folder: Path, nodes: int) -> None:
    path = make_run(folder / f"queries-{nodes}", nodes, steps=0)
    show(f"opening a snapshot of {nodes:,} nodes", milliseconds(lambda: simrun.open(path).snapshot()))
    snapshot = simrun.open(path).snapshot()
    chosen = np.random.default_rng(1).integers(nodes, size=QUERIES)
    times = [milliseconds(partial(snapshot.agents_through, node)) for node in chosen]
    show(f"agents_through, median of {QUERIES} random nodes", np.median(times, axis=0))
    show("agents_through, the slowest of them", np.max(times, axis=0))
    hub = partial(snapshot.agents_through, snapshot.nodes["load"].idxmax())
    first_call = milliseconds(hub)
    show(f"agents_through, the busiest node ({len(hub()):,} agents)", first_call)


def time_report(folder: Path, nodes: int, steps: int) -> None:
    path = make_run(folder / f"report-{nodes}-{steps}", nodes, steps=steps, model={"name": "brokerage"})
    file = folder / "report.html"
    environment = os.environ | {"PYTHONPATH": str(Path(simrun.__file__).parents[1])}
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "simrun", "report", path, "-o", file], check=True, env=environment)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    size = file.stat().st_size / 1e6
    print(f"report of {nodes:,} nodes and {steps + 1} snapshots: {elapsed:.1f} s ({cpu:.1f} s of CPU), {size:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", type=Path, help="keep the runs here, and reuse them (default: a temporary folder)")
    parser.add_argument("--query-nodes", type=int, default=1_000_000)
    parser.add_argument("--report-nodes", type=int, default=100_000)
    parser.add_argument("--report-steps", type=int, default=40, help="each has a snapshot; a report draws up to 41")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        time_queries(options.dir or Path(temporary), options.query_nodes)
        time_report(options.dir or Path(temporary), options.report_nodes, options.report_steps)


if __name__ == "__main__":
    main()
