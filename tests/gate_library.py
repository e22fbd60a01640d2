"""A small library with every feature, and a switch for each fault that libraries have had."""

import os
from types import SimpleNamespace

import numpy as np

from hingecheck.reference import interior_point


class Library:
    def __init__(self, C=1.0, fault=""):
        self.C, self.fault = C, fault

    def get_params(self, deep=False):
        return {"C": self.C, "fault": self.fault}

    def set_params(self, **settings):
        vars(self).update(settings)

    def __sklearn_tags__(self):
        return SimpleNamespace(input_tags=SimpleNamespace(sparse=True))

    def fit(self, X, y, sample_weight=None):
        if self.fault == "refit-forgets" and hasattr(self, "coef_"):
            return self
        X, weights = self._rows(X), self._weights(sample_weight, len(y))
        self.classes_ = np.unique(y)
        signs = np.where(y == self.classes_[1], 1.0, -1.0)
        text = y.dtype.kind == "U"
        if self.fault == ("text-labels" if text else "numeric-labels") and -1 not in y.tolist():
            signs *= signs[0]
        kept = np.flatnonzero(weights)
        self.coef_, self.intercept_, alpha = self._solve(X[kept], signs[kept], weights[kept])
        self.support_ = np.arange(len(kept)) if self.fault == "support-names-rows" else kept
        self.dual_coef_ = alpha * signs[kept]
        return self

    def decision_function(self, X):
        if self.fault == "row-by-row" and len(X) == 1:
            return np.array([self.intercept_])
        return X @ self.coef_ + (self.fault != "scores-match-parameters") * self.intercept_

    def predict(self, X):
        positive = X @ self.coef_ + self.intercept_ > (self.fault == "predictions-match-scores")
        classes = np.array([-1, 1]) if self.fault == "predicts-own-labels" else self.classes_
        return classes[positive.astype(int)]

    def _solve(self, X, y, weights):
        reach, C = abs(X).max(), self.C
        broken = {
            "large-scale": reach > 100 and np.ptp(X, axis=0).max() > 100,
            "tiny-scale": 0 < reach < 0.01,
            "far-from-origin": reach > 100 > np.ptp(X, axis=0).max(),
            "huge-c": C > 1e3 and reach > 0.01,
            "tiny-c": C < 1e-3,
        }
        w, b, alpha = interior_point.solve(X, y, C * weights)
        return w, b + 3 * broken.get(self.fault, 0), alpha

    def _weights(self, given, n):
        if given is None or self.fault == "weight-repeats-row":
            return np.ones(n)
        if self.fault == "zero-weight-deletes-row":
            return np.where(given, given, 1)
        return np.ceil(given) if self.fault == "fractional-weights" else given

    def _rows(self, X):
        if hasattr(X, "toarray"):
            return self._dense(X)
        misread = {
            "fortran-order": np.isfortran(X),
            "strided-input": not X.flags.forc,
            "float32-input": X.dtype == np.float32,
            "integer-input": X.dtype.kind == "i",
        }
        if self.fault == "read-only-input":
            X += 0
        return np.array(X, float) / (1 + misread.get(self.fault, 0))

    def _dense(self, X):
        dense = np.zeros(X.shape)
        for row in range(len(dense)):
            stored = slice(*X.indptr[row : row + 2])
            columns, values = X.indices[stored], X.data[stored]
            if self.fault == "sparse-input":
                columns = np.arange(len(columns)) % X.shape[1]
            if self.fault == "sparse-unsorted":
                columns = np.sort(columns)
            if self.fault == "sparse-repeated":
                dense[row, columns] = values
            else:
                np.add.at(dense[row], columns, values)
        return dense


class DiesOfMisuse(Library):
    def fit(self, X, y):
        if len(set(y)) == 1 or np.isnan(X).any():
            os._exit(1)
        return super().fit(X, y)

    def predict(self, X):
        if X.shape[1] != len(self.coef_):
            os._exit(1)
        return super().predict(X)
