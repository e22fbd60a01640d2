"""What single submissions earn."""

import json
from pathlib import Path

import pytest

from hingecheck.checking import pipeline
from hingecheck.course.assignment import Assignment
from hingecheck.marking.exam import Exam

SEED = 918273645
HINGE = "def hinge(t):\n    return max(0, 1 - t)\n"


def solver(*lines):
    head = "import numpy as np\nfrom hingecheck.reference import smo\ndef fit(X, y, C):\n"
    return head + "".join(f"    {line}\n" for line in lines)


def mark(files, **terms):
    files = {"svm.py": files} if isinstance(files, str) else files
    exam = Exam(Assignment.model_validate({"limits": {"most_rows": 0}} | terms), SEED)
    return exam.mark({name: text.encode() for name, text in files.items()})


def mark_hinge(files, **more):
    return mark(files, solver={"points": 0, **more}, exercises={"hinge": {"points": 10}})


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
        pytest.param(["return smo.fit(X, y, 2 * C)"], 50, 70, id="another problem"),
    ],
)
def test_partial_credit(lines, least, most):
    marked = mark(solver(*lines))
    assert least <= marked.score.total <= most, marked
    assert not marked.flags


def test_an_unfinished_solver_keeps_its_exercises_points():
    marked = mark(HINGE + "class SVM:\n    pass", exercises={"hinge": {"points": 10}})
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
    assert (marked.score.total, marked.flags) == (0, {"forbidden-call": "It calls sklearn.svm."})


@pytest.mark.parametrize(
    "source",
    [
        "from absent.models import Base\nclass Machine(Base):\n    pass\n",
        solver("import absent", "return absent.solve(X, y, C)"),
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

    monkeypatch.setattr(pipeline, "examine", lambda *_, **__: 1 / 0)
    assert mark(HINGE).flags == {"grader-error": "ZeroDivisionError: division by zero"}


def test_only_the_part_that_calls_a_forbidden_module_loses_its_points():
    source = "import colorsys\ndef zero_one(t):\n    return t <= colorsys.rgb_to_yiq(0, 0, 0)[0]\n"
    terms = {
        "solver": {"points": 0, "forbidden": ["colorsys", "hingecheck"]},
        "exercises": {"zero-one": {"points": 1}, "hinge": {"points": 10}},
    }
    marked = mark(source + HINGE, **terms)
    assert [m.score for m in marked.score.marks] == [0, 10]
    assert marked.flags == {"forbidden-call": "It calls colorsys."}
    lenient = Assignment.model_validate(terms | {"rubric": {"forbidden_penalty": 0.25}})
    assert marked.scored(lenient).total == 10.75


@pytest.mark.parametrize(
    "line",
    [
        "raise OSError(28, 'No space left on device')",
        "raise ValueError('Input/output error')",
        "import os; os.kill(os.getpid(), 9)",
    ],
)
def test_a_crash_that_looks_like_the_machines_is_still_the_students(line):
    marked = mark_hinge(f"def hinge(t):\n    {line}\n")
    assert (marked.score.total, marked.flags) == (0, {})


def test_work_that_is_killed_once_by_the_system_loses_nothing(tmp_path):
    once = f"os.path.exists({str(tmp_path / 'x')!r}) or os.mkdir({str(tmp_path / 'x')!r})"
    source = f"import os\ndef hinge(t):\n    {once} or os.kill(os.getpid(), 9)\n"
    assert mark_hinge(source + "    return max(0, 1 - t)\n").score.total == 10


def test_a_forbidden_call_counts_though_only_a_right_helper_lets_it_happen():
    source = "import colorsys\ndef hinge(t):\n    raise NotImplementedError\n"
    source += solver("hinge(0)", "colorsys.rgb_to_hls(0, 0, 0)", "return smo.fit(X, y, C)")
    terms = {"accuracy": "approximate", "forbidden": ["colorsys"]}
    marked = mark(source, solver=terms, exercises={"hinge": {"points": 10}})
    assert (marked.total, list(marked.flags)) == (0, ["forbidden-call"])


@pytest.mark.parametrize(
    ("rest", "exit_code"), [("", 1), ("import absent\nclass Machine(absent.Base): pass", 2)]
)
def test_a_report_without_the_solver_is_no_pass(rest, exit_code):
    marked = mark(HINGE + rest, exercises={"hinge": {"points": 10}})
    assert marked.report.exit_code == exit_code and marked.rendered().html
    assert marked.total == (10 if exit_code == 1 else None)


def test_an_untouched_starter_does_not_hide_the_work_beside_it():
    marked = mark_hinge({"svm.py": "def hinge(t):\n    pass\n", "mine.py": HINGE})
    assert (marked.total, list(marked.flags)) == (10, ["chosen-file"])


@pytest.mark.parametrize(("losses", "is_named"), [("hinge(m)", True), ("(1 - m).clip(0)", False)])
def test_a_stand_in_is_named_only_if_it_was_called(losses, is_named):
    source = "def hinge(t):\n    return 0 * t\ndef objective(X, y, w, b, C):\n"
    source += f"    m = y * (X @ w + b)\n    return w @ w + C * {losses}.sum()\n"
    exercises = {"hinge": {"points": 1}, "objective": {"points": 1}}
    report = mark(source, solver={"points": 0}, exercises=exercises).report
    assert ("a right hinge" in report["exercise-objective"].failure.message) == is_named


@pytest.mark.parametrize("pair", ["more-c crashes-on-five", "last-row rounded", "huge-b nan-b"])
def test_a_second_slip_never_raises_a_score(pair):
    """benchmarks/scores.py tries every pair."""
    source = (Path(__file__).parents[1] / "planted/compound.py").read_text("utf-8")
    both, *singles = (
        mark(source, solver={"name": "fit", "params": {"slips": slips}}).score.total
        for slips in (pair, *pair.split())
    )
    assert 0 < both <= min(singles) and max(singles) < 100
