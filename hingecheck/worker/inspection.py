"""What the judge asks about an estimator without having it fitted."""

import copy

import numpy as np

from hingecheck.worker.adapter import Adapter
from hingecheck.worker.script_for import script
from hingecheck.worker.values import Array, Message, Theirs


def inspected(adapter: Adapter, request: Message) -> Message:
    answer = {"gram": _gram, "received": _received, "script": script}[request["inspect"]]
    return {"value": answer(adapter, request)}


def _gram(adapter: Adapter, request: Message) -> object:
    """The values of its kernel, which is a function of two batches of rows or else of two rows."""
    function: Theirs = adapter.description.function
    U, V = (np.array(request[key], float) for key in "UV")
    try:
        return _dense(function(U, V)).reshape(len(U), len(V)).tolist()
    except (ValueError, TypeError, IndexError):
        return [[float(function(u, v)) for v in V] for u in U]


def _received(adapter: Adapter, request: Message) -> object:
    """The rows as they leave the steps that come before the SVM."""
    X, y = np.array(request["X"], float), np.array(request["y"])
    for step in adapter.description.built.front.values():
        X = copy.deepcopy(step).fit(X, y).transform(X)
    return _dense(X).tolist()


def _dense(values: Theirs) -> Array:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, float)
