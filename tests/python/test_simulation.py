"""simrun.Simulation: stepping, the arrays that it lends, and changes between steps."""

import ast
import gc
import os
import re
import signal
import sys
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from folders import ROOT, run_in
from twins import SMALL_WORLD, Wear, host, on_path

import simrun
from simrun._native import core

BROKERAGE = {"graph": SMALL_WORLD, "model": {"name": "brokerage", "rewire": 0.3}, "destinations": {"count": 3}}


def test_stepping_gives_what_the_program_gives(device, tmp_path):
    run = run_in(tmp_path, steps=6, **BROKERAGE)
    sim = simrun.Simulation(device=device, **BROKERAGE)
    assert (sim.step, len(sim.metrics)) == (-1, 0)
    for _ in range(7):
        sim.advance()
        sim.nodes.to_pandas(), sim.edges.to_pandas(), sim.components()  # looking changes nothing
    assert sim.state_hash == run.snapshot().state_hash
    pd.testing.assert_frame_equal(sim.metrics, run.metrics[sim.metrics.columns], check_dtype=False)
    assert host(sim.model.wealth).tolist() == run.snapshot().nodes.wealth.tolist()


def test_arrays_are_those_of_the_device_and_no_copies(device):
    sim = on_path(Wear(), device)
    sim.advance()
    assert sim.xp.__name__ == {"cpu": "numpy", "cuda": "cupy"}[device]
    assert host(sim.nodes.load).tolist() == [0, 4, 4, 0]
    sim.xp.from_dlpack(sim.model.wear)[0] = 100
    sim.advance()
    assert host(sim.edges.wear).tolist() == [106, 16, 12]


def test_pytorch_shares_a_field_and_gives_a_mask(device):
    torch = pytest.importorskip("torch")
    sim = on_path(Wear(), device)
    sim.advance()
    wear = torch.from_dlpack(sim.model.wear)
    assert wear.device.type == device
    wear *= 2
    sim.remove_edges(wear > 12)
    sim.advance()
    assert host(sim.model.wear).tolist() == [14, 14]


def test_jax_gives_a_mask(device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the GPU from other tests
    jax = pytest.importorskip("jax")
    sim = on_path(Wear(), device)
    sim.advance()
    wear = jax.device_put(host(sim.model.wear), jax.devices(device)[0])
    sim.remove_edges(wear > 6)
    sim.advance()
    assert host(sim.model.wear).tolist() == [8, 8]


@pytest.mark.parametrize("model", [Wear(strength=300), BROKERAGE["model"]])
def test_a_kept_array_holds_its_values_for_good(model, device):
    def start():
        return simrun.Simulation(device=device, **BROKERAGE | {"model": model})

    sim, untouched, kept = start(), start(), []
    for _ in range(8):
        sim.advance()
        arrays = [sim.nodes.load, sim.nodes.alive, sim.arcs.load[1:], sim.arcs.target, *sim.nodes.neighbors]
        arrays += [sim.pairs.hops, sim.pairs.destination, sim.components(), sim.edges.id]
        arrays += [entities[name] for entities in (sim.nodes, sim.edges) for name in entities.fields()]
        kept += [(array, host(array)) for array in arrays]
    untouched.advance(8)
    assert sim.state_hash == untouched.state_hash
    del sim
    gc.collect()
    start().advance(3)
    assert all(np.array_equal(host(array), then) for array, then in kept)


def test_a_field_of_an_earlier_step_no_longer_reaches_the_run(device):
    sim = on_path(Wear(), device)
    sim.advance()
    earlier = sim.model.wear
    sim.advance()
    earlier[...] = -1
    assert host(sim.model.wear).tolist() == [12, 16, 12]


def test_results_are_read_only(device):
    sim = on_path({"name": "static"}, device)
    sim.advance()

    def write():
        sim.arcs.target[0] = 10**9
        sim.advance()

    with pytest.raises((ValueError, RuntimeError), match="read-only"):
        write()


def test_parameters_change_between_steps(device):
    sim = on_path(Wear(), device)
    sim.advance(2)
    with pytest.raises(simrun.InputError, match=r"model\.strength"):
        sim.model.strength = -1
    with pytest.raises(simrun.InputError, match="device"):
        sim.set(device="cpu")
    assert sim.model.strength == 1000
    sim.model.strength = 20
    sim.advance(2)
    assert sim.parameters == {"strength": 20}
    assert sim.metrics.worst.tolist() == [8, 16, 24, 20]
    assert sim.metrics.edges.tolist() == [3, 3, 3, 2]


def test_the_graph_changes_between_steps(device):
    sim = on_path({"name": "static"}, device)
    sim.advance()
    sim.remove_edges(sim.edges.index([("b", "c")]))
    sim.add_edges(sim.nodes.index(["a", "d"]), sim.add_nodes(1)[0])
    sim.advance()
    assert sim.nodes.to_pandas().load.to_dict() == {"a": 6, "b": 0, "c": 0, "d": 6, "sim_4": 8}
    sim.close_nodes(sim.newcomers)
    assert host(sim.route(0, [1, 2]).hops).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("model", "edit"),
    [
        ({"name": "cascade", "target": "edges"}, lambda sim: sim.add_edges(0, 2)),
        ({"name": "packets"}, lambda sim: sim.set_pairs([0], [0])),
        ({"name": "packets"}, lambda sim: sim.add_agents([0])),
    ],
)
def test_an_edit_that_would_mislead_a_cpp_model_is_refused(model, edit):
    sim = simrun.Simulation(graph=SMALL_WORLD, model=model, device="cpu")
    sim.advance()
    with pytest.raises(simrun.InputError, match="keeps indices of its own"):
        edit(sim)
    sim.advance()
    assert sim.step == 1


def test_percolation_ends_though_edges_were_taken_from_it():
    sim = simrun.Simulation(graph=SMALL_WORLD, model={"name": "percolation"}, device="cpu")
    sim.advance()
    sim.remove_edges(np.arange(len(sim.edges) // 2))
    sim.finish()
    assert sim.stopped


def test_a_model_stops_the_run(device):
    sim = simrun.Simulation(graph=SMALL_WORLD, model={"name": "cascade"}, device=device)
    sim.advance(1000)
    assert sim.stopped
    assert sim.metrics.failed.iloc[-1] == 0 < sim.metrics.failed.iloc[:-1].min()


@pytest.mark.filterwarnings("ignore:.*snapshot")
def test_a_saved_folder_is_a_run_that_the_program_resumes(device, tmp_path):
    sim = simrun.Simulation(device=device, steps=8, **BROKERAGE)
    sim.advance(3)
    sim.save(tmp_path / "run")
    sim.advance(2)
    saved = sim.save(tmp_path / "run")
    assert (saved.status, list(saved.steps), len(saved.metrics)) == ("stopped", [2, 4], 5)
    sim.finish()
    assert run_in(tmp_path, steps=8, resume=True, **BROKERAGE).snapshot().state_hash == sim.state_hash


def test_it_resumes_from_its_own_folder(device, tmp_path):
    output = {"dir": tmp_path / "run", "every": 2}
    first = on_path(Wear(strength=20), device, output=output)
    first.advance(3)
    second = on_path(Wear(strength=20), device, output=output, resume=True)
    unbroken = on_path(Wear(strength=20), device)
    second.advance(2), unbroken.advance(5)
    assert second.state_hash == unbroken.state_hash
    pd.testing.assert_frame_equal(second.metrics, unbroken.metrics)


def test_ctrl_c_leaves_a_whole_simulation(request):
    former = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores the signal
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, former))

    class Interrupted(simrun.Model):
        def update(self, step):
            if step.number == 3:
                os.kill(os.getpid(), signal.SIGINT)

    sim = on_path(Interrupted(), "cpu")
    with pytest.raises(KeyboardInterrupt):
        sim.advance(100)
    assert sim.step == 3
    sim.advance()
    assert sim.step == 4


def test_other_threads_run_meanwhile_and_are_kept_out():
    sim = simrun.Simulation(graph=nx.grid_2d_graph(40, 40), destinations={"type": "all"}, device="cpu", threads=1)
    worker = threading.Thread(target=sim.advance, args=(5,))
    interval, refused = sys.getswitchinterval(), ""
    sys.setswitchinterval(1000)  # this thread then runs only when the other lets go of Python's lock
    try:
        worker.start()
        while worker.is_alive() and not refused:
            try:
                repr(sim)
                worker.join(0.001)
            except RuntimeError as error:
                refused = str(error)
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert "at work" in refused
    assert sim.step == 4


def test_without_cupy_the_gpu_routes_and_says_that_it_copies(gpu, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    on_gpu, on_cpu = (on_path(Wear(strength=20), device) for device in ("cuda", "cpu"))
    with pytest.warns(simrun.RunWarning, match="CuPy"):
        on_gpu.advance(5)
    on_cpu.advance(5)
    assert (on_gpu.xp, on_gpu.device) == (np, "cuda:0")
    assert on_gpu.state_hash == on_cpu.state_hash


def test_an_array_of_another_device_is_refused(gpu):
    mask = on_path(Wear(), "cuda").nodes.alive
    with pytest.raises(TypeError, match="cuda:0"):
        on_path(Wear(), "cpu").remove_nodes(mask)


def test_work_on_another_stream_is_waited_for(gpu):
    class Slow(Wear):
        def update(self, step):
            with step.xp.cuda.Stream(non_blocking=True):
                load, wear = step.edges.load, self.wear
                step.xp.sort(step.xp.arange(2**24)[::-1])
                wear += load

    sim = on_path(Slow(), "cuda")
    sim.advance(3)
    assert host(sim.model.wear).tolist() == [18, 24, 18]


def test_the_stubs_name_what_the_compiled_classes_have():
    stubs = ast.parse((ROOT / "tools/python/simrun/_core.pyi").read_text())
    for stub in (node for node in stubs.body if isinstance(node, ast.ClassDef)):
        names = {getattr(node, "name", None) or re.match(r"\w*", ast.unparse(node))[0] for node in stub.body}
        real = getattr(core, stub.name)
        public = {name for name in getattr(real, "__members__", vars(real)) if not name.startswith("_")}
        assert {name for name in names if name and not name.startswith("_")} == public
