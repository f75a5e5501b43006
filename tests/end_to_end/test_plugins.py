"""Users' own models: `simrun new-model`, `model.source` and `model.library`."""

import os
import shutil
import subprocess

import h5py
import pytest
from run_folders import assert_same_run, summary

SMALL = ("steps=6", "graph.generator.nodes=100", "model.fragility=0.1")

# Its one metric is VALUE, which the test defines.
CONSTANT = """
#include <simrun/model.hpp>
struct Constant {
  double value;
  void declare(simrun::Declaration& model) { model.metric(value, "value"); }
  void update(simrun::Step&) { value = VALUE; }
};
SIMRUN_MODEL(Constant, "constant")
"""


@pytest.fixture
def wear(simrun):
    simrun("new-model", "wear")
    return simrun.folder / "wear/wear.yaml"


def config_for(simrun, **model):
    return simrun.config(
        {"steps": 0, "device": "cpu", "graph": {"generator": {"type": "ring", "nodes": 20}}} | {"model": model}
    )


def script(file, text):
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


def test_new_model_is_short_and_runs_as_written(simrun, wear):
    source = wear.with_suffix(".cpp").read_text()
    assert len(source.splitlines()) <= 50
    assert "warning" not in simrun(wear).stderr
    run = simrun.folder / "runs/wear/latest"
    with h5py.File(run / "run.h5") as file:
        assert file["model_source"][()].decode() == source
    with h5py.File(run / "snapshots/step_00000050.h5") as file:
        assert file["nodes/wear"][:].mean() == pytest.approx(file["metrics/mean_wear"][-1])
        assert 0 < file["nodes/alive"][:].mean() < 1
    assert "fragility: 0.01" in simrun("models", "wear/wear.cpp").stdout


def test_new_model_keeps_the_users_files(simrun, wear):
    wear.write_text("mine")
    wear.with_suffix(".cpp").unlink()
    assert "wear.yaml exists" in simrun("new-model", "wear", status=2).stderr
    assert {file.name: file.read_text() for file in wear.parent.iterdir()} == {"wear.yaml": "mine"}


@pytest.mark.parametrize("name", ["2fast", "a b", "é", ".", 'a"b', ""])
def test_new_model_refuses_a_name_that_would_not_compile(simrun, name):
    assert "cannot name a model" in simrun("new-model", name, status=2).stderr
    assert list(simrun.folder.iterdir()) == []


def test_new_model_may_be_named_like_a_type_of_simrun(simrun):
    simrun("new-model", "deep/er/node/")
    assert simrun("models", "deep/er/node/node.cpp").stdout.startswith("node: ")


def test_parameters_are_validated(simrun, wear):
    assert "model.recovery" in simrun(wear, "model.recovery=2", status=2).stderr
    assert "did you mean 'recovery'" in simrun(wear, "model.recover=1", status=2).stderr
    assert not (simrun.folder / "runs").exists()


def test_any_device_and_a_resume_give_the_same_run(simrun, wear, device):
    simrun(wear, *SMALL, "output.every=2", "device=cpu", "threads=1", "output.dir=whole")
    simrun(wear, *SMALL, "output.every=2", f"device={device}", "steps=2", "output.dir=parts")
    assert summary(simrun.folder / "parts")["device"].startswith(device)
    simrun(wear, *SMALL, "output.every=2", f"device={device}", "output.dir=parts", "--resume")
    assert_same_run(simrun.folder / "parts", simrun.folder / "whole")


def test_a_run_resumes_on_another_device_but_not_with_other_code(simrun, wear, device):
    simrun(wear, *SMALL, f"device={device}", "output.dir=run")
    simrun(wear, *SMALL, "device=cpu", "steps=7", "output.dir=run", "--resume")
    source = wear.with_suffix(".cpp")
    source.write_text(source.read_text().replace("+ strain", "+ 2 * strain"))
    refusal = simrun(wear, *SMALL, "device=cpu", "steps=8", "output.dir=run", "--resume", status=2)
    assert "wear.cpp is not the file that the run began with" in refusal.stderr


def test_the_cache_goes_by_content_includes_and_compiler(simrun):
    folder = simrun.folder / "odd $ # name"
    folder.mkdir()
    (folder / "model.cpp").write_text('#include "outer.hpp"' + CONSTANT)
    (folder / "outer.hpp").write_text('#include "the value.hpp"\n')
    compiler = shutil.which(os.environ.get("CXX", "c++"))
    wrapper = script(simrun.folder / "cxx", f'[ "$1" = --version ] && exec echo "$RELEASE"; exec {compiler} "$@"')

    def compiles(value, release="1"):
        (folder / "the value.hpp").write_text(f"#define VALUE {value}\n")
        config = config_for(simrun, source=str(folder / "model.cpp"))
        messages = simrun(config, env={"CXX": wrapper, "RELEASE": release}).stderr
        assert f"value {value}\n" in messages
        return "compiled model.cpp" in messages

    assert [compiles(1), compiles(1), compiles(2), compiles(1)] == [True, False, True, False]
    folder = folder.rename(simrun.folder / "elsewhere")
    assert not compiles(2)
    assert compiles(2, release="2")


def test_jobs_that_start_at_once_compile_once(simrun, wear):
    cache = simrun.folder / "cache"
    jobs = [
        simrun.start(wear, *SMALL, "device=cpu", "threads=1", f"output.dir=job{job}", env={"SIMRUN_CACHE_DIR": cache})
        for job in range(6)
    ]
    messages = "".join(job.communicate(timeout=300)[1] for job in jobs)
    assert [job.returncode for job in jobs] == [0] * 6, messages
    assert messages.count("compiled wear.cpp") == 1
    assert len({summary(simrun.folder / f"job{job}")["state_hash"] for job in range(6)}) == 1
    assert list(cache.glob("simrun-work-*")) == []

    next(cache.rglob("step.hpp")).unlink()
    assert "compiled" not in simrun(wear, *SMALL, "device=cpu", env={"SIMRUN_CACHE_DIR": cache}).stderr


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (CONSTANT, "model.cpp:6:"),
        ('#include "absent.hpp"\n', "model.cpp:1:"),
        ("double elsewhere();\n#define VALUE elsewhere()" + CONSTANT, "elsewhere"),
        ("int unused;\n", "SIMRUN_MODEL(YourStruct"),
    ],
    ids=["undeclared name", "missing header", "undefined function", "no model"],
)
def test_a_faulty_source_is_bad_input(simrun, source, words):
    (simrun.folder / "model.cpp").write_text(source)
    assert words in simrun(config_for(simrun, source="model.cpp"), status=2).stderr
    assert not (simrun.folder / "runs").exists()


def test_a_missing_file_compiler_or_cache_is_explained(simrun, wear):
    assert "absent.cpp: No such file" in simrun(wear, "model.source=absent.cpp", status=2).stderr
    assert "holds the model 'wear'" in simrun(wear, "model={source: wear/wear.cpp, name: other}", status=2).stderr

    def failure(**env):
        return simrun(wear, "device=cpu", env=env, status=1).stderr

    assert "needs a C++20 compiler" in failure(PATH=simrun.folder, CXX="")
    assert "CXX is 'g++-1'" in failure(CXX="g++-1")
    assert "SIMRUN_CACHE_DIR" in failure(SIMRUN_CACHE_DIR=wear / "cache")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int version = 1000; int* simrun_model(void) { return &version; }", "version 1000 of the model interface"),
        ("int other;", "holds no model"),
        (None, "cannot be loaded"),
    ],
    ids=["another version", "no model", "no library"],
)
def test_a_library_that_does_not_fit_is_refused(simrun, source, words):
    library = simrun.folder / "libmodel.so"
    library.write_text("text")
    if source:
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=source, text=True, check=True)
    assert words in simrun(config_for(simrun, library="libmodel.so"), status=2).stderr
