"""A few lines that make a call again with the library alone, and what they print."""

import inspect
import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout

import numpy as np

from hingecheck.kinds import Layout, Question
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.inputs import Inputs
from hingecheck.worker.values import Message, Theirs
from hingecheck.worker.wrappers import Wrapped, is_estimator

_ATTRIBUTES = ("classes_", "coef_", "intercept_", "offset_", "support_", "n_support_", "dual_coef_")
_MISUSE = {
    Question.ONE_CLASS: "model.fit(X, y[[0] * len(y)])",
    Question.NAN: "X[-1, 0] = np.nan\nmodel.fit(X, y)",
    Question.WRONG_WIDTH: "model.predict(np.tile(X, 3))",
}


def script(adapter: Adapter, request: Message) -> Message:
    """The last of the `requests` is the call that failed. It is not `run` if it kills or hangs."""
    writer = _Writer(adapter)
    for each in request["requests"]:
        writer.fit(each)
    writer.show(request["requests"][-1])
    body = "\n".join(writer.lines)
    names = {name: value for (_, name), value in writer.imports.items()}
    imports = [f"from {module} import {name}" for module, name in sorted(writer.imports)]
    kinds = [base for value in names.values() for base in getattr(value, "__mro__", [value])]
    packages = sorted({"numpy", *(kind.__module__.partition(".")[0] for kind in kinds)})
    versions = {name: getattr(sys.modules.get(name), "__version__", "") for name in packages}
    return {
        "source": "\n".join(["import numpy as np", *imports, "", body]),
        "output": _printed(body, {"np": np, **names}) if request["run"] else "",
        "versions": ", ".join(f"{name} {number}" for name, number in versions.items() if number),
    }


def _printed(body: str, names: Message) -> str:
    with redirect_stdout(io.StringIO()) as output, warnings.catch_warnings(record=True) as caught:
        try:
            exec(body, names)
        except Exception as error:
            print(f"{type(error).__name__}: {error}")
    return output.getvalue() + "".join(f"{w.category.__name__}: {w.message}\n" for w in caught)


class _Writer:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter, self._model = adapter, None
        self.lines: list[str] = []
        self.imports: dict[tuple[str, str], Theirs] = {}

    def fit(self, request: Message) -> None:
        adapter = self._adapter
        inputs, arguments = adapter.arguments(request)
        self.lines += self._data(inputs, Layout(request.get("layout", Layout.PLAIN)))
        named = {id(inputs.X): "X", id(inputs.y): "y"}
        words = {k: named.get(id(value)) or self._source(value) for k, value in arguments.items()}
        settings = ", ".join(f"{key}={words.pop(key)}" for key in [*words] if key in adapter.built)
        self.lines.append(f"np.random.seed({request['seed']})")
        if not adapter.method:
            self.lines.append(f"print({self._source(adapter.solver)}({self._call(words)}))")
            return
        self._model = model = adapter.prepare(arguments, refit=False)
        prefix = model.prefix if isinstance(model, Wrapped) else ""
        if request.get("refit") and adapter.is_estimator:
            prefixed = ", ".join(prefix + each for each in settings.split(", "))
            self.lines.append(f"model.set_params({prefixed if prefix else settings})")
        elif adapter.is_estimator:
            self.lines.append(f"model = {self._source(model.whole if prefix else model)}")
        elif not request.get("refit"):
            self.lines.append(f"model = {self._source(type(model))}({settings})")
        if request.get("question") == Question.CLONED:
            self.lines.append("model = model.__sklearn_clone__()")
        words = {prefix + k if k == "sample_weight" else k: word for k, word in words.items()}
        self.lines.append(f"model.{adapter.method}({self._call(words)})")

    def show(self, request: Message) -> None:
        if (model := self._model) is None:
            return
        if (question := request.get("question")) in _MISUSE:
            self.lines.append(_MISUSE[question])
        if question == Question.SAVED:
            self.lines += ["import pickle", "model = pickle.loads(pickle.dumps(model))"]
        if isinstance(model, Wrapped) or not self._adapter.is_estimator:
            self.lines.append("print(vars(model))")
        else:
            self.lines.append(f"for name in {_ATTRIBUTES}:")
            self.lines.append("    if hasattr(model, name):")
            self.lines.append("        value = getattr(model, name)")
            dense = 'value.toarray() if hasattr(value, "toarray") else value'
            is_sparse = Layout(request.get("layout", Layout.PLAIN)).is_sparse
            self.lines.append(f"        print(name, {dense if is_sparse else 'value'})")
        rows = ["X"]
        if request.get("scores") and len(request["unseen"]) < 20:
            self.lines.append(f"new = {self._source(np.array(request['unseen']))}")
            rows.append("new")
        methods = ["decision_function", "predict"]
        methods += ["predict_proba"] if question == Question.PROBABILITIES else []
        calls = [f"{name}({each})" for each in rows for name in methods if hasattr(model, name)]
        calls += ["score(X, y)"] if question == Question.FIGURES and hasattr(model, "score") else []
        self.lines += [f"print({call!r}, model.{call})" for call in calls]

    def _data(self, inputs: Inputs, layout: Layout) -> Iterator[str]:
        X = self._source(inputs.X)
        laid_out = {
            Layout.FORTRAN: f"np.asfortranarray({X})",
            Layout.STRIDED: f"np.repeat({X}, 3, axis=1)[:, ::3]",
            Layout.FLOAT32: f"np.float32({X})",
        }
        yield f"X = {laid_out.get(layout, X)}"
        yield f"y = {self._source(inputs.y)}"
        if layout is Layout.READ_ONLY:
            yield "X.flags.writeable = y.flags.writeable = False"

    def _call(self, words: dict[str, str]) -> str:
        """X and y go by position where they come first."""
        leading = [key for key in list(self._adapter.called)[:2] if words.get(key) in ("X", "y")]
        rest = [f"{key}={word}" for key, word in words.items() if key not in leading]
        return ", ".join([*(words[key] for key in leading), *rest])

    def _source(self, value: Theirs) -> str:
        if inspect.isclass(value) or inspect.isroutine(value):
            public = [part for part in value.__module__.split(".") if not part.startswith("_")]
            name = value.__name__ if value.__name__.isidentifier() else "your_function"
            self.imports[".".join(public) or "your_module", name] = value
            return str(name)
        if is_estimator(value):
            usual = inspect.signature(type(value)).parameters
            given = value.get_params(deep=False).items()
            own = [(k, v) for k, v in given if k not in usual or repr(v) != repr(usual[k].default)]
            listed = ", ".join(f"{key}={self._source(each)}" for key, each in own)
            return f"{self._source(type(value))}({listed})"
        if hasattr(value, "indptr"):
            parts = tuple(each.tolist() for each in (value.data, value.indices, value.indptr))
            return f"{self._source(type(value))}({parts}, shape={value.shape})"
        if isinstance(value, list | tuple):
            listed = ", ".join(map(self._source, value))
            return f"[{listed}]" if isinstance(value, list) else f"({listed},)"
        return f"np.array({np.asarray(value).tolist()})" if np.ndim(value) else repr(value)
