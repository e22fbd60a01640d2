"""Estimators that hold an SVM: a Pipeline, and scikit-learn's one-vs-one and one-vs-rest."""

import inspect
from dataclasses import replace

from hingecheck.errors import Misread
from hingecheck.solvers.setup import Setup
from hingecheck.solvers.worker.values import Message, Theirs
from hingecheck.verdict.formulation import Model

_SCHEMES = {"OneVsOneClassifier": Model.ONE_VS_ONE, "OneVsRestClassifier": Model.ONE_VS_REST}


def lineage(solver: Theirs) -> set[str]:
    """The classes of scikit-learn's that it derives from."""
    kind = solver if inspect.isclass(solver) else type(solver)
    return {base.__name__ for base in kind.__mro__ if base.__module__.startswith("sklearn.")}


class Wrapped:
    """The whole estimator, under the parameter names of the SVM inside it."""

    def __init__(self, whole: Theirs, prefix: str, scheme: Model | None) -> None:
        self.whole, self.prefix, self.scheme = whole, prefix, scheme

    def __getattr__(self, name: str) -> Theirs:
        if name not in ("predict", "predict_proba", "classes_", "__sklearn_tags__"):
            raise AttributeError(name)
        return getattr(self.whole, name)

    @property
    def svm(self) -> Theirs:
        return self.whole.get_params()[self.prefix.removesuffix("__")]

    @property
    def decision_function(self) -> Theirs:
        """With two classes, a scheme's own scores may be votes."""
        parts = getattr(_last_step(self.whole), "estimators_", [])
        return (parts[0] if len(parts) == 1 else self.whole).decision_function

    def get_params(self, deep: bool = False) -> Message:
        return dict(self.svm.get_params(deep=False))

    def set_params(self, **settings: Theirs) -> None:
        self.whole.set_params(**{self.prefix + key: value for key, value in settings.items()})

    def fit(self, X: Theirs, y: Theirs) -> Theirs:
        """What holds the answer."""
        fitted = _last_step(self.whole.fit(X, y))
        parts = getattr(fitted, "estimators_", [])
        return parts[0] if len(parts) == 1 else fitted

    def __sklearn_clone__(self) -> "Wrapped":
        return type(self)(self.whole.__sklearn_clone__(), self.prefix, self.scheme)


class _Weighted(Wrapped):
    def fit(self, X: Theirs, y: Theirs, sample_weight: Theirs = None) -> Theirs:
        weights = {} if sample_weight is None else {f"{self.prefix}sample_weight": sample_weight}
        return _last_step(self.whole.fit(X, y, **weights))


def unwrapped(solver: Theirs, setup: Setup) -> tuple[Theirs, Setup]:
    """Anything that holds no SVM comes back as it is. `svc__C` and `C` then both name C."""
    svm, prefix, scheme = solver, "", None
    while not inspect.isclass(svm):
        if "Pipeline" in lineage(svm):
            svm, prefix = _only_step(svm), f"{prefix}{svm.steps[-1][0]}__"
        elif not scheme and (names := lineage(svm) & _SCHEMES.keys()):
            svm, prefix, scheme = svm.estimator, f"{prefix}estimator__", _SCHEMES[min(names)]
        else:
            break
    if not prefix:
        return solver, setup
    weighted = not scheme and "sample_weight" in inspect.signature(svm.fit).parameters
    params = {key.removeprefix(prefix): value for key, value in setup.params.items()}
    setup = replace(setup, params=params, cost_name=setup.cost_name.removeprefix(prefix))
    return (_Weighted if weighted else Wrapped)(solver, prefix, scheme), setup


def _only_step(pipeline: Theirs) -> Theirs:
    *before, (_, last) = pipeline.steps
    if changing := [name for name, step in before if not _is_idle(step)]:
        raise Misread(
            f"The step {changing[0]} changes the rows, so the SVM is not given the problem that "
            f"was posed. Check the last step alone, or set {changing[0]} to 'passthrough'."
        )
    return last


def _is_idle(step: Theirs) -> bool:
    identity = type(step).__name__ == "FunctionTransformer" and step.func is None
    return identity or step in (None, "passthrough")


def _last_step(estimator: Theirs) -> Theirs:
    return _last_step(estimator.steps[-1][1]) if "Pipeline" in lineage(estimator) else estimator
