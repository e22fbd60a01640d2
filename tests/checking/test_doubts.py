"""Exit 1 means that the code is wrong. What we may have misread gets a way forward that works."""

import shlex
import time

import numpy as np
import pytest
from in_process import check_here

import hingecheck
from hingecheck.cli.check import options_from_flags
from hingecheck.errors import Misread
from hingecheck.reference import family
from hingecheck.reference.smo import fit as exact

HEAD = "import numpy as np\nfrom hingecheck.reference.smo import fit as _exact\n"
X = np.array([[0, 1, 2], [1, 3, 0], [2, 0, 1], [3, 2, 4], [5, 1, 1], [4, 4, 0]]) + 1.0
FEW = {"problems": [{"X": X, "y": [-1, -1, 1, -1, 1, 1], "C": C} for C in (0.1, 3)]}


@pytest.fixture
def file(tmp_path):
    def written(source):
        (tmp_path / "svm.py").write_text(HEAD + source)
        return str(tmp_path / "svm.py")

    return written


def refusal(target):
    with pytest.raises(hingecheck.HingecheckError) as error:
        hingecheck.check(target)
    return str(error.value)


NEEDS_ADVICE = {
    "--convention pandas": "def fit(X, y, C):\n    return _exact(X.values, y.values, C)",
    "--convention y-column --convention labels-01": (
        "def fit(X, y, C):\n    return _exact(X, 2 * y[:, 0] - 1, C)"
    ),
    "--convention labels-01": (
        "def fit(X, y, C):\n    return _exact(X, 2 * y - 1, C) if 0 in y else (X.T @ y, 0)"
    ),
    "--convention b-last": "def fit(X, y, C):\n    return np.append(*_exact(X, y, C)[:2])",
    "--objective full-lambda-mean --cost-name reg": (
        "def train(X, y, reg):\n    return _exact(X, y, 0.5 / reg / len(y))[:2]"
    ),
    "--objective lambda-sum --cost-name r": (
        "def train(X, y, r):\n    return _exact(X, y, 1 / r)[:2]"
    ),
    "--param toler=1e-05 --param max_iter=1000 --convention b-first": (
        "def smo(data, labels, C, toler, max_iter):\n"
        "    _, b, alphas = _exact(data, labels, C)\n    return b, alphas"
    ),
    "--convention minus-b": (
        "class SVM:\n    def fit(self, X, y, C):\n"
        "        self.w, b, _ = _exact(X, y, C)\n        self.b = -b"
    ),
    "--param kind=linear": (
        "class SVM:\n    def __init__(self, C=1, **more):\n        self.C, self.more = C, more\n"
        "    def fit(self, X, y):\n        self.more['kind']\n"
        "        self.w, self.b, _ = _exact(X, y, self.C)"
    ),
    "--param kernel=dot": (
        "def dot(u, v):\n    return u @ v.T\nclass SVM:\n"
        "    def __init__(self, kernel=None, C=1):\n        self.kernel, self.C = kernel, C\n"
        "    def fit(self, X, y):\n        self.kernel(X, X)\n"
        "        self.w, self.b, _ = _exact(X, y, self.C)"
    ),
}


@pytest.mark.parametrize("flags", NEEDS_ADVICE)
def test_the_advice_names_the_solver_and_leads_to_a_pass(file, flags):
    _, _, target, *words = shlex.split(refusal(file(NEEDS_ADVICE[flags])).splitlines()[-1])
    assert " ".join(words) == flags and "svm.py:" in target
    assert hingecheck.check(target, **options_from_flags(flags).for_one_call, **FEW).passed


def test_a_kernel_is_advised_only_if_the_answers_confirm_it(file):
    said = refusal(
        file(
            "class SVM:\n    def fit(self, X, y, C, kernel='rbf', gamma=1):\n"
            "        self.alpha, self.b = _exact(X, y, C)[2] / (2 if kernel == 'rbf' else 9), 0"
        )
    )
    assert said.endswith("--param kernel=linear")


def test_where_no_option_fits_there_is_an_adapter_for_this_code(file):
    said = refusal(
        file(
            "class Table:\n    def __init__(self, data, descriptor, C=1.0):\n"
            "        self.w, self.b, _ = _exact(data, data[:, descriptor['label']], C)"
        )
    )
    assert "called as Table(X, descriptor=y, C=…)" in said
    assert "model = Table(data=X, descriptor=..., C=C)" in said


class Crashes:
    def __init__(self, C=1):
        self.C = C

    def fit(self, X, y):
        return X @ np.ones(99)


@pytest.mark.parametrize("solver", [lambda X, y, C: X @ np.ones(99), Crashes])
def test_a_plain_solver_that_crashes_however_it_is_called_fails(solver):
    assert [claim.id for claim in check_here(solver).failures] == ["no-crash"]


def test_weights_that_may_be_alpha_are_no_verdict_without_scores_to_confirm_them():
    class Model:
        def fit(self, X, y, C):
            _, self.b, self.weights = exact(X, y, C)

    with pytest.raises(Misread, match="w has shape"):
        check_here(Model)


def test_a_constructor_that_only_prepares_is_not_taken_for_the_fit():
    class Model:
        def __init__(self, X, y, C):
            self.alphas, self.b = np.zeros(len(y)), 0.0

    with pytest.raises(Misread, match="may not be what trains"):
        check_here(Model)


class Predictor:
    def __init__(self, X, y, C):
        _, self._bias, alpha = exact(X, y, C)
        self._weights, self._rows, self._labels = alpha[alpha > 0], X[alpha > 0], y[alpha > 0]

    def predict(self, x):
        return np.sign((self._weights * self._labels) @ (self._rows @ x) + self._bias)


def with_indices(X, y, C):
    _, b, a = exact(X, y, C)
    return a, np.flatnonzero(a), b


class Tensor:
    def __init__(self, value):
        self.numpy = lambda: value


@pytest.mark.parametrize(
    "solver", [Predictor, with_indices, lambda X, y, C: tuple(map(Tensor, exact(X, y, C)))]
)
def test_unusual_answers_are_read(solver):
    assert check_here(solver, claims="optimal", most_rows=0).passed


@pytest.mark.parametrize(
    ("extra", "outcome"),
    [
        (lambda X, y, w, b, a: np.sign(X @ w + b), "skipped"),
        (lambda X, y, w, b, a: np.maximum(0, 1 - y * (X @ w + b)), "skipped"),
        (lambda X, y, w, b, a: a, "passed"),
        (lambda X, y, w, b, a: a * y, "failed"),
    ],
)
def test_a_further_item_is_alpha_only_if_it_behaves_like_it(extra, outcome):
    def fit(X, y, C):
        answer = exact(X, y, C)
        return *answer[:2], extra(X, y, *answer)

    report = check_here(fit, **FEW)
    assert (report["dual-problem"].outcome, report.passed) == (outcome, outcome != "failed")


ARRANGED = {
    "minus-b": lambda w, b: (w, -b),
    "b-first": lambda w, b: (b, w),
    "b-last": lambda w, b: np.append(w, np.reshape(b, (*w.shape[:-1], 1)), axis=-1),
}


@pytest.mark.parametrize("convention", ARRANGED)
@pytest.mark.parametrize("model", ["svr", "one-vs-one"])
def test_every_convention_works_for_every_model(model, convention):
    def fit(X, y, C, epsilon=0.1):
        answer = (
            family.fit_svr(X, y, C, epsilon) if model == "svr" else family.fit_one_vs_one(X, y, C)
        )
        return ARRANGED[convention](*answer[:2])

    problem = {"X": X, "y": [0, 1, 2, 2, 1, 0], "C": 2} | (
        {"epsilon": 0.1} if model == "svr" else {}
    )
    assert check_here(fit, model=model, conventions=convention, problems=[problem]).passed


def test_a_second_solver_is_said_to_be_passed_over(file):
    source = (
        "class Hard:\n    def fit(self, X, y):\n        self.w, self.b, _ = _exact(X, y, 1e6)\n"
        "class Soft:\n    def fit(self, X, y, C):\n        self.w, self.b, _ = _exact(X, y, C)\n"
    )
    report = hingecheck.check(file(source), **FEW)
    assert report.passed and any(note.endswith("not checked: Hard.") for note in report.notes)


@pytest.mark.parametrize("factor", [1, 2])
def test_slow_code_gets_a_verdict_from_the_problems_that_it_finished(factor):
    def fit(X, y, C):
        end = time.process_time() + 0.03
        while time.process_time() < end:
            pass
        return exact(X, y, factor * C)

    report = hingecheck.check(fit, total_timeout=3)
    assert report.exit_code == factor - 1 and report.solver_calls < 110
    assert any("It is slow" in note for note in report.notes)
