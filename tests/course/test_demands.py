"""What a question may ask beyond right values: the manner of the work, its data and its edition."""

import json

import numpy as np
import pytest
from course.students import edited, graded, lost, model_of
from scipy import sparse

from hingecheck.course import assignment, presets, starter

pytestmark = pytest.mark.xdist_group("courses")
SCORES = """
@exercise(points=1, count=3, {})
def fast(work, X, w):
    require_close(work.fast(X, np.outer(w, [1, 2, 3])), X @ np.outer(w, [1, 2, 3]))
"""
SLOW = "import numpy as np\ndef slow(X, W):\n    return X @ W\ndef fast(X, W):\n    return {}\n"
BY_ROW, BY_CLASS = "[x @ W for x in X]", "np.transpose([X @ w for w in W.T])"
BY_COLUMN = "sum(np.outer(x, w) for x, w in zip(X.T, W))"


@pytest.mark.parametrize(
    ("demand", "allowed", "barred", "said"),
    [
        ("vectorised=True", BY_CLASS, BY_COLUMN, "loops over the columns"),
        ("vectorised='rows'", BY_COLUMN, BY_ROW, "loops over the rows"),
        ("vectorised=True", "slow(X, W)", "np.apply_along_axis(np.dot, 1, X, W)", "the rows"),
        ("vectorised='wholly'", "slow(\nX,\nW) + 0 * slow(X, W)", BY_CLASS, "runs a loop"),
        ("without='slow'", BY_ROW, "(lambda f: f(X, W))(slow)", "fast calls slow"),
    ],
)
def test_how_the_work_is_done(course, demand, allowed, barred, said):
    folder = course(SCORES.format(demand), SLOW.format("X @ W"))
    assert graded(folder, SLOW.format(allowed)).total == 1
    (mark,) = graded(folder, SLOW.format(barred)).marks
    assert mark.score == 0 and said in mark.reason


def test_a_vectorised_loss_that_calls_the_naive_one_earns_nothing(preset):
    folder = preset("multiclass-loss")
    source = model_of(folder, "    rows, s", "    return svm_loss_naive(W, X, y, reg)\n    rows, s")
    assert graded(folder, source).total == 50


STEPS = """
@exercise(points=1, count=3)
def first(C):
    same_as_model("first", C)

@exercise(points=2, count=3)
def second(C):
    same_as_model("second", C)
"""
FROM = "def first(x):\n    return x ** {}\ndef second(x):\n    return {} ** x\n"
EDITIONS = "settings = { t = 2 }\neditions = { later = { t = 3 } }\n"


def test_one_edition_holds_throughout_a_submission(course):
    model = "from hingecheck.exercises import SETTINGS\n" + FROM.format(*['SETTINGS["t"]'] * 2)
    marked = graded(course(STEPS, model, EDITIONS), FROM.format(3, 3))
    assert lost(marked) == {"first", "second"} and "later" in marked.flags["other-edition"]
    assert not graded(course(STEPS, model, EDITIONS), FROM.format(2, 3)).flags
    folder = course(STEPS, model, f"{EDITIONS}accept = ['later']")
    assert [graded(folder, FROM.format(t, t)).total for t in (2, 3)] == [3, 3]
    assert lost(graded(folder, FROM.format(2, 3))) == {"first"}


TRAIN = """
@exercise(points=40, count=3)
def twice(C):
    same_as_model("twice", C)

@solver(points=60, {})
def train(work, problem, X, y, C):
    return work.train(X, y, problem.costs)
"""
TRAINS = """
import numpy as np
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.problem import Problem
def twice(x):
    return 2 * x
def train(X, y, costs):
    best = bracket(Problem(X, y, 1, costs)).best
    return best.w, best.b
"""
OWN = "problems=[{'X': [[-1.0], [2.0]], 'y': [-1, 1], 'C': 1}]"


@pytest.mark.parametrize("options", [OWN, "class_weight=[1, 3], accuracy='approximate'"])
def test_an_unfinished_or_wrong_solver_gets_a_score(course, options):
    folder = course(TRAIN.format(options), TRAINS)
    for wrong, least, most in (("None", 40, 40), ("best.w, best.b + 5", 60, 80)):
        marked = graded(folder, edited(TRAINS, "best.w, best.b", wrong))
        assert not marked.flags and least <= marked.total <= most


def notebook(*cells):
    cells = [{"cell_type": "code", "metadata": {}, "source": cell} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def test_verify_takes_a_notebook_and_explains_each_part_that_it_fails(course, cli):
    exercises = "".join(
        f"@exercise(points=1)\ndef {name}(work, C):\n    require_close(work.{name}(C), 2 * C)\n"
        for name in ("one", "two")
    )
    right = notebook("%matplotlib inline", "def one(x): return 2 * x", "def two(x): return x + x")
    files = {"solution.ipynb": right, "hw.py": ""}
    folder = course(exercises, "", 'model = "solution.ipynb"', **files)
    (folder / "hw.py").write_text("def one(x): pass")
    assert cli("verify", folder, "--seeds", 0).returncode == 0
    (folder / "solution.ipynb").write_text(edited(right, "2 * x", "x", "x + x", "-2 * x"))
    done = cli("verify", folder, "--seeds", 0)
    assert done.returncode == 1 and done.stdout.count("the model answer fails this part") == 2
    assert "is half of what it should be" in done.stdout and "has the wrong sign" in done.stdout


def test_verify_refuses_a_handout_and_a_recording_that_no_longer_match(course, cli):
    model = "from hingecheck.exercises import SETTINGS\n" + FROM.format('SETTINGS["t"]', 2)
    files = {"hw.py": "def first(x): pass"}
    folder = course(STEPS, model, "settings = { t = 2 }", **files)
    list(presets.write_assignment(folder, None))
    handout = folder / "handout.md"
    handout.write_text(f"Dear class,\n{handout.read_text()}")
    course(STEPS, model, "settings = { t = 3 }\n[exercises]\nfirst = { points = 5 }", **files)
    done = cli("verify", folder, "--seeds", 0)
    assert done.returncode == 1 and done.stdout.count("WRONG") == 2, done.stdout
    stamp = next(line for line in done.stdout.splitlines() if "<!--" in line)
    handout.write_text(handout.read_text().rpartition("<!--")[0] + stamp)
    assert cli("verify", folder, "--seeds", 0).returncode == 0


def test_a_part_that_a_person_marks_is_in_the_handout_and_needs_no_new_run(course):
    before = assignment.read(course(STEPS, FROM.format(2, 2)))
    written = "[written.why]\npoints = 7\nquestion = 'Why is b free?'"
    folder = course(STEPS, FROM.format(2, 2), written)
    list(presets.write_assignment(folder, None))
    terms = assignment.read(folder)
    assert (terms.max_score, terms.what_is_run) == (10, before.what_is_run)
    assert "Why is b free?" in (folder / "handout.md").read_text()
    score = graded(folder, FROM.format(2, 2)).score
    assert (score.total, score.so_far, score.unmarked) == (None, 3, {"written why": 7})


def test_a_presets_model_answer_is_known_under_other_names_and_honest_work_is_not(preset):
    model = (preset("multiclass-loss") / "private_model.py").read_text()
    disguised = model.replace("excess", "gap").replace("scores", "s") + "\n# all my own\n"
    assert starter.is_copy(notebook("%pylab", disguised).encode(), model.encode())
    own = model.partition("def svm_loss_vectorized")[0]
    assert not starter.is_copy(own.encode(), model.encode())


COUNTS = """
from scipy import sparse
COUNTS = sparse.load_npz("counts.npz")
LABELS = np.where(np.arange(COUNTS.shape[0]) % 2, 1, -1)

@exercise(points=40, count=3)
def scores(rng):
    same_as_model("scores", COUNTS, rng.randint(3, size=COUNTS.shape[1]))

@solver(points=60, data={"X": COUNTS, "y": LABELS, "C": 1})
def train(work, X, y, C):
    return work.train(X, y, C)
"""
ON_COUNTS = """
import numpy as np
from hingecheck.reference import smo
def scores(X, w):
    assert X.format == "csr"
    return X @ w
def train(X, y, C):
    used = np.unique(X.indices)
    w, b, _ = smo.fit(X[:, used].toarray(), y, C)
    return np.bincount(used, w, X.shape[1]), b
"""


def test_a_part_is_judged_on_the_courses_own_sparse_data(course):
    folder = course(COUNTS, ON_COUNTS, "files = ['counts.npz']")
    rng = np.random.default_rng(0)
    places = np.arange(200) % 40, rng.integers(30, size=200) * 300
    sparse.save_npz(folder / "counts.npz", sparse.csr_matrix((np.ones(200), places), (40, 9000)))
    assert graded(folder, ON_COUNTS).total == 100
    marked = graded(folder, edited(ON_COUNTS, "X @ w", "2 * X @ w", "]), b", "]), b + 1"))
    assert [mark.score for mark in marked.marks] == [20, 30]


def test_a_barred_function_gets_no_stand_in(course):
    slow = "@exercise(points=1, count=3)\ndef slow(X, w):\n    same_as_model('slow', X, w)\n"
    folder = course(slow + SCORES.format("without='slow'"), SLOW.format("X @ W"))
    assert graded(folder, "def fast(X, W):\n    return slow(X, W)\n").total == 0


HALF_THEN_WHOLE = """
@exercise(points=1, count=3)
def half(C):
    same_as_model("half", C)

@exercise(points=2, count=3)
def whole(C):
    same_as_model("whole", C)
"""
ON_THE_WHOLE = "def half(x):\n    return whole(x) / 2\ndef whole(x):\n    return {}\n"
APART = "def half(x):\n    return x * x\ndef whole(x):\n    return 2 * x * x\n"


@pytest.mark.parametrize(
    ("model", "whole", "earned"),
    [(APART, "None", 0), (APART, "0", 0), (APART, "4 * x * x", 1), (None, "None", 1)],
)
def test_a_later_function_stands_in_only_if_it_is_a_helper_or_nearly_right(
    course, model, whole, earned
):
    folder = course(HALF_THEN_WHOLE.replace("=3", "=6"), model or ON_THE_WHOLE.format("2 * x * x"))
    assert graded(folder, ON_THE_WHOLE.format(whole)).marks[0].score == earned


def test_the_model_answers_column_may_come_as_a_vector(course):
    exercise = "@exercise(points=1, count=3)\ndef flip(w):\n    same_as_model('flip', w)\n"
    folder = course(exercise, "def flip(w):\n    return -w[:, None], 1\n")
    assert graded(folder, "def flip(w):\n    return -w, 1\n").total == 1
