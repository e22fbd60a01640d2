"""LIBSVM's `svm-train` behind the JSON-lines protocol.

    hingecheck check --command 'python -m hingecheck.solvers.libsvm [OPTIONS OF svm-train]'

The environment variable SVM_TRAIN names another build of the program.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

_KERNEL_TYPES = {"linear": 0, "poly": 1, "rbf": 2, "precomputed": 4}
_KERNEL_FLAGS = {"gamma": "-g", "degree": "-d", "coef0": "-r"}


class Request(TypedDict):
    X: list[list[float]]
    y: list[float]
    C: float
    labels: NotRequired[Sequence[float | str]]
    kernel: NotRequired[dict[str, float | str]]


def answer(request: Request, program: str, options: Sequence[str]) -> dict[str, object]:
    negative, positive = request.get("labels", (-1, 1))
    if isinstance(negative, str) or "weights" in request:
        return {"unsupported": "svm-train takes integer labels, and no weight for each row"}
    kernel = request.get("kernel", {"name": "linear"})
    flags = ["-q", "-c", repr(request["C"]), "-t", str(_KERNEL_TYPES[str(kernel["name"])])]
    for setting in kernel.keys() & _KERNEL_FLAGS:
        flags += [_KERNEL_FLAGS[setting], repr(kernel[setting])]
    precomputed = kernel["name"] == "precomputed"

    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data"), Path(folder, "model")
        with data.open("w") as file:
            for row, (sign, x) in enumerate(zip(request["y"], request["X"], strict=True)):
                cells = [f"0:{row + 1}"] * precomputed + list(_cells(x, 17, zeros=precomputed))
                print(positive if sign > 0 else negative, *cells, file=file)
        try:
            argv = [program, *flags, *options, str(data), str(model)]
            run = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        except OSError as error:
            cause = f"Cannot run {program}: {error.strerror}. Debian has it in libsvm-tools."
            return {"error": cause, "symptom": "unloadable"}
        if run.returncode:
            said = (run.stderr or run.stdout).strip()[:500]
            return {"error": f"{program} ended with code {run.returncode}: {said}"}
        found = _read(model.read_text(), request, positive, precomputed)
    return found | {"warnings": list(filter(None, run.stderr.splitlines()))}


def _read(model: str, request: Request, positive: object, precomputed: bool) -> dict[str, object]:
    head, _, vectors = model.partition("\nSV\n")
    # The model's positive class is its first label, and its score is Σ coefficient·K − rho.
    header = {key: values for key, *values in map(str.split, head.splitlines())}
    orientation = 1 if int(header["label"][0]) == positive else -1
    # It holds no row numbers, only the vectors to 8 digits. Equal rows can stand for each other.
    rows: dict[tuple[object, ...], deque[int]] = defaultdict(deque)
    for row, (sign, x) in enumerate(zip(request["y"], request["X"], strict=True)):
        rows[(sign > 0, *([f"0:{row + 1}"] if precomputed else _cells(x, 8)))].append(row)
    alpha = [0.0] * len(request["y"])
    for coefficient, *cells in map(str.split, vectors.splitlines()):
        signed = orientation * float(coefficient)
        alpha[rows[(signed > 0, *cells)].popleft()] = abs(signed)
    return {"alpha": alpha, "b": -orientation * float(header["rho"][0])}


def _cells(x: Sequence[float], digits: int, zeros: bool = False) -> Iterator[str]:
    return (f"{index}:{value:.{digits}g}" for index, value in enumerate(x, 1) if value or zeros)


def main() -> None:
    program = os.environ.get("SVM_TRAIN", "svm-train")
    print(json.dumps({"protocol": 1, "features": ["labels"]}), flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line), program, sys.argv[1:])), flush=True)


if __name__ == "__main__":
    main()
