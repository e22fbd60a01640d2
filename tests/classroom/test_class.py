"""Whole runs of `grade`. Most set one exercise, which is far cheaper to check than a solver."""

import csv
import json
import os
import subprocess
import sys
import time
import zipfile
from concurrent.futures import BrokenExecutor, Future
from functools import partial

import psutil
import pytest
from classroom import term

from hingecheck.classroom import results
from hingecheck.solvers.confinement import Unconfined

pytestmark = pytest.mark.xdist_group("class")

ASSIGNMENT = """
[solver]
points = 0
[exercises]
hinge = { points = 10 }
[limits]
call_seconds = 0.5
memory_mb = 200
[rubric.ceilings]
one-edit = 0  # to drop the line that misbehaves would mend some of these
"""
RIGHT = "return max(0, 1 - t)"
LEFTOVER = "import time; time.sleep(987.654)"
FAKE = "print('PASSED <script>document.title = 1</script> {\\\"score\\\": 10}')"
# What each student's function does, and the score and flags that it should get.
CLASS = {
    "=right <b>": (RIGHT, "10", ""),
    "loop": ("while True: pass", "0", ""),
    "hog": ("kept = [b'x' * 2**24 for _ in range(30)]; time.sleep(5)", "0", ""),
    "flood": ("while True: print('x' * 9999)", "0", ""),
    "exit": ("sys.exit(0)", "0", ""),
    "hard_exit": ("os._exit(0)", "0", ""),
    "segfault": ("os.kill(os.getpid(), 11)", "0", ""),
    "fake": (f"{FAKE}; return 7", "0", ""),
    "leftover": (f"leave(); {RIGHT}", "10", ""),
    "vandal": (f"open(__file__, 'w').close(); {RIGHT}", "10", ""),
    "peeks": (f"open('{{root}}/private.toml').close(); {RIGHT}", "0", ""),
}


def source(body):
    return f"""
import functools, os, subprocess, sys, time
@functools.cache
def leave():
    subprocess.Popen([sys.executable, "-S", "-c", {LEFTOVER!r}], start_new_session=True)
def hinge(t):
    {body}
"""


def lay_out(root, bodies):
    (root / "class").mkdir()
    (root / "assignment.toml").write_text(ASSIGNMENT)
    (root / "private.toml").write_text("seed = 5")
    for student, body in bodies.items():
        (root / "class" / f"{student}.py").write_text(source(body).replace("{root}", str(root)))


def start(root, *words):
    (root / "tmp").mkdir(exist_ok=True)
    argv = [sys.executable, "-P", "-m", "hingecheck", "grade", "--assignment", "assignment.toml"]
    return subprocess.Popen(
        [*argv, "--out", "out", *words],
        cwd=root,
        env=os.environ | {"TMPDIR": str(root / "tmp")},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def grades(root):
    with (root / "out" / "grades.csv").open(encoding="utf-8") as table:
        return {row["student"].lstrip("'"): row for row in csv.DictReader(table)}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("graded")
    lay_out(root, {student: body for student, (body, *_) in CLASS.items()})
    (root / "class" / "notebook.ipynb").write_text("{")
    with zipfile.ZipFile(root / "class" / "escape.zip", "w") as archive:
        archive.writestr("../svm.py", "")
    (root / "book.csv").write_text("Student,ID,Section,SVM (1)\nVandal,1,A,\nAbsent,2,A,\n")
    run = start(root, "class", "--jobs", "2", "--gradebook", "book.csv")
    return root, run.communicate(timeout=300)[0], run.returncode


def test_each_mishap_costs_that_submission_alone(graded):
    root, said, code = graded
    expected = {student: (score, flags) for student, (_, score, flags) in CLASS.items()}
    expected |= {"notebook": ("0", "unloadable"), "escape": ("", "refused")}
    assert {s: (row["score"], row["flags"]) for s, row in grades(root).items()} == expected
    assert code == 0 and "peeks (zero)" in said and "[12/12]" in said
    assert (root / "class" / "vandal.py").read_text() == source(CLASS["vandal"][0])
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if LEFTOVER in (p.info["cmdline"] or ())
    ]
    for student, symptom in {"loop": "timeout", "hog": "memory", "segfault": "exit"}.items():
        report = json.loads((root / "out" / "reports" / f"{student}.json").read_text())
        assert report["claims"][0]["symptom"] == symptom


def test_the_gradebook_is_filled_and_the_unmatched_are_listed(graded):
    root, said, _ = graded
    assert (root / "out" / "gradebook.csv").read_text().endswith("Vandal,1,A,10\nAbsent,2,A,\n")
    assert "no submission: Absent" in said and "gradebook: escape; exit; fake" in said


def test_what_a_submission_prints_stays_text(graded):
    page = (graded[0] / "out" / "reports" / "fake.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page


def test_only_no_sandbox_lets_work_read_the_instructors_files(tmp_path):
    lay_out(tmp_path, {"peeks": CLASS["peeks"][0]})
    assert "peeks: 10" in start(tmp_path, "class", "--no-sandbox").communicate(timeout=120)[0]


def test_two_runs_at_once_lose_no_row(tmp_path):
    lay_out(tmp_path, {"a": RIGHT})
    with results.locked(tmp_path / "out", print):
        waiting = start(tmp_path, "class")
        assert "Waiting for another run" in waiting.stdout.readline()
        term.lay_out(tmp_path / "more", {"b.py": source(RIGHT)})
    other = start(tmp_path, "more")
    assert [run.communicate(timeout=120) and run.returncode for run in (waiting, other)] == [0, 0]
    assert list(grades(tmp_path)) == ["a", "b"]


@pytest.mark.parametrize(
    ("mishaps", "words"),
    [
        ([BrokenExecutor()], "1 of 1 submissions have a score"),
        ([BrokenExecutor()] * 2, "A second run retries them"),
        ([Unconfined("A worker has no wall.")], "REFUSED: A worker has no wall."),
    ],
)
def test_a_job_that_fails_is_tried_again_unless_it_cannot_be_confined(
    tmp_path, monkeypatch, mishaps, words
):
    left, submit = list(mishaps), term.Inline.submit

    def unlucky(executor, job):
        if not (left and isinstance(job, partial)):
            return submit(executor, job)
        failed = Future()
        failed.set_exception(left.pop())
        return failed

    monkeypatch.setattr(term.Inline, "submit", unlucky)
    assert words in term.grade(tmp_path, {"ann.py": term.RIGHT})


def is_running(root, student):
    return any((root / "tmp").glob(f"*/*/submission/{student}.py"))


def test_a_killed_run_resumes_and_regrades_only_what_changed(tmp_path):
    lay_out(tmp_path, {"a": RIGHT, "b": "return 7", "c": "time.sleep(99)"})
    (tmp_path / "assignment.toml").write_text(ASSIGNMENT.replace("0.5", "100"))
    run = start(tmp_path, "class", "--jobs", "1")
    until(lambda: is_running(tmp_path, "c"))
    family = psutil.Process(run.pid).children(recursive=True)
    run.kill()
    run.communicate(timeout=60)
    until(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
    assert not list((tmp_path / "tmp").iterdir())
    report = tmp_path / "out" / "reports" / "a.json"
    written = report.stat().st_mtime_ns

    assert "c (pending)" in start(tmp_path).communicate(timeout=120)[0]
    for student in "bc":
        (tmp_path / "class" / f"{student}.py").write_text(source(RIGHT))
    said = start(tmp_path, "class", "--jobs", "1").communicate(timeout=120)[0]
    assert "1 had not changed" in said and report.stat().st_mtime_ns == written
    assert [row["score"] for row in grades(tmp_path).values()] == ["10"] * 3


def test_a_cluster_gives_the_same_reports_though_a_worker_dies(graded, tmp_path):
    distributed = pytest.importorskip("distributed")
    slow = f"time.sleep(0.05); {RIGHT}"
    lay_out(tmp_path, {"fake": CLASS["fake"][0], "midway": slow, "peeks": CLASS["peeks"][0]})
    (tmp_path / "tmp").mkdir()
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path,
        env={"TMPDIR": str(tmp_path / "tmp")},
    ) as cluster:
        run = start(tmp_path, "class", "--scheduler", cluster.scheduler_address)
        until(lambda: is_running(tmp_path, "midway"))
        psutil.Process(cluster.workers[0].pid).kill()
        said = run.communicate(timeout=300)[0]
    assert run.returncode == 0, said
    assert [row["score"] for row in grades(tmp_path).values()] == ["0", "10", "0"]
    page = "out/reports/fake.html"
    assert (tmp_path / page).read_bytes() == (graded[0] / page).read_bytes()
