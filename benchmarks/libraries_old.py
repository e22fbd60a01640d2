"""An estimator of an old release, run by its own Python behind today's class of the same name.

Run as a program by that Python, this file answers one call a line. So it keeps to Python 3.7.
"""

import base64
import importlib
import json
import os
import pickle
import subprocess
import sys
from functools import lru_cache

import numpy as np
from scipy import sparse

METHODS = ("predict", "decision_function", "predict_proba", "score_samples")
FITTED = (
    *("classes_", "coef_", "intercept_", "offset_", "n_iter_"),
    *("dual_coef_", "support_", "support_vectors_", "n_support_"),
)


def as_in(python, module, kind):
    """A subclass of `kind` whose work is all done by the `module` that `python` has."""

    def call(self, method, *arguments):
        own, usual = self.get_params(), kind().get_params()
        params = {key: value for key, value in own.items() if value != usual[key]}
        pairs = {k: list(v.items()) if isinstance(v, dict) else v for k, v in params.items()}
        stored = vars(self).get("_stored") if method != "fit" else None
        request = [module, kind.__name__, pairs, stored, method, arguments]
        server = _server(python, os.getpid())
        print(json.dumps(request, default=_encoded), file=server.stdin, flush=True)
        reply = json.loads(server.stdout.readline(), object_hook=_decoded)
        if "error" in reply:
            raise type(reply["kind"], (ValueError,), {})(reply["error"])
        return reply["value"]

    class Old(kind):
        def fit(self, X, y=None, sample_weight=None):
            self._stored, fitted = call(
                self, "fit", X, y, sample_weight, np.random.get_state()[1][0]
            )
            vars(self).update(fitted)
            return self

        def __getattribute__(self, name):
            if name in METHODS and hasattr(super(), name):
                return lambda X: call(self, name, X)
            if name not in FITTED:
                return super().__getattribute__(name)
            if name not in vars(self):
                raise AttributeError(name)
            return vars(self)[name]

    Old.__name__ = kind.__name__
    return Old


@lru_cache(maxsize=None)  # noqa: UP033
def _server(python, _):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([python, "-I", "-W", "ignore", __file__], text=True, **pipes)


def _encoded(value):
    if sparse.issparse(value):
        value = value.tocsr()
        return {"csr": [value.data, value.indices, value.indptr], "shape": value.shape}
    array = np.asarray(value)
    return {"array": array.tolist(), "dtype": array.dtype.str, "shape": array.shape}


def _decoded(record):
    if "csr" in record:
        return sparse.csr_matrix(tuple(record["csr"]), shape=record["shape"])
    if "array" in record:
        return np.array(record["array"], record["dtype"]).reshape(record["shape"])[()]
    return record


def _answer(module, name, params, stored, method, arguments):
    if stored:
        return getattr(pickle.loads(base64.b64decode(stored)), method)(*arguments)
    params = {k: dict(v) if isinstance(v, list) else v for k, v in params.items()}
    X, y, weights, seed = arguments
    np.random.seed(seed)
    model = getattr(importlib.import_module(module), name)(**params)
    model.fit(X, y, sample_weight=weights)
    fitted = {name: getattr(model, name) for name in FITTED if hasattr(model, name)}
    return base64.b64encode(pickle.dumps(model)).decode(), fitted


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            reply = {"value": _answer(*json.loads(line, object_hook=_decoded))}
        except Exception as error:
            reply = {"kind": type(error).__name__, "error": str(error)}
        print(json.dumps(reply, default=_encoded), flush=True)
