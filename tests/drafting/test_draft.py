"""A draft is sound as it stands, passes other right work, and says what it could not tell."""

import ast
from pathlib import Path

import pytest
from course.students import graded, lost

from hingecheck.course import assignment
from hingecheck.drafting.draft import draft_assignment
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.marking.exam import Exam
from hingecheck.marking.verify import verify

pytestmark = pytest.mark.xdist_group("drafting")
EXAMPLE = Path(__file__).parents[2] / "examples/solution/hw2_solution.py"
FORMS = """
import numpy as np
import scipy.optimize as opt

def columns(x, y, th, th0, lam): return np.maximum(0, 1 - y * (th.T @ x + th0)).mean() + lam
def absorbed(y, X, w, i, total): return y[i] * X[i] @ w / total
def stacked(theta, X, labels): return (2 * labels - 1) * (X @ theta[:-1] + theta[-1])
def classes(W, X, y, reg=1e-5): return (W @ X)[y, np.arange(len(y))] + reg
def slope(v): return -1.0 * (v < 1)
def kernel(kind, a, z, p): return (a @ z + 1) ** p if kind == "poly" else a @ z
def dot(x, y): return x @ y
def scores(Z, X, y, alphas): return Z @ X.T @ (alphas * y)
def alike(y_i, y_j): return 1.0 * (y_i == y_j)
def uncalled(x, th): return th.T @ x
def guessed(points, weights): return points @ weights
def solve(X, y): return opt.minimize(lambda w: w @ w, X[0]).x
def sparse(words): return len(words)

X, y = np.arange(15.0).reshape(5, 3), np.array([1, -1, 1, 1, -1])
columns(X.T, y[None], np.zeros((3, 1)), np.zeros((1, 1)), 0)
absorbed(y, np.column_stack([np.ones(5), X]), np.zeros(4), 0, 5)
stacked(np.ones(4), X, (y + 1) // 2)
classes(np.ones((4, 3)), X.T, np.arange(5) % 4)
dot(np.array([1, 2]), np.array([0, 3])), scores(X[:2], X, y, X[:, 0] / 9), alike(1, -1)
slope(X[:, 0]), kernel("linear", X[0], X[1], 0), solve(X, y), sparse({"good": 1})
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    list(draft_assignment(made := tmp_path_factory.mktemp("draft"), EXAMPLE))
    return made


def test_the_draft_verifies_and_holds_no_solution(folder):
    terms = assignment.read(folder)
    exam = Exam(terms, terms.seed, starter=(folder / "hw2.py").read_bytes())
    assert all(result.good for result in verify(exam, folder, None, 0))
    public = "".join(f.read_text() for f in folder.iterdir() if not f.name.startswith("private"))
    assert not any(code in public for code in ("np.maximum", "np.exp", "pull", "(x @ w)"))


def test_another_subgradient_passes_and_a_slip_beside_the_kink_fails(folder):
    other = EXAMPLE.read_text().replace("< 1)", "<= 1)")
    assert graded(folder, other).score.total == 40
    assert list(lost(graded(folder, other.replace("b) <= 1", "b) < 0.95")))) == ["gradient"]


def test_a_draft_replaces_nothing(folder):
    with pytest.raises(HingecheckError, match="is there already"):
        list(draft_assignment(folder, EXAMPLE))


def test_arguments_take_the_form_that_the_solution_gives_them(tmp_path):
    (tmp_path / "forms.py").write_text(FORMS)
    remarks = [remark for _, remark in draft_assignment(tmp_path / "hw", tmp_path / "forms.py")]
    unfinished = [each.split()[2].rstrip(":") for each in remarks if each.startswith("TODO")]
    assert unfinished == ["guessed", "solve", "sparse"]
    tree = ast.parse((tmp_path / "hw/exercises.py").read_text())
    exercises = [node for node in tree.body if getattr(node, "decorator_list", ())]
    passed = {f.name: list(map(ast.unparse, f.body[-1].value.args[1:])) for f in exercises}
    assert passed["columns"][:4] == [
        "X.T",
        "y.astype(int)[None]",
        "w[:, None]",
        "np.full((1, 1), b)",
    ]
    assert passed["absorbed"][3:] == ["rng.randint(len(y))", "len(y)"]
    assert passed["stacked"] == ["np.append(w, b)", "X", "(y > 0).astype(int)"]
    assert passed["kernel"] == [
        "rng.choice(['linear', 'poly'])",
        "X[0]",
        "X[-1]",
        "rng.randint(2, 4)",
    ]
    assert passed["dot"] == ["X[0]", "X[-1]"]
    assert passed["alike"] == ["y.astype(int)[0]", "y.astype(int)[-1]"]
    assert passed["uncalled"] == ["X.T", "w[:, None]"]

    def certified():
        return Exam(assignment.read(tmp_path / "hw"), 0).certified()

    with pytest.raises(ExerciseError, match="TODO"):
        certified()
    tree.body = [node for node in tree.body if getattr(node, "name", "") not in unfinished]
    (tmp_path / "hw/exercises.py").write_text(
        ast.unparse(tree).replace("points=10", "points=1, count=5")
    )
    assert certified().recording
