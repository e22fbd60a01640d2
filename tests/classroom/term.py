"""An instructor's term, in this process. Its one exercise is far cheaper to check than a solver."""

import contextlib
import csv
import io
import zipfile
from concurrent.futures import Future

import pytest

from hingecheck.classroom import executors, jobs
from hingecheck.cli import grading
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam

ASSIGNMENT = """
schema = 2
title = "Hinge"
[solver]
points = 0
forbidden = ["colorsys"]
[exercises]
hinge = { points = 10 }
[limits]
disk_mb = 1
[rubric]
late_penalty = 0.2
forbidden_penalty = 0.5
"""


def hinge(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import colorsys, getpass, os\ndef hinge(t):\n{body}    return max(0, 1 - t)\n"


RIGHT, WRONG = hinge(), hinge("return 7")


class Inline:
    """In place of a pool of processes."""

    def room(self):
        return 1

    def submit(self, job):
        future = Future()
        future.set_result(job())
        return future

    def close(self):
        pass


_mark, _marked = jobs.mark, {}


def remembered(exam, files):
    """Each piece of code is run once. What follows a # tells attempts apart, and is the report."""
    name = min((name for name in files if name.endswith(".py")), default="")
    code, _, label = files.get(name, b"").partition(b"#")
    key = exam.terms, code
    if key not in _marked:
        _marked[key] = _mark(exam, {"svm.py": code} if name else {})
    return _marked[key].but(text=label.decode())


def lay_out(place, files):
    """A zip or a folder, by the name."""
    if place.suffix == ".zip":
        with zipfile.ZipFile(place, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return place
    for name, text in files.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return place


def grade(root, files=None, export=None, to="download.zip", really=False, **flags):
    """What the command says, its error included. Unless `really`, code is `remembered`."""
    if not (root / "assignment.toml").exists():
        (root / "assignment.toml").write_text(ASSIGNMENT)
    if files:
        flags["submissions"] = lay_out(root / to, files)
    if export:
        flags["gradebook"] = root / "export.csv"
        flags["gradebook"].write_text(export, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as said:
        patch.setattr(executors, "chosen", lambda *_: Inline)
        if not really:
            patch.setattr(jobs, "mark", remembered)
            patch.setattr(Exam, "certified", lambda exam: exam)
        try:
            usual = {"assignment": root / "assignment.toml", "sandbox": False}
            grading.grade(root / "out", **usual | flags)
        except HingecheckError as error:
            print(f"REFUSED: {error}")
    return said.getvalue()


def table(root, name, key, *columns):
    csv.field_size_limit(1 << 20)
    with (root / "out" / name).open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: tuple(row[c] for c in columns) for row in csv.DictReader(file)}


def add_rows(root, text, name="overrides.csv"):
    with (root / "out" / name).open("a", encoding="utf-8") as file:
        file.write(f"{text}\n")


def scores(root, by="student"):
    return table(root, "grades.csv", by, "score", "flags")
