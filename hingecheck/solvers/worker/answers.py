"""Turn what a solver returned or stored into a reply, under the declared conventions."""

from collections.abc import Collection, Mapping

import numpy as np

from hingecheck.reference import Array
from hingecheck.solvers.setup import Convention
from hingecheck.solvers.symptom import Symptom
from hingecheck.solvers.worker import vocabulary
from hingecheck.solvers.worker.attributes import Attributes
from hingecheck.solvers.worker.inputs import Inputs
from hingecheck.solvers.worker.returned import Returned
from hingecheck.solvers.worker.values import Found, Message, Part, Theirs, Unreadable, numeric
from hingecheck.solvers.worker.vocabulary import ADAPTER, normal


class Reader:
    def __init__(self, function: Theirs, conventions: Collection[Convention]) -> None:
        self._conventions, self._returned = conventions, Returned(function, conventions)

    def read(self, returned: Theirs, model: Theirs, before: Message, inputs: Inputs) -> Message:
        """`before` holds the model's attributes as they were before it was fitted."""
        first = returned[0] if type(returned) is tuple and returned else returned
        for owner in (model, first):
            found = Attributes(owner, inputs, model).read()
            if found.keys() & {Part.W, Part.ALPHA}:
                if Part.B not in found and Convention.B_LAST not in self._conventions:
                    _refuse_hidden_b(owner, before)
                return self._reply(found, inputs, inputs.orientation(model))
        _refuse_hidden_w(returned, first, model)
        return self._reply(self._returned.read(returned, *inputs.rows.shape), inputs, 1.0)

    def _reply(self, found: Found, inputs: Inputs, orientation: float) -> Message:
        values = {part: located.value for part, located in found.items()}
        if Part.W in values and not inputs.has_kernel:
            values |= self._unpacked(values, inputs.rows.shape[1])
        places = [f"{part} from {located.place}" for part, located in found.items()]
        if Part.B not in values:
            values[Part.B] = np.zeros(1)
            places.append("no b, so b = 0")
        b_sign = -1 if Convention.MINUS_B in self._conventions else 1
        signs = {Part.W: orientation, Part.B: orientation * b_sign, Part.ALPHA: 1}
        reply: Message = {part: (signs[part] * value).tolist() for part, value in values.items()}
        return reply | {"read": ", ".join(places).replace("alpha from", "α from")}

    def _unpacked(self, values: dict[Part, Array], d: int) -> dict[Part, Array]:
        w = values[Part.W].ravel()
        if w.size == d + 1 and Convention.B_LAST in self._conventions:
            return {Part.W: w[:-1], Part.B: w[-1]}
        if w.size == d + 1 and Part.B not in values:
            raise Unreadable(
                f"gave {d + 1} weights for {d} columns, and no b. "
                "If b is the last weight, say --convention b-last."
            )
        if w.size == 1 < d == np.size(values.get(Part.B, 0)):
            raise Unreadable(
                f"gave one number for w and {d} for b. "
                "If it returns b first, say --convention b-first."
            )
        return {}


def _fields(owner: Theirs) -> Mapping[str, Theirs]:
    return owner if isinstance(owner, Mapping) else getattr(owner, "__dict__", {})


def _refuse_hidden_w(returned: Theirs, first: Theirs, model: Theirs) -> None:
    if returned is None and model is None:
        raise Unreadable("returned None; it should return (w, b).")
    if returned is None:
        raise _not_found(Part.W, vocabulary.W, model)
    if isinstance(returned, Mapping) or (numeric(first) is None and _fields(first)):
        raise _not_found(Part.W, vocabulary.W, first)


def _refuse_hidden_b(owner: Theirs, before: Message) -> None:
    """Having no b is a fault to report, unless b may be there under a name that we do not know."""
    for key, value in _fields(owner).items():
        other = isinstance(value, int) or normal(key) in vocabulary.W or value is before.get(key)
        if not other and (number := numeric(value)) is not None and number.size == 1:
            raise _not_found(Part.B, vocabulary.B, owner)
    if any(normal(key) in vocabulary.B and value is None for key, value in _fields(owner).items()):
        raise Unreadable("left b as None.")


def _not_found(missing: Part, names: tuple[str, ...], owner: Theirs) -> Unreadable:
    return Unreadable(
        f"has no {missing} that can be read after fitting. "
        f"It has: {', '.join(map(str, _fields(owner)))}. "
        f"Names such as {', '.join(names[:3])} are understood.\n{ADAPTER}",
        Symptom.UNREADABLE,
    )
