"""An estimator is judged on the problem that its own parameters declare."""

import re
from functools import partial

import numpy as np
import pytest
from in_process import check_here

from hingecheck import HingecheckError
from hingecheck.problems.pool import pool, well_conditioned_pool
from hingecheck.problems.records import to_record

pytest.importorskip("sklearn")
from planted.relatives import TIGHT
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge, SGDClassifier, SGDOneClassSVM, SGDRegressor
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

LINE = {"X": [[0], [1], [3], [4]], "y": [-1, -1, 1, 1], "C": 10}
PATIENT = {"tol": None, "max_iter": 2000}

check = partial(check_here, most_rows=0, claims="optimal")


@pytest.fixture(autouse=True)
def small_pool(monkeypatch):
    monkeypatch.setattr("hingecheck.checking.plan.pool", lambda seed: pool(seed)[:12])
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 10)


def off_by_half(estimator):
    """The same estimator, which solves for half of the C or the ν that it is given."""

    class Off(type(estimator)):
        def fit(self, X, y=None):
            key = "nu" if "nu" in self.get_params() else "C"
            return super(Off, self.set_params(**{key: getattr(self, key) / 2})).fit(X, y)

    return Off(**estimator.get_params())


@pytest.mark.parametrize(
    ("estimator", "said"),
    [
        (LinearSVC(**TIGHT), "½(‖w‖² + b²) + C·Σ max(0, 1 − y(w·x + b))²"),
        (LinearSVC(fit_intercept=False, **TIGHT), "½‖w‖² + C·Σ max(0, 1 − y(w·x))²"),
        (LinearSVC(intercept_scaling=3, **TIGHT), "(b/3)²"),
        (LinearSVC(penalty="l1", **TIGHT), "(‖w‖₁ + |b|)"),
        (LinearSVR(**TIGHT), "ε-SVR, ½(‖w‖² + b²)"),
        (NuSVR(), "ν-SVR"),
        (SVC(kernel=laplacian_kernel), "function kernel"),
        (SVC(kernel="sigmoid"), "sigmoid kernel"),
        (SVC(kernel="poly", coef0=-1), "poly kernel"),
        (SVR(kernel="sigmoid"), "sigmoid kernel"),
        (NuSVR(kernel="sigmoid"), "sigmoid kernel"),
        (NuSVC(kernel="sigmoid"), "sigmoid kernel"),
        (OneClassSVM(kernel="sigmoid"), "sigmoid kernel"),
    ],
    ids=lambda value: " ".join(repr(value).split())[:30],
)
def test_it_passes_on_its_own_problem_and_fails_on_another(estimator, said):
    report = check(estimator)
    assert report.passed, report
    assert said in report.formulation
    assert check(off_by_half(estimator))["optimal"].outcome == "failed"


@pytest.mark.parametrize(
    "estimator",
    [
        SGDClassifier(penalty="elasticnet", l1_ratio=0.5, **PATIENT),
        SGDRegressor(**PATIENT),
        SGDRegressor(loss="squared_epsilon_insensitive", **PATIENT),
        SGDOneClassSVM(**PATIENT),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_stochastic_solver_is_held_to_approximate_accuracy(estimator):
    class Stretched(type(estimator)):
        def fit(self, X, y=None):
            super().fit(X, y).coef_ *= 2
            return self

    problems = {"problems": [to_record(well_conditioned_pool(0)[0]) | {"C": 1}]}
    report = check(estimator, **problems)
    assert (report.passed, report.accuracy) == (True, "approximate"), report
    assert check(Stretched(**estimator.get_params()), **problems).exit_code == 1


def test_a_library_that_only_follows_the_interface_is_read_in_the_same_way():
    class Follower(RegressorMixin, BaseEstimator):
        def __init__(self, alpha=1, loss="squared_error", penalty="l2", epsilon=0.1):
            self.alpha, self.loss, self.penalty, self.epsilon = alpha, loss, penalty, epsilon

        def fit(self, X, y):
            if (self.loss, self.penalty) != ("squared_error", "l2"):
                raise ValueError("no other loss or penalty is offered")
            ridge = Ridge(self.alpha * len(y)).fit(X, y)
            self.coef_, self.intercept_ = ridge.coef_, ridge.intercept_
            return self

        def predict(self, X):
            return X @ self.coef_ + self.intercept_

    assert check(Follower()).passed
    varied = LINE | {"params": {"penalty": "l2"}, "scores": True, "question": "figures"}
    assert check(Follower(), problems=[varied], claims="parameter-edges").passed


def test_what_the_user_declares_comes_first():
    report = check(LinearSVC(**TIGHT), loss="hinge")
    assert [diagnosis.id for diagnosis in report.diagnoses] == ["squared-hinge"]
    assert "loss='hinge'" in report["optimal"].failure.snippet
    assert check(SGDClassifier(), accuracy="standard", problems=[LINE]).accuracy == "standard"


@pytest.mark.parametrize(
    ("estimator", "cure"),
    [(LinearSVC(tol=0.5), "tol"), (SVR(kernel="linear", max_iter=1), "max_iter")],
)
def test_the_parameter_that_cures_a_shortfall_is_named(estimator, cure):
    (diagnosis,) = check(estimator).diagnoses
    flags = dict(re.findall(r"--param (\w+)=([^ ,]+)", diagnosis.text))
    assert (diagnosis.id, list(flags)) == ("stopping-rule", [cure])
    assert check(estimator, params={key: eval(value) for key, value in flags.items()}).passed


def test_the_claims_that_a_loose_default_blocks_are_judged_with_its_cure():
    class IgnoresWeights(LinearSVC):
        def fit(self, X, y, sample_weight=None):
            return super().fit(X, y)

    report = check(IgnoresWeights(tol=0.5), claims=["weight-repeats-row", "fortran-order"])
    assert [failure.id for failure in report.failures] == ["optimal", "weight-repeats-row"]
    assert report["fortran-order"].outcome == "passed"
    assert "'tol': 1e-06" in report["weight-repeats-row"].failure.snippet


def test_no_cure_is_named_for_another_fault():
    report = check(off_by_half(LinearSVC()))
    assert "stopping-rule" not in [diagnosis.id for diagnosis in report.diagnoses]


def test_a_pipeline_is_judged_on_what_its_last_step_receives():
    def scaled(svm):
        return make_pipeline(StandardScaler(), PCA(1), svm)

    report = check(scaled(SVC(kernel="linear")))
    assert report.passed and "receives from standardscaler, pca" in str(report.notes)

    wrong, mine = scaled(off_by_half(SVC(kernel="linear"))), LINE | {"C": 0.125}
    shown = check(wrong, problems=[mine])["optimal"].failure.problem
    assert abs(shown.X.ravel()) == pytest.approx(np.array([2, 1, 1, 2]) / 2.5**0.5)
    # The rows that are shown do not go through the steps again.
    again = check(wrong, problems=[to_record(shown) | {"X": (shown.X / 2).tolist()}])
    assert pytest.approx(shown.X / 2) == again["optimal"].failure.problem.X


def test_large_data_goes_through_the_steps_too():
    X = np.random.default_rng(0).normal(5, 3, (60_000, 2))
    data = {"X": X, "y": X[:, 0] > 5, "C": 1e-3}
    report = check(make_pipeline(StandardScaler(), LinearSVC(**TIGHT)), data=data, claims=())
    by_hand = make_pipeline(StandardScaler(), LinearSVC(C=1e-3, **TIGHT)).fit(X, data["y"])
    assert report.passed
    assert report.certificates[0].best_w == pytest.approx(by_hand[-1].coef_[0], abs=1e-2)


def test_it_is_the_estimators_own_function_that_is_judged():
    class Linear(SVC):
        def fit(self, X, y):
            return super(Linear, self.set_params(kernel="linear")).fit(X, y)

    assert check(Linear(kernel=laplacian_kernel)).exit_code == 1
    with pytest.raises(HingecheckError, match="symmetric"):
        check(SVC(kernel=lambda U, V: U @ V.T + U[:, :1] ** 2))


def test_an_indefinite_kernel_is_shown_to_be_stationary_and_no_more():
    class Shifted(SVC):
        def fit(self, X, y):
            super().fit(X, y).intercept_ += 0.5
            return self

    settings = {"kernel": "sigmoid", "gamma": 1, "coef0": -1}
    three = {"X": [[0], [1], [2], [3], [4], [5]], "y": [0, 0, 1, 1, 2, 2], "C": 10}
    report = check(SVC(**settings), problems=[LINE, three], claims=(), library=True)
    assert report.passed and "feasible and stationary" in str(report.notes), report
    assert report["row-by-row"].outcome == "passed"
    failure = check(Shifted(**settings), problems=[LINE])["optimal"].failure
    assert "not stationary" in failure.message and failure.objective is None
    with pytest.raises(HingecheckError, match="no minimum"):
        check(SVC(**settings), accuracy="approximate")
