"""Which SVM a solver's own settings describe. A setting that changes it is read, or refused."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Real

import numpy as np

from hingecheck.errors import Misread
from hingecheck.kinds import KernelName, Model, Targets
from hingecheck.worker import declared, vocabulary
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.params import KERNEL_SETTINGS, is_dot_product
from hingecheck.worker.setup import Feature, Objective, Setup
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Message, Theirs, Unreadable
from hingecheck.worker.wrappers import Wrapped, is_estimator, lineage

# scikit-learn's SVMs, each with what it does with several classes.
_SVMS = {
    "SVC": Model.ONE_VS_ONE,
    "NuSVC": Model.ONE_VS_ONE,
    "LinearSVC": Model.ONE_VS_REST,
    "SGDClassifier": Model.ONE_VS_REST,
    **dict.fromkeys(("SVR", "NuSVR", "LinearSVR", "SGDRegressor", "OneClassSVM", "SGDOneClassSVM")),
}
# Pairs of settings that scikit-learn itself rejects, but only when it fits or predicts.
_CLASHES = (
    {"dual": False, "loss": "hinge", "multi_class": "ovr"},
    {"penalty": "l1", "loss": "hinge", "multi_class": "ovr"},
    {"dual": True, "penalty": "l1", "multi_class": "ovr"},
    {"dual": False, "loss": "epsilon_insensitive"},
    {"break_ties": True, "decision_function_shape": "ovo"},
)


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
        self._name, self.built, self._setup = name, built, setup
        self._settable = {} if setup.assigned else settings
        # Its alpha comes with each problem, so it is not among the settings.
        weighs_by_alpha = setup.objective.takes_lambda and declared.takes_alpha(
            {*settings, "alpha"}
        )
        self._cost = {"alpha": None} if weighs_by_alpha else {}
        self._svm = built.svm if isinstance(built, Wrapped) else built
        self._wrapper = built.scheme if isinstance(built, Wrapped) else None
        self._stock = "" if setup.assigned else min(_SVMS.keys() & lineage(self._svm), default="")
        self._is_estimator = is_estimator(built) and not setup.assigned
        # A subclass may fix a setting that its own constructor does not take.
        self.settings = ({**vars(self._svm)} if self._stock else {}) | self._settable | self._cost
        self._given, self.function = settings, None
        self._epsilon = next((key for key in vocabulary.EPSILON if key in settings), "")
        self._takes_nu = takes_nu or self._takes_nu_beside_c()
        if self._stock and not isinstance(self._svm, type):
            self._refuse_invalid_settings()
        self.model = setup.model or self._inferred()
        self._terms = declared.terms(self.model, self.settings) if self._is_estimator else {}
        self._class_weight = self._own_class_weight()

    @property
    def family(self) -> Message:
        """Its model, and what its settings say of that."""
        found: Message = {"model": self.model, "scheme": self._scheme}
        found["class_weight"] = self._class_weight
        if isinstance(self._class_weight, dict):  # JSON would turn the labels into text
            found["class_weight"] = list(self._class_weight.items())
        if self._takes_nu:
            found["nu"] = _number(self.settings.get("nu"), 0.5)
        elif self.model.targets is Targets.NUMBERS:
            found["epsilon"] = _number(self.settings.get(self._epsilon), None)
        if self._is_estimator:
            simple = {k: v for k, v in self._settable.items() if _is_simple(v)}
            found |= {
                "parameters": simple | self._cost,
                "front": list(getattr(self.built, "front", ())),
            }
        found |= self._terms
        if self._setup.objective is not Objective.LAMBDA_MEAN:  # so the user has said another
            found.pop("objective", None)
        return found

    def kernel(self, given: Message, objects: Message) -> Message:
        """Its kernel settings. Only in scikit-learn's conventions do they mean what ours do."""
        settings, estimator = self.settings | self._given, is_estimator(self.built)
        values = {key: settings.get(key) for key in ("kernel", *KERNEL_SETTINGS)}
        known = {k: v for k, v in values.items() if isinstance(v, str | int | float)}
        function = objects.get("kernel", values["kernel"])
        if known.get("kernel") in list(KernelName) or not callable(function):
            return known | {"trusted": estimator or "kernel" in given}
        if is_dot_product(function):
            return known | {"kernel": KernelName.LINEAR}
        if self._is_estimator:
            self.function = function
            return {"kernel": KernelName.FUNCTION, "trusted": True}
        return known | {"kernel": known.get("kernel") or getattr(function, "__name__", "unnamed")}

    def arguments(self, request: Message, inputs: Inputs) -> Message:
        """What the request says of those settings, in the solver's terms."""
        names = {"nu": "nu", "epsilon": self._epsilon}
        given = {name: request[key] for key, name in names.items() if key in request}
        if weights := request.get("class_weight"):
            by_label = dict(zip(inputs.names, [*weights, *[1] * len(inputs.names)], strict=False))
            given["class_weight"] = weights if weights == "balanced" else by_label
        elif self._class_weight:
            given["class_weight"] = None
        given |= request.get("params", {})
        return {name: value for name, value in given.items() if name in self._settable}

    @property
    def features(self) -> list[Feature]:
        built, settings = self.built, self._settable
        weighs = "class_weight" in settings and (self._is_estimator or self._class_weight)
        # The wrapper for pairs works out another gamma for each pair.
        stock_gamma = self._stock and self._wrapper is not Model.ONE_VS_ONE
        gamma = stock_gamma and not callable(self.function) and settings.get("gamma")
        offered = {
            Feature.SCORES: self.model.targets is Targets.NUMBERS and hasattr(built, "predict"),
            Feature.UNSEEN: True,
            Feature.MISUSE: True,
            Feature.SAVING: True,
            Feature.CLONING: is_estimator(built),
            Feature.PROBABILITIES: settings and hasattr(built, "predict_proba"),
            Feature.CLASS_WEIGHTS: weighs and not self._wrapper,
            Feature.GAMMA_SCALE: gamma == "scale",
            Feature.GAMMA_AUTO: gamma == "auto",
            Feature.NU: self._takes_nu,
            Feature.EPSILON: self._epsilon,
        }
        return [feature for feature, present in offered.items() if present]

    def _takes_nu_beside_c(self) -> bool:
        if self._setup.model:
            return self._setup.model.startswith("nu-") and "nu" in self._given
        regressor = tag(self._svm, "estimator_type") == "regressor"
        return regressor and "nu" in self._given and not self._epsilon

    def _refuse_invalid_settings(self) -> None:
        try:
            getattr(self._svm, "_validate_params", tuple)()
        except ValueError as error:
            if "'kernel' parameter" not in str(error):  # which may name a function of its file
                raise Misread(str(error)) from None
        for clash in _CLASHES:
            if clash.items() <= self.settings.items():
                first, second, *_ = clash
                cause = f"does not go with {second}={clash[second]!r}"
                raise declared.refusal(self.settings, first, cause)

    def _inferred(self) -> Model:
        kind, nu = tag(self._svm, "estimator_type"), self._takes_nu
        if self.settings.get("multi_class") == "crammer_singer" and not self._wrapper:
            return Model.CRAMMER_SINGER
        if kind == "classifier" or not (kind or nu):
            return Model.NU_SVC if nu else Model.C_SVC
        if kind == "regressor" and (nu or self._epsilon or self._stock) and not self._wrapper:
            return Model("nu-svr" if nu else "svr")
        if kind == "outlier_detector" and nu and not self._wrapper:
            return Model.ONE_CLASS
        error = Misread(f"It cannot be told which SVM {self._name} is.")
        with_nu = [{"model": "nu-svc"}, {"model": "one-class"}, {"cost_name": "nu"}]
        error.suggestions, error.sketch = with_nu if nu else [], "Declare that with --model."
        raise error

    @property
    def _scheme(self) -> Model | None:
        binary_only = tag(self.built, "classifier_tags", "multi_class") is False
        if binary_only or self.model.targets is not Targets.SIGNS:
            return None
        return self._wrapper or _SVMS.get(self._stock)

    def _own_class_weight(self) -> str | dict[Theirs, float] | None:
        given = self.settings.get("class_weight")
        if given is None or given == {}:
            return None
        if self._wrapper:
            cause = "applies to each binary problem on its own"
            raise declared.refusal(self.settings, "class_weight", cause)
        if given == "balanced":
            return "balanced"
        with suppress(AttributeError, TypeError, ValueError):
            return {_plain(label): float(given[label]) for label in sorted(given.keys())}
        cause = "is neither 'balanced' nor a dict of numbers"
        raise declared.refusal(self.settings, "class_weight", cause)


@contextmanager
def may_refuse(request: Message) -> Iterator[None]:
    """A solver need not take a class that has no weight, nor parameters that it names as bad."""
    given = request.get("params", {})
    params = {key: value for key, value in given.items() if not declared.is_about_stopping(key)}
    if params:  # to warn that it did not converge is to refuse
        warnings.filterwarnings("error", "(?s).*converge")
    try:
        yield
    except (ValueError, TypeError, NotImplementedError, AttributeError, Warning) as error:
        if isinstance(error, ValueError) and _has_a_void_class(request):
            raise Unreadable(f"refuses a class of weight 0: {error}", Symptom.VOID_CLASS) from None
        words = {str(word).lower() for pair in params.items() for word in pair}
        named = words & set(re.findall(r"[a-z]\w+", str(error).lower())) - {"true", "false", "none"}
        if params and (named or isinstance(error, Warning)):
            raise Unreadable(f"refuses these parameters: {error}", Symptom.UNSUPPORTED) from None
        raise


def _has_a_void_class(request: Message) -> bool:
    if Model(request.get("model", Model.C_SVC)).targets is not Targets.CLASSES:
        return False
    masses = np.bincount(np.array(request["y"], int), request.get("weights"))
    return not masses.all() or 0 in list(request.get("class_weight", ()))[: len(masses)]


def _is_simple(value: Theirs) -> bool:
    return value is None or isinstance(value, str | int | float)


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
