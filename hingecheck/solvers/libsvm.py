"""LIBSVM's `svm-train` behind the JSON-lines protocol.

    hingecheck check --command 'python -m hingecheck.solvers.libsvm [OPTIONS OF svm-train]'

The environment variable SVM_TRAIN names another build of the program.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import NotRequired, TypedDict

_KERNEL_TYPES = {"linear": 0, "poly": 1, "rbf": 2, "sigmoid": 3, "precomputed": 4}
_SVM_TYPES = {"c-svc": 0, "one-vs-one": 0, "nu-svc": 1, "one-class": 2, "svr": 3, "nu-svr": 4}
_FLAGS = {"C": "-c", "nu": "-n", "epsilon": "-p", "gamma": "-g", "degree": "-d", "coef0": "-r"}
# The options that choose another kind of problem, and how to declare each to the judge instead.
_DECLARED = {"-s": "model", "-t": "kernel", "-w": "class-weight", "-n": "nu", "-p": "epsilon"}


class Request(TypedDict):
    X: list[list[float]]
    y: list[float]
    C: float
    labels: NotRequired[list[float | str]]
    kernel: NotRequired[dict[str, float | str]]
    model: NotRequired[str]
    class_weight: NotRequired[list[float] | str]


class Refused(Exception):
    """Nothing can be judged with this program and these options."""


class Training:
    """A request in svm-train's terms."""

    def __init__(self, request: Request) -> None:
        self.request, self.model = request, request.get("model", "c-svc")
        self.kernel = request.get("kernel", {"name": "linear"})
        self.precomputed = self.kernel["name"] == "precomputed"
        several, self.classified = (
            self.model == "one-vs-one",
            self.model not in ("svr", "nu-svr", "one-class"),
        )
        self.classes = [int(y) if several else int(y > 0 and self.classified) for y in request["y"]]
        self.names = request.get("labels") or list(
            range(max(self.classes) + 1) if several else (-1, 1)
        )

    def flags(self) -> dict[str, object]:
        if self.model not in _SVM_TYPES:
            raise Refused(f"svm-train has no {self.model}. It has {', '.join(_SVM_TYPES)}.")
        given = {**self.request, **self.kernel}
        kind = _SVM_TYPES[self.model] or int("nu" in given)
        flags = {flag: given[name] for name, flag in _FLAGS.items() if name in given}
        return {
            "-s": kind,
            "-t": _KERNEL_TYPES[str(self.kernel["name"])],
            **flags,
            **self._weights(),
        }

    def _weights(self) -> dict[str, float]:
        weights, sizes = self.request.get("class_weight", []), Counter(self.classes)
        if isinstance(weights, str):
            weights = [len(self.classes) / len(sizes) / sizes[c] for c in range(len(sizes))]
        return {f"-w{self.names[c]}": weight for c, weight in enumerate(weights[: len(sizes)])}

    def lines(self) -> Iterator[str]:
        for row, x in enumerate(self.request["X"]):
            label = self.names[self.classes[row]] if self.classified else self.request["y"][row]
            serial = [f"0:{row + 1}"] if self.precomputed else []
            yield " ".join([str(label), *serial, *_cells(x, 17, zeros=self.precomputed)]) + "\n"

    def read(self, model: str) -> dict[str, object]:
        """Each score is Σ coefficient·K − rho, and the first class of a pair is positive."""
        head, _, vectors = model.partition("\nSV\n")
        header = {key: values for key, *values in map(str.split, head.splitlines())}
        bs = [-float(rho) for rho in header["rho"]]
        if not self.classified:
            found = self._coefficients(vectors, [0] * int(header["total_sv"][0]), 1)
            return {"alpha": [coefficients[0] for coefficients in found], "b": bs[0]}
        order = [self.names.index(int(label)) for label in header["label"]]
        owners = [
            c for c, size in zip(order, header["nr_sv"], strict=True) for _ in range(int(size))
        ]
        return self._by_pair(self._coefficients(vectors, owners, len(order) - 1), order, bs)

    def _by_pair(
        self, found: list[list[float]], order: list[int], bs: list[float]
    ) -> dict[str, object]:
        """A row has a coefficient against each of the other classes, in the model's order."""
        alphas, intercepts = {}, {}
        for ((i, first), (j, second)), b in zip(combinations(enumerate(order), 2), bs, strict=True):
            pair, place = (min(first, second), max(first, second)), {first: j - 1, second: i}
            rows = zip(self.classes, found, strict=True)
            alphas[pair] = [abs(own[place[c]]) if c in place else 0.0 for c, own in rows]
            intercepts[pair] = b if first < second else -b
        if self.model != "one-vs-one":  # of two classes, the second is +1
            return {"alpha": alphas[0, 1], "b": -intercepts[0, 1]}
        pairs = sorted(alphas)
        return {"alpha": [alphas[p] for p in pairs], "b": [intercepts[p] for p in pairs]}

    def _coefficients(self, vectors: str, owners: list[int], count: int) -> list[list[float]]:
        """The model holds no row numbers, only the vectors. Equal rows can stand for each other."""
        rows: dict[tuple[object, ...], deque[int]] = defaultdict(deque)
        for row, (own, x) in enumerate(zip(self.classes, self.request["X"], strict=True)):
            rows[(own, *([f"0:{row + 1}"] if self.precomputed else _cells(x, 8)))].append(row)
        found = [[0.0] * count for _ in self.classes]
        for own, words in zip(owners, map(str.split, vectors.splitlines()), strict=True):
            found[rows[(own, *words[count:])].popleft()] = list(map(float, words[:count]))
        return found


def answer(request: Request, program: str, options: Sequence[str]) -> dict[str, object]:
    if "weights" in request or any(isinstance(label, str) for label in request.get("labels", ())):
        return {"unsupported": "svm-train takes integer labels, and no weight for each row"}
    training = Training(request)
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data"), Path(folder, "model")
        data.write_text("".join(training.lines()))
        try:
            run = _run([program, *_arguments(training.flags(), options), str(data), str(model)])
        except Refused as error:
            return {"error": str(error), "symptom": "unloadable"}
        if run.returncode:
            said = (run.stderr or run.stdout).strip()[:500]
            return {"error": f"{program} ended with code {run.returncode}: {said}"}
        found = training.read(model.read_text())
    return found | {"warnings": list(filter(None, run.stderr.splitlines()))}


def _arguments(flags: dict[str, object], options: Sequence[str]) -> list[str]:
    for option, value in pairwise([*options, ""]):
        if option[:2] in _DECLARED and str(flags.get(option)) not in (value, f"{value}.0"):
            raise Refused(
                f"The option {option} {value} of svm-train changes the problem. Leave it out, and "
                f"declare it to hingecheck with --{_DECLARED[option[:2]]}."
            )
    return ["-q", *(str(word) for pair in flags.items() for word in pair), *options]


def _run(argv: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        cause = f"Cannot run {argv[0]}: {error.strerror}. Debian has it in libsvm-tools."
        raise Refused(cause) from None


def _cells(x: Sequence[float], digits: int, zeros: bool = False) -> Iterator[str]:
    # svm-train refuses a subnormal number, which a far pair's RBF value can be.
    normal = (value if abs(value) >= sys.float_info.min else 0 for value in x)
    return (f"{i}:{value:.{digits}g}" for i, value in enumerate(normal, 1) if value or zeros)


def main() -> None:
    program = os.environ.get("SVM_TRAIN", "svm-train")
    print(json.dumps({"protocol": 1, "features": ["labels", "class-weights"]}), flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line), program, sys.argv[1:])), flush=True)


if __name__ == "__main__":
    main()
