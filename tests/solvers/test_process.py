"""The child process: limits, crashes, randomness, and that nothing outlives a run."""

import signal
import subprocess
import sys
import time
from contextlib import closing, nullcontext
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import hingecheck
from hingecheck.solvers.child import Child, Lost
from hingecheck.solvers.target import Place

WRONG = Path(__file__).parents[1] / "planted" / "wrong.py"
PAIR = {"X": [[-1], [1]], "y": [-1, 1], "C": 1}


def only_failure(report):
    (claim,) = report.failures
    return claim.id, claim.failure


def test_a_hang_names_the_input_and_the_limit():
    report = hingecheck.check(f"{WRONG}:spins_on_many_rows", timeout=0.2)
    claim, failure = only_failure(report)
    assert (claim, failure.message) == ("in-time", "No answer within the time limit of 0.2 s.")
    assert 4 < failure.problem.n < 10


@pytest.mark.parametrize(
    ("name", "limits", "claim", "words"),
    [
        ("sleeps", {"timeout": 0.2}, "in-time", "time limit"),
        ("hoards", {"memory": 200}, "in-time", "memory limit of 200 MB"),
        ("exits", {}, "no-crash", "exited with code 0"),
    ],
)
def test_limits_and_deaths_are_failures(name, limits, claim, words):
    found, failure = only_failure(hingecheck.check(f"{WRONG}:{name}", problems=[PAIR], **limits))
    assert found == claim
    assert words in failure.message


def test_a_crash_shows_the_solvers_frames_and_output_and_none_of_ours(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def fit(X, y, C):\n    print('x' * 10**6, 'last words')\n    return X[99]\n")
    _, failure = only_failure(hingecheck.check(file, problems=[PAIR]))
    assert failure.traceback.count("File ") == 1
    assert "return X[99]" in failure.traceback
    assert failure.output.endswith("last words")
    assert len(failure.output) < 3000


def test_what_a_solver_prints_is_never_a_reply():
    def fit(X, y, C):
        print('{"w": [1], "b": 0}', flush=True)
        return [5], 0

    assert list(only_failure(hingecheck.check(fit, problems=[PAIR]))[1].answer.w) == [5]


def test_a_command_that_cannot_start_is_not_called_wrong():
    def command(code):
        return hingecheck.Command([sys.executable, "-c", code])

    with pytest.raises(hingecheck.HingecheckError, match=r"(?s)did not start.*code 1.*no_such"):
        hingecheck.check(command("import no_such"), problems=[PAIR])
    picky = "import json; assert len(json.loads(input())['X'][0]) > 1; print('{}')"
    assert only_failure(hingecheck.check(command(picky), problems=[PAIR]))[0] == "no-crash"


def test_every_kind_of_randomness_is_seeded():
    def fit(X, y, C):
        import random

        import numpy as np

        draws = random.random(), np.random.rand(), np.random.default_rng().random()
        return [9 + sum(draws)], hash("text") % 100

    first, second = (only_failure(hingecheck.check(fit, problems=[PAIR]))[1] for _ in range(2))
    assert (first.answer.w, first.answer.b) == (second.answer.w, second.answer.b)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, 9])
def test_no_process_outlives_a_run(tmp_path, ending):
    (tmp_path / "svm.py").write_text(
        "import os, pathlib, subprocess, sys\n"
        "def fit(X, y, C):\n"
        "    argv = [sys.executable, '-c', 'import time; time.sleep(100)']\n"
        "    child = subprocess.Popen(argv, start_new_session=True)\n"
        "    pathlib.Path('part').write_text(f'{os.getpid()} {child.pid}')\n"
        "    os.rename('part', 'pids')\n"
        "    while True: pass\n"
    )
    # A shell's background job would pass on an ignored SIGINT.
    start = "import signal as s; s.signal(2, s.default_int_handler); import hingecheck.__main__"
    argv = [sys.executable, "-c", start, "check", "svm.py"]
    with subprocess.Popen(argv, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as judge:
        while not (tmp_path / "pids").exists() and judge.poll() is None:
            time.sleep(0.02)
        started = [psutil.Process(int(pid)) for pid in (tmp_path / "pids").read_text().split()]
        judge.send_signal(ending)
        assert "Traceback" not in judge.communicate()[1]
    assert judge.returncode not in (0, 1)
    _, alive = psutil.wait_procs(started, timeout=0.5)
    for _ in range(200):
        alive = [p for p in alive if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
        time.sleep(0.05 * bool(alive))
    assert alive == []


@pytest.mark.parametrize(("spare_cores", "sleep_is_charged"), [(1, True), (0, False)])
def test_where_all_processes_look_runnable_a_spare_core_tells_of_sleep(
    monkeypatch, spare_cores, sleep_is_charged
):
    monkeypatch.setattr("hingecheck.solvers.child._ALL_LOOK_RUNNABLE", True)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    monkeypatch.setattr(psutil, "cpu_times", lambda: Mock(idle=spare_cores * time.monotonic()))
    argv = [sys.executable, "-c", "import time; time.sleep(2); print('{}')"]
    child = Child(argv, 500, Place())
    with closing(child), pytest.raises(Lost) if sleep_is_charged else nullcontext():
        assert child.receive(0.5) == {}
