"""Turn what a solver returned or stored into a reply, under the declared conventions."""

from collections.abc import Collection, Mapping

from hingecheck.worker import vocabulary
from hingecheck.worker.attributes import Attributes, fields
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.readings import Readings, split
from hingecheck.worker.returned import Returned
from hingecheck.worker.scores import Scores
from hingecheck.worker.setup import Convention
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import (
    Found,
    Message,
    Part,
    Theirs,
    Unreadable,
    numeric,
    places,
)
from hingecheck.worker.vocabulary import ADAPTER, normal

_B_AMONG_WEIGHTS = {Convention.B_FIRST, Convention.B_LAST}
_ABOUT_B = {Convention.MINUS_B, *_B_AMONG_WEIGHTS}


class Reader:
    def __init__(self, function: Theirs, conventions: Collection[Convention]) -> None:
        self._conventions = set(conventions)
        self._returned, self._readings = Returned(function, conventions), Readings()

    def read(self, returned: Theirs, model: Theirs, before: Message, inputs: Inputs) -> Message:
        """`before` holds the model's attributes as they were before it was fitted."""
        first = _first(returned)
        orientation = inputs.orientation(model)
        held = [Attributes(o, before, inputs, orientation) for o in (model, first) if fields(o)]
        named = list(filter(_holds_an_answer, held))
        # A tuple of numbers is an answer. A lone array may be a history of the loss.
        unnamed = [] if first is not returned and numeric(first) is not None else held
        for attributes in named[:1] or unnamed:
            if found := self._stored(attributes, inputs):
                return self._reply(found, inputs, orientation)
        _refuse_hidden_w(returned, first, model)
        return self._reply(self._returned.read(returned, *inputs.rows.shape), inputs, 1.0)

    def _stored(self, attributes: Attributes, inputs: Inputs) -> Found:
        scores, named = Scores(attributes.owner, inputs), attributes.by_name
        if scores.method and not inputs.has_kernel and not self._conventions & _ABOUT_B:
            if found := self._by_behaviour(attributes, scores, inputs):
                return found
            if Part.W not in named and scores.curved:
                raise _unreadable(
                    "has scores that are not linear in x. Give it a linear kernel with --param, "
                    "or declare its own, as in --kernel rbf --gamma 0.5."
                )
        if not _holds_an_answer(attributes):
            return {}
        if Part.B not in named and not self._conventions & _B_AMONG_WEIGHTS:
            _refuse_hidden_b(attributes, inputs.rows.shape[1])
        return named

    def _by_behaviour(self, attributes: Attributes, scores: Scores, inputs: Inputs) -> Found:
        named = attributes.by_name
        if Convention.FROM_SCORES in self._conventions or not _holds_an_answer(attributes):
            return scores.line() or self._readings.best(attributes, scores, inputs)
        if Part.B not in named:
            return self._readings.best(attributes, scores, inputs) or scores.line()
        if named[Part.B].place == "intercept_":  # scikit-learn's names mean what it says
            return {}
        return self._readings.best(attributes, scores, inputs)

    def _reply(self, found: Found, inputs: Inputs, orientation: float) -> Message:
        if Part.W in found and not inputs.has_kernel:
            found = found | self._unpacked(found, inputs.rows.shape[1])
        b_sign = -1 if Convention.MINUS_B in self._conventions else 1
        signs = {Part.W: orientation, Part.B: orientation * b_sign, Part.ALPHA: 1}
        reply: Message = {part: (signs[part] * at.value).tolist() for part, at in found.items()}
        read = "; ".join(filter(None, [places(found), self._readings.remark]))
        return {Part.B: [0.0], "read": read} | reply

    def _unpacked(self, found: Found, d: int) -> Found:
        w = found[Part.W].value
        if w.size == d + 1 and self._conventions & _B_AMONG_WEIGHTS:
            return split(found[Part.W], b_first=Convention.B_LAST not in self._conventions)
        if w.size == d + 1 and Part.B not in found:
            raise _unreadable(
                f"gave {d + 1} weights for {d} columns, and no b. If b is the last weight, "
                "say --convention b-last; if it is the first, --convention b-first."
            )
        if Part.B in found and w.size == 1 < d == found[Part.B].value.size:
            raise _unreadable(
                f"gave one number for w and {d} for b. "
                "If it returns b first, say --convention b-first."
            )
        return {}


def _first(returned: Theirs) -> Theirs:
    return returned[0] if type(returned) is tuple and returned else returned


def _holds_an_answer(attributes: Attributes) -> bool:
    return bool(attributes.by_name.keys() & {Part.W, Part.ALPHA})


def _refuse_hidden_w(returned: Theirs, first: Theirs, model: Theirs) -> None:
    if returned is None and model is None:
        raise Unreadable("returned None; it should return (w, b).")
    if returned is None:
        raise _not_found(Part.W, vocabulary.W, model)
    if isinstance(returned, Mapping) or (numeric(first) is None and fields(first)):
        raise _not_found(Part.W, vocabulary.W, first)


def _refuse_hidden_b(attributes: Attributes, d: int) -> None:
    """Having no b is a fault to report, unless b may be there under a name that we do not know."""
    if any(w.value.size == d + 1 for w in attributes.ws):
        return
    read = {at.place for at in attributes.by_name.values()}
    if any(value.size == 1 and name not in read for name, value in attributes.fitted):
        raise _not_found(Part.B, vocabulary.B, attributes.owner)
    if any(normal(key) in vocabulary.B and v is None for key, v in attributes.fields.items()):
        raise Unreadable("left b as None.")


def _not_found(missing: Part, names: tuple[str, ...], owner: Theirs) -> Unreadable:
    return _unreadable(
        f"has no {missing} that can be read after fitting. It has: {', '.join(fields(owner))}. "
        f"Names such as {', '.join(names[:3])} are understood, and so is a decision_function.\n"
        + ADAPTER
    )


def _unreadable(message: str) -> Unreadable:
    return Unreadable(message, Symptom.UNREADABLE)
