#!/usr/bin/env python3
"""Runs simrun's benchmark and, on the same graphs and one core, igraph's betweenness and SciPy's Dijkstra.

Usage: compare.py DATA_FOLDER [--program build/bin/simrun] [options of simrun bench]
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

REPEATS = 3


def median_ms(job: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        job()
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def igraph_betweenness(file: Path) -> tuple[float, str, float]:
    """The time, and the largest load as simrun counts it: over ordered pairs."""
    import igraph

    graph = igraph.Graph.Read_GML(str(file)).simplify()
    loads: list[float] = []
    return median_ms(lambda: loads.extend(graph.betweenness())), "max_load", 2 * max(loads)


def scipy_dijkstra(file: Path) -> tuple[float, str, float]:
    """The time for distances and predecessors from every zone, and the pairs that cannot be joined."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import dijkstra

    metadata, _, body = file.read_text().partition("<END OF METADATA>")
    zones = int(metadata.partition("<NUMBER OF ZONES>")[2].split()[0])
    links = np.loadtxt(body.replace(";", "").splitlines(), comments="~", usecols=(0, 1, 4))
    tails, heads = (links[:, :2].astype(int) - 1).T
    nodes = int(links[:, :2].max())
    # Zones are closed to through traffic: trips start from a copy of the zone, which alone has its links out.
    tails = np.where(tails < zones, tails + nodes, tails)
    graph = csr_matrix((links[:, 2], (tails, heads)), shape=(nodes + zones, nodes + zones))
    sources = nodes + np.arange(zones)
    distances = dijkstra(graph, indices=sources)[:, :nodes]
    np.fill_diagonal(distances, 0)
    milliseconds = median_ms(lambda: dijkstra(graph, indices=sources, return_predecessors=True))
    return milliseconds, "unreachable", float(np.isinf(distances).sum())


RIVALS = {
    "power-split": ("igraph", igraph_betweenness, "power.gml"),
    "internet-split": ("igraph", igraph_betweenness, "internet_routers-22july06.gml"),
    "chicago": ("SciPy", scipy_dijkstra, "tntp/ChicagoRegional_net.tntp"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--program", default="build/bin/simrun")
    parser.add_argument("--only", choices=RIVALS, action="append", help="a workload; default: all")
    arguments, bench_options = parser.parse_known_args()
    agree = True
    print(f"{'workload':<16}{'device':<9}{'simrun ms':>11}  {'rival':<7}{'rival ms':>10}{'ratio':>8}  results")
    for name in arguments.only or RIVALS:
        rival, run_rival, file = RIVALS[name]
        command = [arguments.program, "bench", name, "--data", str(arguments.data), "--json", "--cap", "60"]
        bench = subprocess.run([*command, "--threads", "1", *bench_options], stdout=subprocess.PIPE, check=False)
        if bench.returncode != 0:
            return bench.returncode
        try:
            rival_ms, figure, expected = run_rival(arguments.data / file)
        except (ImportError, OSError) as error:
            print(f"{name}: skipped, since {rival} cannot be run: {error}", file=sys.stderr)
            continue
        for row in json.loads(bench.stdout)["workloads"][0]["measurements"]:
            device = f"cpu x{row['threads']}" if row["threads"] else row["device"]
            same = row["estimated"] or bool(np.isclose(row[figure], expected, rtol=1e-9))
            agree = agree and same
            verdict = "estimated" if row["estimated"] else f"{figure} {'agrees' if same else 'DIFFERS'}"
            times = f"{row['median_ms']:>11.1f}  {rival:<7}{rival_ms:>10.0f}{rival_ms / row['median_ms']:>8.1f}"
            print(f"{name:<16}{device:<9}{times}  {verdict}", flush=True)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
