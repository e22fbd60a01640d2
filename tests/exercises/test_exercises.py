"""The smaller functions that a course sets."""

import pytest

import hingecheck

RIGHT = """
import itertools
import numpy as np

def hinge(t):
    return max(0.0, 1 - t)

def zero_one_loss(margins):
    return np.mean(margins < 0)

def svm_objective(w, b, X, y, C):
    losses = np.maximum(0, 1 - y * (X @ w + b))
    return 0.5 * w @ w + C * losses.sum(), losses

def subgradient(X, y, w, b, C):
    m = y * (X @ w + b)
    pull = C * y * np.where(m == 1, np.random.rand(len(y)), m < 1)
    return w - pull @ X, -pull.sum()

def loo_bound(alpha, C, y, X, w, b):
    return np.mean((alpha > 1e-8) & (y * (X @ w + b) <= 1 + 1e-6))

def best_zero_one(X, y):
    steps = [p - q for p, q in itertools.permutations(X, 2)]
    lines = [(u, 1e-9 - u @ x) for u in [np.zeros(2)] for x in X] + [(np.zeros(2), -1)]
    for u in steps + [np.array([-v[1], v[0]]) for v in steps]:
        lines += [(u, nudge - u @ x) for x in X for nudge in (-1e-7, 1e-7)]
    errors = [np.sum((X @ w + b >= 0) != (y > 0)) for w, b in lines]
    return min(errors), *lines[np.argmin(errors)]

def squared_fit(X, y):
    A = np.column_stack([X, np.ones(len(y))])
    z = np.linalg.solve(2 * A.T @ A + np.diag([1] * X.shape[1] + [0]), 2 * A.T @ y)
    return z[:-1], z[-1]
"""
FAULTS = {
    "hinge": ("max(0.0, 1 - t)", "max(0.0, -t)"),
    "zero-one": ("margins < 0", "margins < 1"),
    "objective": ("losses.sum()", "losses.mean()"),
    "subgradient": ("np.random.rand(len(y))", "1.5"),
    "loo-bound": ("<= 1 + 1e-6", "< 1 - 1e-6"),
    "zero-one-minimum": ("steps + [np.array([-v[1], v[0]]) for v in steps]", "np.eye(2)"),
    "squared-fit": ("X.shape[1] + [0]", "X.shape[1] + [1]"),
}


@pytest.fixture
def check(tmp_path):
    def run(source, **options):
        (tmp_path / "pieces.py").write_text(source)
        return hingecheck.check(tmp_path / "pieces.py", **options)

    return run


def test_a_file_of_right_pieces_passes(check):
    report = check(RIGHT)
    assert report.passed, report
    assert {claim.id: claim.outcome for claim in report.claims} == {
        f"exercise-{name}": "passed" for name in FAULTS
    }


def test_each_wrong_piece_fails_with_a_snippet_that_repeats_it(check):
    source = RIGHT
    for right, wrong in FAULTS.values():
        source = source.replace(right, wrong)
    report = check(source)
    assert [claim.id for claim in report.failures] == [f"exercise-{name}" for name in FAULTS]
    assert max(claim.failure.problem.n for claim in report.failures) <= 5
    with pytest.raises(AssertionError, match="valid answer"):
        exec(report["exercise-subgradient"].failure.snippet, {})


def test_a_piece_that_is_asked_for_must_be_there(check):
    report = check(
        "def h(v):\n    return max(0, 1 - v)\n", exercises={"hinge": "h", "objective": ""}
    )
    assert [claim.outcome for claim in report.claims] == ["passed", "failed"]
    assert "defines no function" in report.failures[0].failure.message


def test_a_solvers_own_helpers_are_not_exercises(check):
    helpers = "def objective(alpha):\n    return 0\ndef hinge_loss(w, b, X, y):\n    return 0\n"
    with pytest.raises(hingecheck.HingecheckError, match="no solver"):
        check(helpers)


METRIC = """
import numpy as np

def metric(y, scores):
    if scores.ndim == 1:
        return np.maximum(0, 1 - np.where(y == y.max(), 1, -1) * scores).mean()
    own = np.eye(scores.shape[1], dtype=bool)[y]
    return np.maximum(0, 1 - scores[own] + np.where(own, -np.inf, scores).max(axis=1)).mean()
"""


def test_the_hinge_metric_of_scikit_learn_passes():
    pytest.importorskip("sklearn")
    report = hingecheck.check(
        "sklearn.metrics:hinge_loss", exercises={"hinge-metric": "hinge_loss"}
    )
    assert [(c.id, c.outcome) for c in report.claims] == [("exercise-hinge-metric", "passed")]


@pytest.mark.parametrize(("floor", "passes"), [(0, True), (-1, False)])
def test_a_function_itself_can_be_given_as_an_exercise(floor, passes):
    def loss(t):
        return max(floor, 1 - t)

    assert hingecheck.check(loss, exercises={"hinge": "loss"}).passed is passes


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("", ""),
        ("-np.inf", "0"),
        ("np.where(y == y.max(), 1, -1)", "y"),
        (".max(axis=1)", ".min(1)"),
    ],
)
def test_a_hinge_metric_must_take_negative_scores_and_either_labels(check, right, wrong):
    report = check(METRIC.replace(right, wrong), exercises={"hinge-metric": "metric"})
    assert report.passed == (right == wrong)


def test_a_hinge_metric_that_takes_labels_must_use_them(check):
    head = "(y_true, pred_decision, labels=None):\n    y, scores = y_true, pred_decision"
    source = METRIC.replace("(y, scores):", head)
    assert not check(source, exercises={"hinge-metric": "metric"}).passed
