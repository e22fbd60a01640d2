"""Estimators that hold an SVM: a Pipeline, and scikit-learn's one-vs-one and one-vs-rest."""

import copy
import inspect
from dataclasses import replace

from hingecheck.kinds import Model
from hingecheck.worker import declared
from hingecheck.worker.setup import Objective, Setup
from hingecheck.worker.values import Message, Theirs

_SCHEMES = {"OneVsOneClassifier": Model.ONE_VS_ONE, "OneVsRestClassifier": Model.ONE_VS_REST}


def is_estimator(solver: Theirs) -> bool:
    return hasattr(solver, "get_params") and hasattr(solver, "set_params")


def lineage(solver: Theirs) -> list[str]:
    """The finished estimators of scikit-learn's that it is or derives from, the nearest first."""
    kind = solver if inspect.isclass(solver) else type(solver)
    stock = (base for base in kind.__mro__ if base.__module__.startswith("sklearn."))
    return [b.__name__ for b in stock if hasattr(b, "fit") and not inspect.isabstract(b)]


def binaries(estimator: Theirs) -> list[Theirs]:
    """The fitted SVMs that a scheme holds."""
    return list(map(_last_step, getattr(_last_step(estimator), "estimators_", [])))


class Wrapped:
    """The whole estimator, under the parameter names of the SVM inside it.

    The steps that change the rows are taken out, and kept in `front`. The judge has them make the
    problems, so that the SVM is judged on what it receives.
    """

    def __init__(self, whole: Theirs, prefix: str, scheme: Model | None, front: Message) -> None:
        self.whole, self.prefix, self.scheme, self.front = whole, prefix, scheme, front

    def __getattr__(self, name: str) -> Theirs:
        if name not in ("predict", "predict_proba", "score", "classes_", "__sklearn_tags__"):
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
        return type(self)(self.whole.__sklearn_clone__(), self.prefix, self.scheme, self.front)


class _Weighted(Wrapped):
    def fit(self, X: Theirs, y: Theirs, sample_weight: Theirs = None) -> Theirs:
        weights = {} if sample_weight is None else {f"{self.prefix}sample_weight": sample_weight}
        return _last_step(self.whole.fit(X, y, **weights))


def unwrapped(solver: Theirs, setup: Setup) -> tuple[Theirs, Setup]:
    """Anything that holds no SVM comes back as it is. `svc__C` and `C` then both name C."""
    svm, prefix, scheme, changing = solver, "", None, list[str]()
    while not inspect.isclass(svm):
        if "Pipeline" in lineage(svm):
            *before, (name, svm) = svm.steps
            changing += [prefix + key for key, step in before if not _is_idle(step)]
            prefix += f"{name}__"
        elif not scheme and (names := _SCHEMES.keys() & lineage(svm)):
            svm, prefix, scheme = svm.estimator, f"{prefix}estimator__", _SCHEMES[min(names)]
        else:
            break
    setup = _with_own_objective(svm, setup)
    if not prefix:
        return solver, setup
    params = {key.removeprefix(prefix): value for key, value in setup.params.items()}
    for_steps = {key: params.pop(key) for key in [*params] if key.rpartition("__")[0] in changing}
    whole = copy.deepcopy(solver).set_params(**for_steps)
    front = {key: whole.get_params()[key] for key in changing}
    whole.set_params(**dict.fromkeys(front, "passthrough"))
    weighted = not scheme and "sample_weight" in inspect.signature(svm.fit).parameters
    setup = replace(setup, params=params, cost_name=setup.cost_name.removeprefix(prefix))
    return (_Weighted if weighted else Wrapped)(whole, prefix, scheme, front), setup


def _with_own_objective(svm: Theirs, setup: Setup) -> Setup:
    """Unless the user says otherwise, an estimator like the SGD ones averages its losses."""
    if setup.assigned or setup.cost_name or setup.objective is not Objective.C_SUM:
        return setup
    if not is_estimator(svm):
        return setup
    names = inspect.signature(svm).parameters if inspect.isclass(svm) else svm.get_params()
    averages = declared.takes_alpha(names) or "SGDOneClassSVM" in lineage(svm)
    return replace(setup, objective=Objective.LAMBDA_MEAN) if averages else setup


def _is_idle(step: Theirs) -> bool:
    identity = type(step).__name__ == "FunctionTransformer" and step.func is None
    return identity or step in (None, "passthrough")


def _last_step(estimator: Theirs) -> Theirs:
    return _last_step(estimator.steps[-1][1]) if "Pipeline" in lineage(estimator) else estimator
