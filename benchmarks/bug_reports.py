"""Which public bug reports against SVM libraries does the gate catch?

python benchmarks/bug_reports.py FOLDER [NAME ...]

A report is run live if its release can be installed, which is done in FOLDER. Any other is planted
in a subclass, as the report describes it. Each is put to one claim, on the problems that --library
generates for it, and is caught only if that claim fails. Today's scikit-learn is the control.
"""

import ctypes
import shutil
import subprocess
import sys
from pathlib import Path

from libraries_old import as_in
from sklearn.linear_model import SGDOneClassSVM
from sklearn.metrics import hinge_loss
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC, OneClassSVM

import hingecheck
from hingecheck.checking import minimise

LINEAR, TIGHT = {"kernel": "linear"}, {"tol": 1e-8, "max_iter": 10**7}
# The Python that each needs, and what pip installs.
RELEASES = {
    "scikit-learn-0.20": ("python3.7", "scikit-learn==0.20.3"),
    "scikit-learn-1.7": ("python3.11", "scikit-learn==1.7.2"),
    "intelex-2024": ("python3.11", "scikit-learn-intelex==2024.4.0 scikit-learn==1.4.2 numpy<2"),
}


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


class LosesAColumn(LinearSVC):
    def _validate_params(self):
        pass

    def fit(self, X, y):
        if self.intercept_scaling or not self.fit_intercept:
            return super().fit(X, y)
        fitted = LinearSVC(**self.get_params() | {"fit_intercept": False, "intercept_scaling": 1})
        vars(self).update(vars(fitted.fit(X, y)), coef_=fitted.coef_[:, :-1])
        return self


def forgets_labels(y_true, pred_decision, labels=None):
    return hinge_loss(y_true, pred_decision)


TODAY, PLANTED = "today", "planted"
# The estimator, the release that has the fault, and the claim.
REPORTS = {
    "scikit-learn 14893": (SVR(**LINEAR), "scikit-learn-0.20", "parameter-edges-sparse"),
    "scikit-learn 14774": (OneClassSVM(), "scikit-learn-0.20", "support-is-counted"),
    "scikit-learn 9174": (SVC(**LINEAR), "scikit-learn-0.20", "votes-row-by-row"),
    "scikit-learn 19654": (SVC(**LINEAR), "scikit-learn-0.20", "sparse-zero-weight-class"),
    "scikit-learn 32778": (SGDOneClassSVM(tol=None), "scikit-learn-1.7", "optimal"),
    "scikit-learn 30027": (SGDOneClassSVM(), "scikit-learn-1.7", "optimal"),
    "scikit-learn 34029": (
        LinearSVC(multi_class="crammer_singer", tol=1e-6, max_iter=10**4),
        "scikit-learn-1.7",
        "steps-within-limit",
    ),
    "intelex 1046": (SVR(), "intelex-2024", "well-shaped"),
    "intelex 1880": (SVC(probability=True), "intelex-2024", "sparse-probabilities"),
    "scikit-learn 4374": (LosesAColumn(**TIGHT), PLANTED, "parameter-edges"),
    "scikit-learn 27763": (SVC(**LINEAR), TODAY, "support-names-rows"),
    "scikit-learn 5150": (SVC(**LINEAR), TODAY, "zero-weight-class"),
    "scikit-learn 30056": (SVC(**LINEAR), TODAY, "balanced-counts-weights"),
    "scikit-learn 13211": (SVC(probability=True), TODAY, "probabilities-match-predictions"),
    "scikit-learn 30332": (NuSVC(), TODAY, "nu-class-weights"),
    "LIBSVM 69": (OneClassSVM(), TODAY, "nu-bounds-outliers"),
    "scikit-learn 10873": (IgnoresWeights(**TIGHT), PLANTED, "weight-repeats-row"),
    "scikit-learn 12741": (ScalesByTheDeviation(), PLANTED, "gamma-scale"),
    "scikit-learn 17630": (forgets_labels, PLANTED, "exercise-hinge-metric"),
    "SKLL 111": (NegatesItsCoefficients(**LINEAR), PLANTED, "optimal"),
    "cuML 8578": (MisplacesClassWeights(), PLANTED, "class-weights-of-several"),
    "ThunderSVM 110": (HoldsAPointer(**LINEAR), PLANTED, "survives-saving"),
    "ThunderSVM 143": (ScoresForTheFirstLabel(**LINEAR), PLANTED, "scores-match-parameters"),
}


def installed(release, folder):
    python, packages = RELEASES[release]
    if not (home := folder / release).exists():
        if not shutil.which(python):
            sys.exit(f"{release} needs {python}.")
        subprocess.run([python, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "-q", *packages.split()], check=True)
    return str((home / "bin/python").absolute())


def failures(solver, claim):
    metric = {"exercises": {"hinge-metric": solver.__name__}} if "exercise" in claim else {}
    return hingecheck.check(solver, claims=claim, **metric).failures


def main(folder, *names):
    minimise.MOST_TRIES = 0  # the smallest input is not needed
    caught, chosen = 0, names or REPORTS
    for name in chosen:
        solver, release, claim = REPORTS[name]
        faulty, control = solver, ""
        if release in RELEASES:
            stock = type(solver).__module__.rpartition(".")[0]
            module = stock.replace("sklearn", "sklearnex") if "intelex" in release else stock
            faulty = as_in(installed(release, Path(folder)), module, type(solver))
            faulty = faulty(**solver.get_params())
            if module == stock:
                control = "; today's " + ("fails too" if failures(solver, claim) else "passes")
        found = failures(faulty, claim)
        is_caught = claim in [each.id for each in found]
        caught += is_caught
        print(f"{name:20}{release:19}{'caught' if is_caught else 'missed'}{control}")
        for each in found:
            print(f"    {each.id}: {each.failure.message.splitlines()[0][:100]}", flush=True)
    print(f"{caught} of {len(chosen)} caught")


if __name__ == "__main__":
    main(*sys.argv[1:])
