"""The one reader: what a solver of any model returned or stored, under the conventions."""

from collections.abc import Collection, Mapping

from hingecheck.worker import classes, vocabulary
from hingecheck.worker.attributes import Attributes, fields
from hingecheck.worker.conventions import Aspect, Convention, under
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.readings import Readings, split
from hingecheck.worker.relatives import RelativeInputs, class_count
from hingecheck.worker.returned import Returned
from hingecheck.worker.scores import Scores
from hingecheck.worker.setup import Guessed
from hingecheck.worker.symptom import Symptom
from hingecheck.worker.values import Found, Message, Quantity, Theirs, Unreadable, numeric, places
from hingecheck.worker.vocabulary import normal

_B_AMONG_WEIGHTS = {Convention.B_FIRST, Convention.B_LAST}
_ABOUT_B = {Convention.MINUS_B, *_B_AMONG_WEIGHTS}


class Reader:
    def __init__(self, function: Theirs, conventions: Collection[Convention]) -> None:
        self._conventions = set(conventions)
        self._returned, self._readings = Returned(function, conventions), Readings()

    def read(self, returned: Theirs, model: Theirs, before: Message, inputs: Inputs) -> Message:
        """`before` holds the model's attributes as they were before it was fitted."""
        found = self._stored(returned, model, before, inputs)
        orientation = inputs.orientation(model) if found else 1.0
        if not found:
            _refuse_hidden_w(returned, _first(returned), model, before)
            found = self._returned.read(returned, inputs)
        if Quantity.W in found and not inputs.has_kernel:
            found = found | self._unpacked(found, inputs)
        if isinstance(inputs, RelativeInputs):
            if Quantity.W in found and not inputs.has_kernel:  # then α is not judged
                found = {key: found[key] for key in (Quantity.W, Quantity.B) if key in found}
            found = classes.in_our_order(found, model, inputs) if inputs.classes else found
        return self._reply(found, orientation, class_count(inputs))

    def _stored(self, returned: Theirs, model: Theirs, before: Message, inputs: Inputs) -> Found:
        first, orientation = _first(returned), inputs.orientation(model)
        held = [Attributes(o, before, inputs, orientation) for o in (model, first) if fields(o)]
        # A tuple of numbers is an answer. A lone array may be a history of the loss.
        returns_an_answer = first is not returned and numeric(first) is not None
        if isinstance(inputs, RelativeInputs) and inputs.classes:
            found = (self._of_several(attributes, inputs) for attributes in reversed(held))
            return {} if returns_an_answer else next(filter(None, found), {})
        named = list(filter(_holds_an_answer, held))
        owners = named[:1] or ([] if returns_an_answer else held)
        return next(filter(None, (self._of_one(attributes, inputs) for attributes in owners)), {})

    def _of_several(self, attributes: Attributes, inputs: RelativeInputs) -> Found:
        named = classes.stored(attributes, inputs)
        measured = Convention.FROM_SCORES in self._conventions or not named
        return (Scores(attributes.owner, inputs).line() if measured else {}) or named

    def _of_one(self, attributes: Attributes, inputs: Inputs) -> Found:
        scores, named = Scores(attributes.owner, inputs), attributes.by_name
        if scores.method and not inputs.has_kernel and not self._conventions & _ABOUT_B:
            if found := self._by_behaviour(attributes, scores, inputs):
                return found
            if Quantity.W not in named and scores.curved:
                raise _unreadable("has scores that are not linear in x, so it uses a kernel.")
        if not _holds_an_answer(attributes):
            return {}
        if Quantity.B not in named and not self._conventions & _B_AMONG_WEIGHTS:
            _refuse_hidden_b(attributes, inputs.rows.shape[1])
        return named

    def _by_behaviour(self, attributes: Attributes, scores: Scores, inputs: Inputs) -> Found:
        named = attributes.by_name
        if Convention.FROM_SCORES in self._conventions or not _holds_an_answer(attributes):
            return scores.line() or self._readings.best(attributes, scores, inputs)
        if Quantity.B not in named:
            return self._readings.best(attributes, scores, inputs) or scores.line()
        if named[Quantity.B].place == "intercept_":  # scikit-learn's names mean what it says
            return {}
        return self._readings.best(attributes, scores, inputs)

    def _reply(self, found: Found, orientation: float, several: int) -> Message:
        values = {quantity: at.value for quantity, at in found.items()}
        if Quantity.W in values:
            values[Quantity.W] = orientation * values[Quantity.W]
        if Quantity.B in values:
            values[Quantity.B] = orientation * under(
                self._conventions, Aspect.B, values[Quantity.B]
            )
        reply: Message = {quantity: value.tolist() for quantity, value in values.items()}
        guessed = []
        if Quantity.EXTRA in reply:
            reply[Quantity.ALPHA] = reply.pop(Quantity.EXTRA)
            guessed.append(Guessed.ALPHA)
        b = found.get(Quantity.B)
        if b and b.place != "intercept_" and not self._readings.are_confirmed:
            guessed.append(Guessed.SIGN)
        read = "; ".join(filter(None, [places(found), self._readings.remark]))
        return ({} if several else {Quantity.B: [0.0]}) | {"read": read, "guessed": guessed} | reply

    def _unpacked(self, found: Found, inputs: Inputs) -> Found:
        w, d = found[Quantity.W], inputs.rows.shape[1]
        width = w.value.shape[-1] if class_count(inputs) and w.value.ndim else w.value.size
        if width == d + 1 and self._conventions & _B_AMONG_WEIGHTS:
            return split(w, d, b_first=Convention.B_LAST not in self._conventions)
        if Convention.B_LAST in self._conventions:
            raise Unreadable(f"gave {width} weights for {d} columns, so none of them is b.")
        if width == d + 1 and Quantity.B not in found:
            raise _unreadable(f"gave {d + 1} weights for {d} columns, and no b.")
        if Quantity.B in found and w.value.size == 1 < d == found[Quantity.B].value.size:
            raise _unreadable(f"gave one number for w and {d} for b.")
        return {}


def _first(returned: Theirs) -> Theirs:
    return returned[0] if type(returned) is tuple and returned else returned


def _holds_an_answer(attributes: Attributes) -> bool:
    return bool(attributes.by_name.keys() & {Quantity.W, Quantity.ALPHA})


def _refuse_hidden_w(returned: Theirs, first: Theirs, model: Theirs, before: Message) -> None:
    if returned is None and model is None:
        raise Unreadable("returned None; it should return (w, b).")
    is_unchanged = all(key in before and before[key] is v for key, v in fields(model).items())
    if (returned is None or returned is model) and is_unchanged:
        raise Unreadable("stored nothing and returned no answer.")
    if returned is None:
        raise _not_found(Quantity.W, vocabulary.W, model)
    if isinstance(returned, Mapping) or (numeric(first) is None and fields(first)):
        raise _not_found(Quantity.W, vocabulary.W, first)


def _refuse_hidden_b(attributes: Attributes, d: int) -> None:
    """Having no b is a fault to report, unless b may be there under a name that we do not know."""
    if any(w.value.size == d + 1 for w in attributes.ws):
        return
    read = {at.place for at in attributes.by_name.values()}
    if any(value.size == 1 and name not in read for name, value in attributes.fitted):
        raise _not_found(Quantity.B, vocabulary.B, attributes.owner)
    if any(normal(key) in vocabulary.B and v is None for key, v in attributes.fields.items()):
        raise Unreadable("left b as None.")


def _not_found(missing: Quantity, names: tuple[str, ...], owner: Theirs) -> Unreadable:
    return _unreadable(
        f"has no {missing} that can be read after fitting. It has: {', '.join(fields(owner))}. "
        f"Names such as {', '.join(names[:3])} are understood, and so is a decision_function."
    )


def _unreadable(message: str) -> Unreadable:
    return Unreadable(message, Symptom.UNREADABLE)
