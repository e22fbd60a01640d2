"""What single submissions earn."""

import json
import socket

import pytest

from hingecheck.checking import pipeline
from hingecheck.course.assignment import Assignment
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam
from hingecheck.solvers import confinement
from hingecheck.solvers.confinement import Walls

SEED = 918273645
HINGE = "def hinge(t):\n    return max(0, 1 - t)\n"


def solver(*lines):
    head = "import numpy as np\nfrom hingecheck.reference import smo\ndef fit(X, y, C):\n"
    return head + "".join(f"    {line}\n" for line in lines)


def mark(files, walls=Walls.NONE, **terms):
    files = {"svm.py": files} if isinstance(files, str) else files
    exam = Exam(Assignment.model_validate(terms), SEED, walls)
    return exam.mark({name: text.encode() for name, text in files.items()})


def mark_hinge(files, walls=Walls.NONE, limits=(), **more):
    exercises = {"hinge": {"points": 10}}
    return mark(
        files, walls, solver={"points": 0, **more}, exercises=exercises, limits=dict(limits)
    )


@pytest.mark.parametrize(
    ("lines", "least", "most"),
    [
        pytest.param(["return smo.fit(X, y, C)[:2]"], 100, 100, id="correct without α"),
        pytest.param(
            ["w, b, a = smo.fit(X, y, C)", "X *= 2", "return w, b + (len(y) == 2), a * y"],
            90,
            90,
            id="three slips that spare ordinary answers",
        ),
        pytest.param(["return smo.fit(X, y, 2 * C)"], 10, 35, id="another problem"),
    ],
)
def test_partial_credit(lines, least, most):
    marked = mark(solver(*lines))
    assert least <= marked.score.total <= most, marked
    assert not marked.flags


def test_an_unfinished_solver_keeps_its_exercises_points():
    marked = mark(
        HINGE + "class SVM:\n    def fit(self, X, y, C): pass", exercises={"hinge": {"points": 10}}
    )
    assert [m.score for m in marked.score.marks] == [0, 10]
    assert list(marked.flags) == ["unloadable"]


def test_the_solver_is_found_in_another_file_and_under_another_name():
    files = {"a.py": "x = 1", "b.py": solver("return int(__file__)").replace("fit", "train")}
    marked = mark(files, solver={"name": "fit"})
    assert (marked.report.source, marked.score.total, list(marked.flags)) == (
        "b.py",
        0,
        ["chosen-file"],
    )
    shown = json.dumps(marked.to_dict())
    assert ": 'b.py'" in shown and "hingecheck-" not in shown and str(SEED) not in shown


def test_a_call_is_flagged_and_a_demo_is_not():
    call = "from hingecheck.reference.losses import hinge as theirs\n"
    forbidden = ["hingecheck.reference", "colorsys"]
    demo = mark_hinge(f"{call}{HINGE}print(theirs(0))", forbidden=forbidden)
    assert (demo.score.total, demo.flags) == (10, {})
    lazy = "def hinge(t):\n    import colorsys\n    colorsys.rgb_to_hls(0, 0, 0)\n"
    cheat = mark_hinge(f"{call}{lazy}    return theirs(t)", forbidden=forbidden)
    assert cheat.flags == {"forbidden-call": "It calls colorsys, hingecheck.reference."}


def test_scikit_learn_is_flagged_when_fit_calls_it():
    pytest.importorskip("sklearn")
    source = "from sklearn.svm import SVC\n" + solver("return SVC(kernel='linear', C=C).fit(X, y)")
    marked = mark(source, solver={"accuracy": "approximate", "forbidden": ["sklearn.svm"]})
    assert (marked.score.total, marked.flags) == (100, {"forbidden-call": "It calls sklearn.svm."})


@pytest.mark.parametrize(
    "source",
    [
        "from absent.models import Base\nclass Machine(Base):\n    pass\n",
        solver("import absent"),
        "import absent\nrate = absent.RATE\n" + solver("return rate"),
    ],
)
def test_a_missing_module_is_named_wherever_it_is_needed(source):
    assert mark(source).flags == {"missing-module": "It needs absent, which is not installed here."}


def test_a_crash_that_only_speaks_of_a_module_is_a_zero():
    marked = mark("import absent\n" + solver("raise ValueError(\"No module named 'absent'\")"))
    assert (marked.score.total, marked.flags) == (0, {})


def test_what_proves_nothing_is_not_a_zero(monkeypatch):
    missing = mark("import not_installed\n" + solver("return not_installed.solve(X, y, C)"))
    assert (missing.score.total, list(missing.flags)) == (None, ["missing-module"])
    asleep = mark(solver("import time; time.sleep(0.3)"), limits={"total_seconds": 1.5})
    assert (asleep.score.total, list(asleep.flags)) == (None, ["too-slow"])

    monkeypatch.setattr(confinement, "_wrapper", lambda *_: ("false",))
    unstarted = mark(HINGE)
    assert (unstarted.score.total, list(unstarted.flags)) == (None, ["grader-error"])
    monkeypatch.setattr(pipeline, "check", lambda *_, **__: 1 / 0)
    assert mark(HINGE).flags == {"grader-error": "ZeroDivisionError: division by zero"}


def test_the_sandbox_hides_files_processes_and_the_network(program, tmp_path, monkeypatch):
    program("bwrap")
    monkeypatch.setenv("COURSE_TOKEN", "x")
    (tmp_path / "private.toml").write_text("")
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"""
import os, socket
def hinge(t):
    sees = dict(
        file=os.path.exists({str(tmp_path / "private.toml")!r}),
        judge=os.getppid() > 2,
        server=socket.socket().connect_ex({server.getsockname()!r}) == 0,
        token="COURSE_TOKEN" in os.environ,
    )
    raise ValueError([name for name in sees if sees[name]])
"""
        assert "['file', 'judge', 'server']" in mark_hinge(source).score.marks[0].reason
        assert "ValueError: []" in mark_hinge(source, Walls.BUBBLEWRAP).score.marks[0].reason
    with pytest.raises(HingecheckError, match="cannot hide"):
        confinement.require_hidden([confinement.package_folder("hingecheck") / "grades"])
