"""What a fitted model says about rows, and the other things that its users do with it."""

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial

import numpy as np

from hingecheck.kinds import Model, Question, Targets
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.models import may_refuse, tag
from hingecheck.worker.relatives import RelativeInputs
from hingecheck.worker.values import Array, Message, Theirs, numeric
from hingecheck.worker.vocabulary import normal
from hingecheck.worker.wrappers import Wrapped, is_estimator

# The attributes that hold each figure.
_FIGURES = {
    "objective": ("obj", "objective", "objective_value", "dual_objective", "primal_objective"),
    "errors": ("n_errors", "error_count", "n_misclassified", "training_error", "training_errors"),
    "steps": ("n_iter",),
    "support": ("support",),
    "support_counts": ("n_support",),
    "support_vectors": ("support_vectors",),
}


def cloned(model: Theirs) -> Theirs:
    if hasattr(model, "__sklearn_clone__"):
        return model.__sklearn_clone__()
    return type(model)(**deepcopy(model.get_params(deep=False)))


def answers(
    request: Message, model: Theirs, inputs: Inputs, fit: Callable[[Message], object]
) -> Message:
    """What the request asks of a model that has been fitted. `fit` takes another request."""
    question = request.get("question")
    for misuse in _misuses(request, model, inputs, fit):
        with suppress(Exception):
            misuse()
    if not request.get("scores"):
        return {}
    if question == Question.SAVED:
        import cloudpickle  # a class that a script or a test defines has no name to be found by

        model = pickle.loads(cloudpickle.dumps(model))
    witness = (_Several if getattr(inputs, "classes", 0) else _Witness)(model, inputs, request)
    rows, unseen = np.array(inputs.rows), np.array(request.get("unseen", ()))
    with may_refuse(request):
        said: Message = {"figures": _figures(model, inputs)} if question == Question.FIGURES else {}
        for name, method in witness.methods.items():
            said[name] = method(rows).tolist()
            if question != Question.FIGURES:
                said[f"row_{name}"] = np.concatenate([method(row[None]) for row in rows]).tolist()
            if unseen.size:
                said[f"unseen_{name}"] = method(unseen).tolist()
    return said


def _figures(model: Theirs, inputs: Inputs) -> Message:
    """What the model says of itself. The weighted score gives the rows the weights 1, 2, …"""
    svm = model.svm if isinstance(model, Wrapped) else model
    settings = svm.get_params() if is_estimator(svm) else {}
    names = {normal(name): name for name in dir(svm) if name[0] != "_" and name not in settings}
    found: Message = {}
    for figure, words in _FIGURES.items():
        for word in filter(names.__contains__, words):
            value: Theirs = getattr(svm, names[word], None)
            found[figure] = value.toarray() if hasattr(value, "toarray") else value
    X = inputs.to_be_scored(np.array(inputs.rows))
    if tag(model, "estimator_type") in ("classifier", "regressor") and hasattr(model, "score"):
        found["score"] = model.score(X, inputs.y)
        if "sample_weight" in inspect.signature(model.score).parameters:
            weights = np.arange(len(inputs.signs)) + 1.0
            found["weighted_score"] = model.score(X, inputs.y, sample_weight=weights)
    if hasattr(svm, "score_samples") and hasattr(svm, "offset_"):
        found["offset_scores"] = svm.score_samples(X) - svm.offset_
    if "steps" in found and settings.get("max_iter") not in (None, -1):
        found |= {"steps": np.max(found["steps"]), "most_steps": settings["max_iter"]}
    numbers = {figure: numeric(value) for figure, value in found.items()}
    lists = ("support", "support_counts", "support_vectors", "offset_scores")
    # A list of objectives or of errors is a history, which says nothing of the answer.
    return {
        k: v.tolist() for k, v in numbers.items() if v is not None and (k in lists or v.size == 1)
    }


def _misuses(
    request: Message, model: Theirs, inputs: Inputs, fit: Callable[[Message], object]
) -> list[Callable[[], object]]:
    plain = {key: value for key, value in request.items() if key != "question"}

    def predictions(*batches: Array) -> list[Callable[[], object]]:
        methods = [getattr(model, name, None) for name in ("predict", "decision_function")]
        return [partial(m, inputs.presented(X)) for m in filter(None, methods) for X in batches]

    match request.get("question"):
        case Question.ONE_CLASS:
            return [partial(fit, plain | {"y": [y] * len(inputs.signs)}) for y in inputs.signs[:2]]
        case Question.NAN:
            X = np.array(inputs.rows)
            X[-1, 0] = np.nan
            return [*predictions(X), partial(fit, plain | {"X": X})]
        case Question.WRONG_WIDTH:
            return predictions(np.array(inputs.rows[:, 1:]), np.tile(inputs.rows, 3))
    return []


class _Witness:
    """A model with one score, questioned in the judge's terms."""

    def __init__(self, model: Theirs, inputs: Inputs, request: Message) -> None:
        self.model, self.inputs, self.request = model, inputs, request

    @property
    def methods(self) -> dict[str, Callable[[Array], Array]]:
        if self.request.get("question") == Question.PROBABILITIES:
            return {"probabilities": self.probabilities, "predictions": self.predictions}
        if Model(self.request.get("model", Model.C_SVC)).targets is Targets.NUMBERS:
            return {"scores": lambda rows: self.call("predict", rows).ravel().astype(float)}
        return {"scores": self.scores, "predictions": self.predictions}

    def call(self, method: str, rows: Array) -> Array:
        return np.asarray(getattr(self.model, method)(self.inputs.to_be_scored(rows)))

    def scores(self, rows: Array) -> Array:
        scores = self.call("decision_function", rows).ravel().astype(float)
        return np.asarray(self.inputs.orientation(self.model) * scores)

    def predictions(self, rows: Array) -> Array:
        """As −1 and +1, with 0 for what is neither label."""
        negative, positive = self.inputs.names
        labels = self.call("predict", rows).ravel()
        return np.array([float(label == positive) - float(label == negative) for label in labels])

    def probabilities(self, rows: Array) -> Array:
        return self.call("predict_proba", rows)[..., :: int(self.inputs.orientation(self.model))]


class _Several(_Witness):
    inputs: RelativeInputs

    @property
    def methods(self) -> dict[str, Callable[[Array], Array]]:
        """By default scikit-learn turns the scores of the pairs into one for each class."""
        methods, shape = super().methods, getattr(self.model, "decision_function_shape", None)
        voted = shape == "ovr" or isinstance(self.model, Wrapped)
        if "scores" in methods and self.inputs.model is Model.ONE_VS_ONE and voted:
            binding = getattr(self.model, "break_ties", False)
            return {"ranks" if binding else "votes": self.votes, "predictions": self.predictions}
        return methods

    def scores(self, rows: Array) -> Array:
        scores = self.call("decision_function", rows)
        if scores.ndim == 1 and self.inputs.classes == 2:
            scores = np.column_stack([-scores, scores]) / 2
        return _arranged(scores, self.inputs.arrangement(self.model))

    def votes(self, rows: Array) -> Array:
        return _arranged(self.call("decision_function", rows), self._by_class)

    def predictions(self, rows: Array) -> Array:
        """As the number of the class, with −1 for what is no label."""
        numbers = {name: number for number, name in enumerate(self.inputs.names)}
        return np.array([numbers.get(label, -1) for label in self.call("predict", rows).ravel()])

    def probabilities(self, rows: Array) -> Array:
        return _arranged(self.call("predict_proba", rows), self._by_class)

    @property
    def _by_class(self) -> Array:
        return np.eye(self.inputs.classes)[self.inputs.order(self.model)].T


def _arranged(values: Array, arrangement: Array) -> Array:
    """Values of the wrong shape are left for the judge to report."""
    fits = values.ndim == 2 and values.shape[1] == arrangement.shape[1]
    return values @ arrangement.T if fits else np.atleast_1d(values)
