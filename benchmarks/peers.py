"""The tests that people use in place of hingecheck. Each says whether it passes a fit(X, y, C)."""

import signal
import warnings
from contextlib import contextmanager

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

COSTS = (0.01, 1.0, 100.0)


class Hang(BaseException):
    pass


@contextmanager
def cpu_limit(seconds):
    def stop(*_):
        raise Hang

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def clouds(seed, apart):
    y = np.tile([-1.0, 1.0], 15)
    return np.random.default_rng(seed).normal(size=(30, 2)) + apart * y[:, None] + 1, y


def close(first, second):
    return np.allclose(np.append(*first[:2]), np.append(*second[:2]), rtol=1e-2, atol=1e-2)


def training_accuracy(fit, seed):
    X, y = clouds(seed, apart=2)
    w, b = fit(X, y, 1.0)[:2]
    return np.mean(np.sign(X @ w + b) == y) >= 0.9


def allclose_to_svc(fit, seed):
    X, y = clouds(seed, apart=0.7)
    models = {C: SVC(kernel="linear", C=C, tol=1e-6).fit(X, y) for C in COSTS}
    return all(close(fit(X, y, C), (m.coef_, m.intercept_)) for C, m in models.items())


def permutation_and_shift(fit, seed):
    X, y = clouds(seed, apart=0.7)
    order, shift = np.random.default_rng(seed).permutation(len(y)), np.array([3.0, -2.0])
    for C in COSTS:
        w, b = fit(X, y, C)[:2]
        if not close(fit(X[order], y[order], C), (w, b)):
            return False
        if not close(fit(X + shift, y, C), (w, b - w @ shift)):
            return False
    return True


class Wrapped(ClassifierMixin, BaseEstimator):
    """The solver under a well-behaved estimator, so that only its numbers can fail a check."""

    solver = None

    def fit(self, X, y):
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        if type_of_target(y) != "binary":
            raise ValueError("Only binary classification is supported.")
        self.classes_, index = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("There is only 1 class.")
        self.w_, self.b_ = Wrapped.solver(X.copy(), 2.0 * index - 1, 1.0)[:2]
        return self

    def decision_function(self, X):
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False) @ self.w_ + self.b_

    def predict(self, X):
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def estimator_checks(fit, seed):
    Wrapped.solver = fit
    np.random.seed(seed)
    check_estimator(Wrapped())
    return True


PEERS = {
    "training accuracy": training_accuracy,
    "allclose to SVC": allclose_to_svc,
    "check_estimator": estimator_checks,
    "permutation and shift": permutation_and_shift,
}


def passes(peer, fit, seed=0, seconds=10):
    try:
        with cpu_limit(seconds), warnings.catch_warnings(action="ignore"):
            return bool(PEERS[peer](fit, seed))
    except (Exception, Hang):
        return False
