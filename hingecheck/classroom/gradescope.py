"""The Gradescope autograder: its zip and, run as a module, what it does with a submission."""

import base64
import hashlib
import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any, NamedTuple, Self

from hingecheck import archives
from hingecheck.classroom import jobs
from hingecheck.course import assignment, model_answer, starter
from hingecheck.course.assignment import Assignment
from hingecheck.course.materials import RECORDING_FILE
from hingecheck.course.sections import PRIVATE_FILE, PUBLIC_FILE
from hingecheck.course.texts import render_text
from hingecheck.errors import HingecheckError
from hingecheck.files import write_json
from hingecheck.marking.exam import Exam
from hingecheck.marking.graded import Graded, Sender
from hingecheck.marking.score import Flag
from hingecheck.reports.wording import harmless
from hingecheck.solvers import confinement
from hingecheck.solvers.confinement import Sandbox, Unconfined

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
    unfinished = json.dumps(results(Graded.of(terms, flags={Flag.ERROR: cause})))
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
    yield (
        f"The assignment is out of {terms.max_score:g}, and scores are scaled to the total points "
        "that it has on Gradescope, manually graded questions included."
    )
    if terms.written:
        yield f"Add a manual question there for each written part: {', '.join(terms.written)}."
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


def results(graded: Graded, showing: Showing = _ALL, scale: float = 1) -> dict[str, object]:
    """The content of results.json. `scale` turns our points into Gradescope's."""

    def scaled(points: float) -> float:
        return round(scale * points, 4)

    score = graded.score.for_student
    tests: list[dict[str, object]] = [
        {"name": m.part, "score": scaled(m.score), "max_score": scaled(m.max_score)}
        | {"output": harmless(m.reason)}
        for m in score.marks
    ]
    tests += [
        {"name": a.cause, "score": scaled(a.points), "output": a.reason} for a in score.adjustments
    ]
    # A student must learn in time that the file did not load, whatever else is hidden.
    tests += [
        {"name": str(flag), "status": "failed", "output": harmless(text), "visibility": "visible"}
        for flag, text in score.flags.items()
        if flag not in (Flag.CHOSEN_FILE, Flag.UNMARKED)
    ]
    if graded.findings:
        status = "passed" if graded.findings["passed"] else "failed"
        shown = {"status": status, "output": graded.text, "visibility": showing.report}
        tests.append({"name": "report", **shown})
    if score.so_far is None:  # the format demands a number, even where `grade` would leave a blank
        headline = "NOT GRADED. The 0 is a placeholder and not your score: tell your instructor."
    elif showing.score != _ALL.score:
        headline = "Your work was graded."
    else:
        there = f", which is {scaled(score.so_far):g} of {scaled(score.out_of):g} points here"
        headline = f"Score: {score.headline}{'' if scale == 1 else there}"
    return {
        "score": scaled(score.so_far or 0),
        "output": headline,
        "visibility": showing.score,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
        "extra_data": {"graded": score.so_far is not None, "flags": list(score.flags)},
    }


def run(root: Path, showing: Showing) -> None:
    """What is printed goes to the staff alone."""
    source, outcome, file = root / "source", root / "results", root / "submission_metadata.json"
    terms, seed = assignment.read(source), assignment.private_seed(source)
    assert seed is not None
    sandbox = Sandbox(private=(source, outcome, file), own_machine=True)
    exam = Exam(terms, seed, sandbox, starter=(source / _STARTER).read_bytes())
    try:
        graded = jobs.mark(exam, archives.contents(list(archives.in_folder(root / "submission"))))
    except HingecheckError as error:
        flag = Flag.ERROR if isinstance(error, Unconfined) else Flag.REFUSED
        graded = Graded.of(terms, flags={flag: str(error)})
    metadata = _metadata(file)
    graded = graded.but(sender=Sender("", "", late=_is_late(metadata))).scored(terms)
    print(harmless(graded.score))
    for claim in graded.findings["claims"] if graded.findings else ():
        if repair := claim.get("repair"):
            print(harmless(f"This edit mends {claim['id']}:\n{repair}"))
    write_json(outcome / "results.json", results(graded, showing, _scale(metadata, graded)))


def _metadata(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        print(f"{file.name} cannot be read, so the work counts as on time and is not scaled.")
        return {}


def _is_late(metadata: Any) -> bool:
    """Against the latest due date of anyone in the group, since an extension is given to a user."""
    with suppress(ValueError, LookupError, TypeError):
        own = [user.get("assignment") or metadata["assignment"] for user in metadata["users"]]
        due = max(datetime.fromisoformat(terms["due_date"]) for terms in own)
        return datetime.fromisoformat(metadata["created_at"]) > due
    return False


def _scale(metadata: Any, graded: Graded) -> float:
    """Gradescope's total includes what is graded by hand, as ours does."""
    with suppress(ValueError, LookupError, TypeError):
        return float(metadata["assignment"]["total_points"]) / graded.max_score or 1
    return 1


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
