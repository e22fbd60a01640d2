"""Which SVM a solver's own settings describe. A setting that changes it is read, or refused."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from numbers import Real

from hingecheck.errors import Misread
from hingecheck.kinds import Model
from hingecheck.worker import vocabulary
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.setup import Feature, Setup
from hingecheck.worker.values import Message, Theirs
from hingecheck.worker.wrappers import Wrapped, lineage

# scikit-learn's SVMs, each with what it does with several classes.
_SVMS = {
    "SVC": Model.ONE_VS_ONE,
    "NuSVC": Model.ONE_VS_ONE,
    "LinearSVC": Model.ONE_VS_REST,
    "SGDClassifier": Model.ONE_VS_REST,
    **dict.fromkeys(("SVR", "LinearSVR", "SGDRegressor", "OneClassSVM")),
}
_LOSSES = {"classifier": "hinge", "regressor": "epsilon_insensitive"}
# Whether one of them can be judged with the value that it has for this setting.
_SUPPORTED: Mapping[str, Callable[[Theirs], bool]] = {
    "penalty": lambda svm: svm.penalty == "l2",
    "loss": lambda svm: str(svm.loss).endswith(_LOSSES.get(tag(svm, "estimator_type"), "")),
    "intercept_scaling": lambda svm: svm.intercept_scaling == 1 or not svm.fit_intercept,
    "early_stopping": lambda svm: not svm.early_stopping,
    "gamma": lambda svm: svm.gamma != 0 or svm.kernel in ("linear", "precomputed"),
}
# Pairs of settings that scikit-learn itself rejects, but only when it fits or predicts.
_CLASHES = (
    {"dual": False, "loss": "hinge", "multi_class": "ovr"},
    {"dual": False, "loss": "epsilon_insensitive"},
    {"break_ties": True, "decision_function_shape": "ovo"},
)
# By scikit-learn's type of estimator, and whether it takes ν in place of C.
_INFERRED = {
    (None, False): Model.C_SVC,
    ("classifier", False): Model.C_SVC,
    ("classifier", True): Model.NU_SVC,
    ("regressor", False): Model.SVR,
    ("outlier_detector", True): Model.ONE_CLASS,
}
_BINARY = (Model.C_SVC, Model.NU_SVC)


def require_an_svm(solver: Theirs) -> None:
    """Before its parameters are read, since another kind of estimator may have no C."""
    svm = solver.svm if isinstance(solver, Wrapped) else solver
    if (kinds := lineage(svm)) and not _SVMS.keys() & kinds:
        raise Misread(
            f"{kinds[0]} is none of the SVMs that can be judged: {', '.join(_SVMS)}. "
            "If it holds one of them, check that one."
        )


class Description:
    def __init__(
        self, name: str, built: Theirs, settings: Message, setup: Setup, takes_nu: bool
    ) -> None:
        """`built` is the solver as an object, if it can be built before it is given a problem."""
        self._name, self._built, self._takes_nu = name, built, takes_nu
        self._settable = {} if setup.assigned else settings
        self._svm = built.svm if isinstance(built, Wrapped) else built
        self._wrapper = built.scheme if isinstance(built, Wrapped) else None
        self._stock = "" if setup.assigned else min(_SVMS.keys() & lineage(self._svm), default="")
        # A subclass may fix a setting that its own constructor does not take.
        self.settings = ({**vars(self._svm)} if self._stock else {}) | self._settable
        self._epsilon = next((key for key in vocabulary.EPSILON if key in settings), "")
        if self._stock and not isinstance(self._svm, type):
            self._refuse_other_problems()
        self.model = setup.model or self._inferred()
        self._class_weight = self._own_class_weight()

    @property
    def family(self) -> Message:
        """Its model, and the settings that the model has."""
        found: Message = {"model": self.model, "scheme": self._scheme}
        found["class_weight"] = self._class_weight
        if isinstance(self._class_weight, dict):  # JSON would turn the labels into text
            found["class_weight"] = list(self._class_weight.items())
        if self._takes_nu:
            found["nu"] = _number(self.settings.get("nu"), 0.5)
        if self.model is Model.SVR:
            found["epsilon"] = _number(self.settings.get(self._epsilon), None)
        return found

    def arguments(self, request: Message, inputs: Inputs) -> Message:
        """What the request says of those settings, in the solver's terms."""
        names = {"nu": "nu", "epsilon": self._epsilon}
        given = {name: request[key] for key, name in names.items() if key in request}
        if weights := request.get("class_weight"):
            by_label = dict(zip(inputs.names, [*weights, *[1] * len(inputs.names)], strict=False))
            given["class_weight"] = weights if weights == "balanced" else by_label
        elif self._class_weight:
            given["class_weight"] = None
        return {name: value for name, value in given.items() if name in self._settable}

    @property
    def features(self) -> list[Feature]:
        built, settings = self._built, self._settable
        estimator = hasattr(built, "get_params")
        weighs = "class_weight" in settings and (estimator or self._class_weight)
        # The wrapper for pairs works out another gamma for each pair.
        gamma = self._stock and self._wrapper is not Model.ONE_VS_ONE and settings.get("gamma")
        offered = {
            Feature.SCORES: self.model is Model.SVR and hasattr(built, "predict"),
            Feature.UNSEEN: True,
            Feature.MISUSE: True,
            Feature.SAVING: True,
            Feature.CLONING: estimator,
            Feature.PROBABILITIES: settings and hasattr(built, "predict_proba"),
            Feature.CLASS_WEIGHTS: weighs and not (self._wrapper or self._takes_nu),
            Feature.GAMMA_SCALE: gamma == "scale",
            Feature.GAMMA_AUTO: gamma == "auto",
            Feature.NU: self._takes_nu,
            Feature.EPSILON: self._epsilon,
        }
        return [feature for feature, present in offered.items() if present]

    def _refuse_other_problems(self) -> None:
        try:
            getattr(self._svm, "_validate_params", tuple)()
        except ValueError as error:
            raise Misread(str(error)) from None
        for key in sorted(self.settings.keys() & _SUPPORTED):
            if not _SUPPORTED[key](self._svm):
                raise self._refusal(key, "poses a problem that cannot be judged")
        for clash in _CLASHES:
            if clash.items() <= self.settings.items():
                first, second, *_ = clash
                raise self._refusal(first, f"does not go with {second}={clash[second]!r}")

    def _inferred(self) -> Model:
        kind = tag(self._svm, "estimator_type")
        if kind == "regressor" and not (self._epsilon or self._stock):
            kind = "another regressor"
        model = _INFERRED.get((kind, self._takes_nu))
        if self.settings.get("multi_class") == "crammer_singer":
            model = Model.CRAMMER_SINGER
        if model is None or (self._wrapper and model not in _BINARY):
            raise Misread(
                f"It cannot be told which SVM {self._name} is. If it is one of "
                f"{', '.join(Model)}, say so with --model."
                + " If its nu is C by another name, say --cost-name nu."
                * self._takes_nu
            )
        return model

    @property
    def _scheme(self) -> Model | None:
        binary_only = tag(self._built, "classifier_tags", "multi_class") is False
        if binary_only or self.model not in _BINARY:
            return None
        return self._wrapper or _SVMS.get(self._stock)

    def _own_class_weight(self) -> str | dict[Theirs, float] | None:
        given = self.settings.get("class_weight")
        if given is None or given == {}:
            return None
        if self._wrapper:
            raise self._refusal("class_weight", "applies to each binary problem on its own")
        if given == "balanced":
            return "balanced"
        with suppress(AttributeError, TypeError, ValueError):
            return {_plain(label): float(given[label]) for label in sorted(given.keys())}
        raise self._refusal("class_weight", "is neither 'balanced' nor a dict of numbers")

    def _refusal(self, key: str, cause: str) -> Misread:
        return Misread(f"In {self._name}, {key}={self.settings[key]!r} {cause}.")


def _number(value: Theirs, otherwise: float | None) -> float | None:
    return float(value) if isinstance(value, Real) else otherwise


def _plain(label: Theirs) -> str | float:
    return str(label) if isinstance(label, str) else float(label)


def tag(estimator: Theirs, *path: str) -> Theirs:
    with suppress(Exception):
        found = estimator.__sklearn_tags__()
        for name in path:
            found = getattr(found, name)
        return found
    return getattr(estimator, f"_{path[-1]}", None)
