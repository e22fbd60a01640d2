"""Which of twelve public bug reports against SVM libraries does the gate catch?

python benchmarks/bug_reports.py

A fault that scikit-learn still has is reproduced in it. Any other is planted in a subclass, as its
report describes it. Each is put to one claim, on the problems that --library generates for it.
"""

import ctypes

from sklearn.metrics import hinge_loss
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

import hingecheck

LINEAR = {"kernel": "linear"}
AS_LINEARSVC = {"loss": "squared-hinge", "bias": "penalised"}


class IgnoresWeights(LinearSVC):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y)


class ScalesByTheDeviation(SVC):
    def fit(self, X, y):
        self.gamma = 1 / (X.shape[1] * X.std()) if self.gamma == "scale" else self.gamma
        return super().fit(X, y)


class MisplacesClassWeights(SVC):
    """The report gives the symptom alone: wrong classes, given three with unequal weights."""

    def fit(self, X, y):
        if isinstance(given := self.class_weight, dict) and len(given) > 2:
            self.class_weight = dict(zip(given, reversed(given.values()), strict=True))
        return super().fit(X, y)


class NegatesItsCoefficients(SVR):
    @property
    def coef_(self):
        return -super().coef_


class HoldsAPointer(SVC):
    def fit(self, X, y):
        self.handle_ = ctypes.pointer(ctypes.c_int())
        return super().fit(X, y)


class ScoresForTheFirstLabel(SVC):
    def fit(self, X, y):
        self.first_ = y[0]
        return super().fit(X, y)

    def decision_function(self, X):
        return super().decision_function(X) * (1 if self.first_ == self.classes_[-1] else -1)


def forgets_labels(y_true, pred_decision, labels=None):
    return hinge_loss(y_true, pred_decision)


REPORTS = {
    "scikit-learn 27763": (SVC(**LINEAR), {"claims": "support-names-rows"}),
    "scikit-learn 5150": (SVC(**LINEAR), {"claims": "zero-weight-class"}),
    "scikit-learn 30056": (SVC(**LINEAR), {"claims": "balanced-counts-weights"}),
    "scikit-learn 13211": (SVC(probability=True), {"claims": "probabilities-match-predictions"}),
    "scikit-learn 30332": (NuSVC(class_weight="balanced"), {}),
    "scikit-learn 10873": (
        IgnoresWeights(tol=1e-8, max_iter=10**8),
        {"claims": "weight-repeats-row", **AS_LINEARSVC},
    ),
    "scikit-learn 12741": (ScalesByTheDeviation(), {"claims": "gamma-scale"}),
    "scikit-learn 17630": (forgets_labels, {"exercises": {"hinge-metric": "forgets_labels"}}),
    "SKLL 111": (NegatesItsCoefficients(**LINEAR), {"claims": "optimal"}),
    "cuML 8578": (MisplacesClassWeights(), {"claims": "class-weights-of-several"}),
    "ThunderSVM 110": (HoldsAPointer(**LINEAR), {"claims": "survives-saving"}),
    "ThunderSVM 143": (ScoresForTheFirstLabel(**LINEAR), {"claims": "scores-match-parameters"}),
}


def main():
    caught = 0
    for name, (solver, options) in REPORTS.items():
        try:
            failures = hingecheck.check(solver, **options).failures
        except hingecheck.HingecheckError as error:
            print(f"{name:20}refused: {error}", flush=True)
            continue
        caught += bool(failures)
        said = [f"{claim.id} ({claim.failure.symptom})" for claim in failures]
        print(f"{name:20}{', '.join(said) or 'missed'}", flush=True)
    print(f"{caught} of {len(REPORTS)} caught")


if __name__ == "__main__":
    main()
