#!/usr/bin/env python3
"""Measures what snapshots cost a brokerage run, and whether a long run's memory stays flat."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
PARTS = 10


@dataclass
class Study:
    program: Path
    folder: Path
    device: str
    nodes: int

    @property
    def run(self) -> Path:
        return self.folder / "run"

    def command(self, steps: int, every: int, compression: str) -> list[str]:
        config = self.folder / "brokerage.yaml"
        output = {"every": every, "fields": ["nodes", "participation"], "compression": compression}
        content = {
            "steps": steps,
            "device": self.device,
            "graph": {"generator": {"type": "barabasi_albert", "nodes": self.nodes, "m": 4}},
            "destinations": {"type": "random", "count": 8},
            "model": {"name": "brokerage"},
            "output": output | {"dir": str(self.run)},
        }
        config.write_text(json.dumps(content))
        return [str(self.program), str(config), "--overwrite", "--quiet"]

    def seconds(self, steps: int, every: int, compression: str) -> float:
        # The run before is deleted outside the timing.
        for file in self.run.glob("snapshots/*.h5"):
            file.unlink()
        command = self.command(steps, every, compression)
        start = time.perf_counter()
        subprocess.run(command, check=True)
        return time.perf_counter() - start

    def steps_done(self) -> int:
        metrics = self.run / "metrics.csv"
        return max(0, metrics.read_bytes().count(b"\n") - 2) if metrics.exists() else 0


def report_overhead(study: Study, steps: int, compressions: list[str], repeats: int) -> None:
    print(f"{steps} steps, less a run of 0 steps; medians of {repeats}")
    print(f"{'compression':12}{'last only, s':>14}{'every 10, s':>14}{'ratio':>8}{'MiB a file':>12}")
    for compression in compressions:
        trials = [
            [study.seconds(count, every, compression) for count, every in ((0, 0), (steps, 0), (steps, 10))]
            for _ in range(repeats)
        ]
        start_up, without, written = (statistics.median(column) for column in zip(*trials, strict=True))
        without, written = without - start_up, written - start_up
        size = statistics.mean(file.stat().st_size for file in study.run.glob("snapshots/*.h5")) / MIB
        print(f"{compression:12}{without:14.2f}{written:14.2f}{written / without:8.3f}{size:12.1f}", flush=True)


def host_mib(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmRSS:")), 0.0)


def gpu_mib(device: str) -> float:
    """Of the whole card, since containers hide the processes on it."""
    if not device.startswith("cuda"):
        return 0.0
    card = device.partition(":")[2] or "0"
    query = ["nvidia-smi", f"--id={card}", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return float(subprocess.run(query, check=True, capture_output=True, text=True).stdout)


def report_memory(study: Study, steps: int, compression: str) -> None:
    (study.run / "metrics.csv").unlink(missing_ok=True)
    peaks: dict[int, tuple[float, float]] = {}
    with subprocess.Popen(study.command(steps, 10, compression)) as process:
        while process.poll() is None:
            part = min(study.steps_done() * PARTS // steps, PARTS - 1)
            host, gpu = peaks.get(part, (0.0, 0.0))
            peaks[part] = max(host, host_mib(process.pid)), max(gpu, gpu_mib(study.device))
            # A thousand snapshots could fill the disk.
            for file in sorted(study.run.glob("snapshots/*.h5"))[:-1]:
                file.unlink()
            time.sleep(0.1)
    if process.returncode != 0:
        sys.exit(process.returncode)
    print(f"\n{'up to step':12}{'host MiB':>14}{'GPU MiB':>14}  (the most seen; a snapshot every 10 steps)")
    for part, (host, gpu) in sorted(peaks.items()):
        print(f"{(part + 1) * steps // PARTS:<12}{host:14.0f}{gpu:14.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--program", type=Path, default=Path("build/bin/simrun"), help="the simrun program")
    parser.add_argument("--device", default="cuda", help="cpu, cuda or cuda:N")
    parser.add_argument("--nodes", type=int, default=100_000, help="of a Barabasi-Albert graph")
    parser.add_argument("--steps", type=int, default=500, help="for the cost of snapshots; 0 leaves it out")
    parser.add_argument("--memory-steps", type=int, default=10_000, help="for the memory; 0 leaves it out")
    parser.add_argument("--compression", nargs="+", default=["auto"], help="values of output.compression")
    parser.add_argument("--repeats", type=int, default=3, help="of each timing")
    parser.add_argument("--folder", type=Path, default=Path(), help="a place on the disk to be measured")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        study = Study(options.program.resolve(), Path(folder).resolve(), options.device, options.nodes)
        if options.steps > 0:
            report_overhead(study, options.steps, options.compression, options.repeats)
        if options.memory_steps > 0:
            report_memory(study, options.memory_steps, options.compression[0])


if __name__ == "__main__":
    main()
