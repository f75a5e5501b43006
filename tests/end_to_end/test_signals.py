"""A signal ends a run at a step from which it resumes."""

import signal

import pytest
from run_folders import assert_same_run, brokerage, content, met_fault, steps_in, summary, wait_until


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1], ids=lambda number: number.name)
def test_a_signal_checkpoints_and_exits_with_75(simrun, device, faults, number, tmp_path):
    config = simrun.config(brokerage(40, every=3) | {"device": device})
    run = tmp_path / "run"
    signal_at_step_3 = faults(int(number), run, match="step_00000003")
    assert "--resume" in simrun(config, f"output.dir={run}", env=signal_at_step_3, status=75).stderr

    stopped = summary(run)
    assert stopped["status"] == "stopped"
    assert 3 <= stopped["steps"] < 40
    assert steps_in(run / "checkpoints") == [stopped["steps"]]
    assert (run / "metrics.csv").read_text().splitlines()[-1].startswith(f"{stopped['steps']},")

    simrun(config, f"output.dir={run}", "--resume")
    simrun(config, "output.dir=unbroken")
    assert_same_run(run, tmp_path / "unbroken")


def test_a_stopped_run_can_be_ended_where_it_stands(simrun, faults, tmp_path):
    config = simrun.config(brokerage(10**9, every=0))
    run = tmp_path / "run"
    simrun(config, f"output.dir={run}", env=faults(int(signal.SIGTERM), run, at=3, match="/metrics.csv"), status=75)
    steps = f"steps={summary(run)['steps']}"
    simrun(config, f"output.dir={run}", steps, "--resume")
    simrun(config, "output.dir=unbroken", steps)
    assert_same_run(run, tmp_path / "unbroken")


def test_a_second_signal_exits_at_once(simrun, faults, tmp_path):
    config = simrun.config(brokerage(40))
    run = tmp_path / "run"
    process = simrun.start(config, f"output.dir={run}", env=faults("hang", run, match="step_00000004"))
    wait_until(lambda: met_fault(run), process)
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGTERM)
    assert process.wait(timeout=60) not in (0, 75)
    assert content(run / "snapshots/step_00000002.h5")["@step"] == 2
    simrun(config, f"output.dir={run}", "--resume")
    simrun(config, "output.dir=unbroken")
    assert_same_run(run, tmp_path / "unbroken")
