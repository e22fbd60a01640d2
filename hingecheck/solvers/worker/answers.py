"""Turn what a solver returned or stored into a reply, under the declared conventions."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from hingecheck.solvers.setup import Convention
from hingecheck.solvers.worker import attributes, vocabulary
from hingecheck.solvers.worker.inputs import Inputs
from hingecheck.solvers.worker.returned import Returned
from hingecheck.solvers.worker.values import ADAPTER, Found, Unreadable, numeric
from hingecheck.solvers.worker.vocabulary import normal


class Reader:
    def __init__(self, function: Any, conventions: Collection[Convention]) -> None:
        self._conventions, self._returned = conventions, Returned(function, conventions)

    def read(
        self, returned: Any, model: Any, before: Mapping[str, Any], inputs: Inputs
    ) -> dict[str, Any]:
        """`before` holds the model's attributes as they were before it was fitted."""
        first = returned[0] if type(returned) is tuple and returned else returned
        for owner in (model, first):
            found = attributes.read(attributes.known(owner), inputs, model)
            if found.keys() & {"w", "alpha"}:
                if "b" not in found and Convention.B_LAST not in self._conventions:
                    _refuse_hidden_b(owner, before)
                return self._reply(found, inputs, inputs.orientation(model))
        if returned is None and model is None:
            raise Unreadable("returned None; it should return (w, b).")
        if (
            returned is None
            or isinstance(returned, Mapping)
            or (numeric(first) is None and _fields(first))
        ):
            raise _not_found("w", vocabulary.W, model if returned is None else first)
        return self._reply(self._returned.read(returned, *inputs.rows.shape), inputs, 1.0)

    def _reply(self, found: Found, inputs: Inputs, orientation: float) -> dict[str, Any]:
        values = {key: value for key, (_, value) in found.items()}
        d = inputs.rows.shape[1]
        if "w" in values and not inputs.has_kernel:
            if Convention.B_LAST in self._conventions and values["w"].size == d + 1:
                values |= {"w": values["w"].ravel()[:-1], "b": values["w"].ravel()[-1]}
            elif values["w"].size == d + 1 and "b" not in values:
                raise Unreadable(
                    f"gave {d + 1} weights for {d} columns, and no b. "
                    "If b is the last weight, say --convention b-last."
                )
            elif values["w"].size == 1 < d == np.size(values.get("b", 0)):
                raise Unreadable(
                    f"gave one number for w and {d} for b. "
                    "If it returns b first, say --convention b-first."
                )
        places = [f"{key} from {place}" for key, (place, _) in found.items()]
        if "b" not in values:
            values["b"] = np.zeros(1)
            places.append("no b, so b = 0")
        if Convention.MINUS_B in self._conventions:
            values["b"] = -values["b"]
        reply = {k: (v if k == "alpha" else orientation * v).tolist() for k, v in values.items()}
        return reply | {"read": ", ".join(places).replace("alpha from", "α from")}


def _fields(owner: Any) -> Mapping[str, Any]:
    return owner if isinstance(owner, Mapping) else getattr(owner, "__dict__", {})


def _refuse_hidden_b(owner: Any, before: Mapping[str, Any]) -> None:
    """Having no b is a fault to report, unless b may be there under a name that we do not know."""
    fitted = {key: value for key, value in _fields(owner).items() if value is not before.get(key)}
    for key, value in fitted.items():
        number = None if isinstance(value, int) or normal(key) in vocabulary.W else numeric(value)
        if number is not None and number.size == 1:
            raise _not_found("b", vocabulary.B, owner)
    if any(normal(key) in vocabulary.B and value is None for key, value in _fields(owner).items()):
        raise Unreadable("left b as None.")


def _not_found(missing: str, names: tuple[str, ...], owner: Any) -> Unreadable:
    return Unreadable(
        f"has no {missing} that can be read after fitting. "
        f"It has: {', '.join(map(str, _fields(owner)))}. "
        f"Names such as {', '.join(names[:3])} are understood.\n{ADAPTER}",
        "unreadable",
    )
