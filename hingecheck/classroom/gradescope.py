"""The Gradescope autograder: its zip and, run as a module, what it does with a submission."""

import base64
import hashlib
import json
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from importlib.metadata import requires, version
from pathlib import Path
from typing import NamedTuple, Self

from hingecheck import archives
from hingecheck.course import assignment, model_answer, starter
from hingecheck.course.assignment import Assignment
from hingecheck.course.materials import RECORDING_FILE
from hingecheck.course.presets import render_text
from hingecheck.course.sections import PRIVATE_FILE, PUBLIC_FILE
from hingecheck.errors import HingecheckError
from hingecheck.files import write_json
from hingecheck.marking.exam import Exam, unmarked
from hingecheck.marking.paper import Paper
from hingecheck.marking.score import Flag, Score
from hingecheck.reports.wording import harmless
from hingecheck.solvers import confinement
from hingecheck.solvers.confinement import Walls

_CONTAINER_MEGABYTES, _JUDGE_MEGABYTES = 768, 400  # Gradescope's default, and our share of it
_SPARE_SECONDS = 30
_TIMEOUTS = (10, 20, 30, 40)  # that Gradescope offers, in minutes
# Our word for when students see something, and Gradescope's.
_VISIBILITY = {
    "at-once": "visible",
    "after-due-date": "after_due_date",
    "after-published": "after_published",
    "never": "hidden",
}


class Showing(NamedTuple):
    """When students see each, in Gradescope's words."""

    score: str = "visible"
    report: str = "visible"

    @classmethod
    def of(cls, *whens: str) -> Self:
        words = [when.lower().replace("_", "-") for when in whens]
        if unknown := [word for word in words if word not in _VISIBILITY]:
            raise HingecheckError(f"WHEN is one of {', '.join(_VISIBILITY)}, not {unknown[0]!r}.")
        return cls(*(_VISIBILITY[word] for word in words))


_ALL = Showing()
_STARTER = "starter"


def autograder(file: Path, seed: int, minutes: int, showing: Showing) -> bytes:
    terms = assignment.read(file)
    wheel = f"hingecheck-{version('hingecheck')}-py3-none-any.whl"
    packages = "".join(f" {shlex.quote(package)}" for package in terms.packages)
    cause = "The autograder ran out of time or memory, or could not start."
    unfinished = json.dumps(results(Score(terms.max_score, flags={Flag.ERROR: cause})))
    run = {"unfinished": unfinished, "seconds": 60 * minutes - _SPARE_SECONDS, "showing": showing}
    texts = {
        "setup.sh": render_text("setup.sh.j2", wheel=wheel, packages=packages),
        "run_autograder": render_text("run_autograder.j2", **run),
        PRIVATE_FILE: render_text("private.toml.j2", seed=seed),
    }
    files = {name: text.encode() for name, text in texts.items()} | {
        PUBLIC_FILE: assignment.own_files(file)[0].read_bytes(),
        _STARTER: starter.beside(file, terms),
        wheel: _wheel(),
    }
    return archives.zipped((dict(_course_files(terms, seed)) | files).items())


def _course_files(terms: Assignment, seed: int) -> Iterator[tuple[str, bytes]]:
    if terms.course:
        yield from (*terms.materials.handed_out, terms.materials.exercises)
        yield terms.course.model, model_answer.required(terms)
        yield RECORDING_FILE, Exam(terms, seed).certified().recording


def settings(terms: Assignment, minutes: int) -> Iterator[str]:
    """What Gradescope must allow, for it to grade all that `grade` would."""
    limits, stop = terms.limits, 60 * minutes - _SPARE_SECONDS
    if (memory := limits.memory_mb + _JUDGE_MEGABYTES) > _CONTAINER_MEGABYTES:
        yield (
            f"The assignment allows {limits.memory_mb:,} MB, so give the container {memory:,} MB "
            f"or more. In Gradescope's default of {_CONTAINER_MEGABYTES} MB, a submission that "
            "needs more than it has shows NOT GRADED."
        )
    # Half a core, which is the default, takes twice as long on the clock.
    if (needed := 2 * limits.total_seconds) > stop:
        enough = [m for m in _TIMEOUTS if 60 * m - _SPARE_SECONDS >= needed]
        cure = f"pass --minutes {enough[0]} and set that timeout there, or " if enough else ""
        yield (
            f"The assignment allows {limits.total_seconds:g} s, or {needed:g} s on Gradescope's "
            f"half a core, but this autograder stops at {stop} s and shows NOT GRADED. "
            f"To make them agree, {cure}lower limits.total_seconds."
        )


def results(score: Score, paper: Paper | None = None, showing: Showing = _ALL) -> dict[str, object]:
    """The content of results.json."""
    tests: list[dict[str, object]] = [
        {"name": m.part, "score": m.score, "max_score": m.max_score, "output": harmless(m.reason)}
        for m in score.marks
    ]
    tests += [{"name": a.cause, "score": a.points, "output": a.reason} for a in score.adjustments]
    # A student must learn in time that the file did not load, whatever else is hidden.
    tests += [
        {"name": str(flag), "status": "failed", "output": harmless(text), "visibility": "visible"}
        for flag, text in score.flags.items()
        if flag is not Flag.CHOSEN_FILE
    ]
    if paper and paper.report:
        status = "passed" if paper.report["passed"] else "failed"
        shown = {"status": status, "output": paper.text, "visibility": showing.report}
        tests.append({"name": "report", **shown})
    return {
        "score": score.total or 0,
        "output": _headline(score, showing),
        "visibility": showing.score,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
        "extra_data": {"graded": score.total is not None, "flags": list(score.flags)},
    }


def _headline(score: Score, showing: Showing) -> str:
    if score.total is None:  # the format demands a number, even where `grade` would leave a blank
        return "NOT GRADED. The 0 is a placeholder and not your score: tell your instructor."
    return f"Score: {score.headline}" if showing.score == _ALL.score else "Your work was graded."


def run(root: Path, showing: Showing) -> None:
    source = root / "source"
    terms, seed = assignment.read(source), assignment.private_seed(source)
    assert seed is not None
    exam = _walled(Exam(terms, seed, starter=(source / _STARTER).read_bytes()))
    try:
        paper = exam.sit(archives.contents(list(archives.in_folder(root / "submission"))))
    except HingecheckError as error:
        paper = unmarked(Flag.REFUSED, error)
    score = paper.score(terms, is_late(root / "submission_metadata.json"))
    write_json(root / "results" / "results.json", results(score, paper, showing))


def is_late(metadata: Path) -> bool:
    """Against the latest due date of anyone in the group, since an extension is given to a user."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        sent = json.loads(metadata.read_bytes())
        own = [user.get("assignment") or sent["assignment"] for user in sent["users"]]
        due = max(datetime.fromisoformat(terms["due_date"]) for terms in own)
        return datetime.fromisoformat(sent["created_at"]) > due
    return False


def _walled(exam: Exam) -> Exam:
    """As another user, a submission can reach neither the seed nor the results."""
    walled = replace(exam, walls=Walls.NOBODY)
    try:
        walled.require_a_working_judge()
    except HingecheckError as error:
        print(f"The submission runs as user {os.getuid()}, like the judge. {error}")  # staff only
        return exam
    return walled


def _wheel() -> bytes:
    """This very hingecheck, so that Gradescope needs no other source for it."""
    files = {}
    for package in confinement.PACKAGES:
        folder = confinement.package_folder(package)
        for entry in archives.in_folder(folder):
            files[f"{package.replace('.', '/')}/{entry.path}"] = entry.read()
    release = version("hingecheck")
    needs = "".join(f"Requires-Dist: {r}\n" for r in requires("hingecheck") or () if ";" not in r)
    info = f"hingecheck-{release}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: hingecheck\nVersion: {release}\n{needs}"
    files[f"{info}/METADATA"] = metadata.encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return archives.zipped(files.items())


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


if __name__ == "__main__":
    run(Path(sys.argv[1]), Showing(*sys.argv[2:]))
