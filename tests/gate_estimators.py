"""scikit-learn's SVMs, each with a fault that libraries have had, under the claim that finds it."""

import numpy as np
from sklearn.base import clone
from sklearn.svm import SVC, LinearSVC, NuSVC, OneClassSVM
from sklearn.utils.class_weight import compute_class_weight


class Sound(SVC):
    """SVC, less its own faults with weights."""

    def fit(self, X, y, sample_weight=None):
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        classes, places = np.unique(y, return_inverse=True)
        if not np.bincount(places, weights).all():
            raise ValueError("a class has no weight")
        given = self.class_weight
        by_class = self.by_class(classes, y, weights)
        self.class_weight = None
        try:
            return super().fit(X, y, self.costs(by_class[places], weights))
        finally:
            self.class_weight = given

    def by_class(self, classes, y, weights):
        if self.class_weight != "balanced":
            return compute_class_weight(self.class_weight, classes=classes, y=y)
        return weights.sum() / len(classes) / np.array([weights[y == c].sum() for c in classes])

    def costs(self, of_class, weights):
        return of_class * weights

    def predict_proba(self, X):
        positive = (1 + np.tanh(self.decision_function(X))) / 2
        return np.column_stack([1 - positive, positive])


FAULTY = {}  # by claim. The class that each derives from is sound


def breaks(claim, **settings):
    def register(kind):
        linear = {"kernel": "linear"} if "kernel" in kind().get_params() else {}
        FAULTY[claim] = kind(**linear | settings)
        return kind

    return register


@breaks("class-weights")
class SwapsClassWeights(Sound):
    def by_class(self, *given):
        return super().by_class(*given)[::-1]


@breaks("balanced-classes")
class ForgetsTheNumberOfClasses(Sound):
    def by_class(self, *given):
        return super().by_class(*given) * (2 if self.class_weight == "balanced" else 1)


@breaks("class-and-row-weights")
class OverwritesClassWeights(Sound):
    def costs(self, of_class, weights):
        return of_class if (weights == 1).all() else weights


@breaks("balanced-counts-weights")
class CountsRows(Sound):
    def by_class(self, classes, y, weights):
        return super().by_class(classes, y, np.ones(len(y)))


@breaks("several-classes")
class MisordersIntercepts(Sound):
    def fit(self, X, y, sample_weight=None):
        super().fit(X, y, sample_weight)
        self.intercept_ = self.intercept_[::-1]
        return self


@breaks("weights-of-several")
class DropsWeightsOfSeveral(Sound):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y, sample_weight if len(set(y)) == 2 else None)


@breaks("class-weights-of-several")
class WeighsTwoClasses(Sound):
    def by_class(self, *given):
        return np.append(super().by_class(*given)[:2], np.ones(len(given[0]) - 2))


@breaks("zero-weight-class")
class DropsAClass(Sound):
    def fit(self, X, y, sample_weight=None):
        kept = np.ones(len(y), bool) if sample_weight is None else sample_weight > 0
        super().fit(X[kept], y[kept]).classes_ = np.unique(y)
        return self


@breaks("sparse-zero-weight-class")
class TripsOverAVoidClass(Sound):
    def fit(self, X, y, sample_weight=None):
        if hasattr(X, "indptr"):
            raise ValueError("indices and data should have the same size")
        return super().fit(X, y, sample_weight)


@breaks("sparse-weights")
class DropsWeightsOfSparseRows(Sound):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y, None if hasattr(X, "indptr") else sample_weight)


@breaks("sparse-of-several")
class MisordersSparseIntercepts(Sound):
    def fit(self, X, y, sample_weight=None):
        super().fit(X, y, sample_weight)
        self.intercept_ = self.intercept_[:: -1 if hasattr(X, "indptr") else 1]
        return self


@breaks("sparse-scores")
class NegatesSparseScores(Sound):
    def decision_function(self, X):
        return super().decision_function(X) * (-1 if hasattr(X, "indptr") else 1)


@breaks("clone-fits-afresh")
class LosesCInAClone(Sound):
    def __sklearn_clone__(self):
        return clone(Sound(kernel=self.kernel))


@breaks("gamma-scale", kernel="rbf")
class ScalesByTheDeviation(Sound):
    def fit(self, X, y, sample_weight=None):
        self.gamma = 1 / (X.shape[1] * X.std()) if self.gamma == "scale" else self.gamma
        return super().fit(X, y, sample_weight)


@breaks("gamma-auto", kernel="rbf", gamma="auto")
class CountsRowsForGamma(Sound):
    def fit(self, X, y, sample_weight=None):
        self.gamma = 1 / len(y) if self.gamma == "auto" else self.gamma
        return super().fit(X, y, sample_weight)


@breaks("gamma-scale-sparse", kernel="rbf")
class ScalesByStoredEntries(Sound):
    def fit(self, X, y, sample_weight=None):
        if self.gamma == "scale" and hasattr(X, "indptr"):
            self.gamma = 1 / (X.shape[1] * (X.data.var() or 1))
        return super().fit(X, y, sample_weight)


@breaks("unseen-rows")
class ScoresOneBatch(Sound):
    def decision_function(self, X):
        return super().decision_function(X) * (np.arange(len(X)) < 256)


@breaks("predicts-among-several")
class PredictsTheLoser(Sound):
    def predict(self, X):
        scores = self.decision_function(X)
        return super().predict(X) if scores.ndim == 1 else self.classes_[scores.argmin(axis=1)]


@breaks("labels-of-several")
class PredictsPlaces(Sound):
    def predict(self, X):
        labels = super().predict(X)
        return labels if len(self.classes_) == 2 else np.searchsorted(self.classes_, labels)


@breaks("survives-saving")
class SavesNoIntercept(Sound):
    def __getstate__(self):
        state = dict(super().__getstate__())
        return state | {"_intercept_": 0 * self._intercept_} if "_intercept_" in state else state


@breaks("probabilities-add-up")
class DoesNotNormalise(Sound):
    def predict_proba(self, X):
        return super().predict_proba(X) ** 2


@breaks("probabilities-match-predictions")
class SwapsProbabilities(Sound):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


@breaks("votes-row-by-row")
class ScalesVotesByTheBatch(Sound):
    def decision_function(self, X):
        scores = super().decision_function(X)
        return scores + scores.mean(axis=0).max() if scores.ndim > 1 else scores


@breaks("probabilities-row-by-row")
class DoubtsALoneRow(Sound):
    def predict_proba(self, X):
        return super().predict_proba(X) if X.shape[0] > 1 else np.full((1, 2), 0.5)


@breaks("sparse-probabilities")
class DoubtsALoneSparseRow(Sound):
    def predict_proba(self, X):
        is_lone = hasattr(X, "indptr") and X.shape[0] == 1
        return np.full((1, 2), 0.5) if is_lone else super().predict_proba(X)


@breaks("score-matches-predictions")
class FlattersItself(Sound):
    def score(self, X, y, sample_weight=None):
        return min(1.0, 1.1 * super().score(X, y, sample_weight))


class Reports(Sound):
    def fit(self, X, y):
        super().fit(X, y)
        self.margins = y * self.decision_function(X)
        self.objective_ = (self.coef_**2).sum() / 2 + self.C * (1 - self.margins).clip(0).sum()
        self.n_errors_ = (self.predict(X) != y).sum()
        return self


@breaks("reported-objective")
class ReportsTheLossAlone(Reports):
    def fit(self, X, y):
        super().fit(X, y).objective_ -= (self.coef_**2).sum() / 2
        return self


@breaks("reported-errors")
class CountsRowsInsideTheMargin(Reports):
    def fit(self, X, y):
        super().fit(X, y)
        self.n_errors_ = (self.margins < 0.99).sum()
        return self


@breaks("support-is-counted")
class CountsOneTooMany(Sound):
    @property
    def n_support_(self):
        return super().n_support_ + 1

    def decision_function(self, X):
        return X @ self.coef_[0] + self.intercept_

    def predict(self, X):
        return self.classes_[(self.decision_function(X) > 0) * 1]


TIGHT = {"tol": 1e-8, "max_iter": 10**7}


@breaks("steps-within-limit", **TIGHT)
class NeverCountsItsSteps(LinearSVC):
    def fit(self, X, y):
        super().fit(X, y).n_iter_ = 2**31 - 1
        return self


@breaks("parameter-edges", **TIGHT)
class DividesByTheScaling(LinearSVC):
    def fit(self, X, y):
        super().fit(X, y).intercept_ /= self.intercept_scaling
        return self


@breaks("parameter-edges-sparse", **TIGHT)
class AlwaysFitsASparseIntercept(LinearSVC):
    def fit(self, X, y):
        self.fit_intercept = self.fit_intercept or hasattr(X, "indptr")
        return super().fit(X, y)


@breaks("parameter-edges-of-several")
class NegatesThePairs(Sound):
    def decision_function(self, X):
        scores = super().decision_function(X)
        return -scores if scores.ndim > 1 and self.decision_function_shape == "ovo" else scores


class WeighsWithNu(NuSVC):
    def fit(self, X, y):
        classes, places = np.unique(y, return_inverse=True)
        return super().fit(X, y, self.by_class(classes, y)[places])

    def by_class(self, classes, y):
        return compute_class_weight(self.class_weight, classes=classes, y=y)


@breaks("nu-class-weights")
class IgnoresClassWeights(WeighsWithNu):
    def by_class(self, classes, y):
        return np.ones(len(classes))


@breaks("nu-bounds-outliers", kernel="rbf", tol=1e-9)
class StopsAtOnce(OneClassSVM):
    def fit(self, X, y=None):
        self.tol = 1e-3
        return super().fit(X)
