"""Estimators that hold an SVM: a Pipeline, and scikit-learn's one-vs-one and one-vs-rest."""

import inspect
from dataclasses import replace

from hingecheck.errors import Misread
from hingecheck.kinds import Model
from hingecheck.worker.setup import Setup
from hingecheck.worker.values import Message, Theirs

_SCHEMES = {"OneVsOneClassifier": Model.ONE_VS_ONE, "OneVsRestClassifier": Model.ONE_VS_REST}


def lineage(solver: Theirs) -> list[str]:
    """The finished estimators of scikit-learn's that it is or derives from, the nearest first."""
    kind = solver if inspect.isclass(solver) else type(solver)
    stock = (base for base in kind.__mro__ if base.__module__.startswith("sklearn."))
    return [b.__name__ for b in stock if hasattr(b, "fit") and not inspect.isabstract(b)]


def binaries(estimator: Theirs) -> list[Theirs]:
    """The fitted SVMs that a scheme holds."""
    return list(map(_last_step, getattr(_last_step(estimator), "estimators_", [])))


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
        parts = binaries(self.whole)
        return (parts[0] if len(parts) == 1 else self.whole).decision_function

    def get_params(self, deep: bool = False) -> Message:
        return dict(self.svm.get_params(deep=False))

    def set_params(self, **settings: Theirs) -> None:
        self.whole.set_params(**{self.prefix + key: value for key, value in settings.items()})

    def fit(self, X: Theirs, y: Theirs) -> Theirs:
        """What holds the answer."""
        parts = binaries(self.whole.fit(X, y))
        return parts[0] if len(parts) == 1 else _last_step(self.whole)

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
        elif not scheme and (names := _SCHEMES.keys() & lineage(svm)):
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
