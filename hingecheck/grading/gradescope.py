"""The Gradescope autograder: its zip and, run as a module, what it does with a submission."""

import base64
import hashlib
import io
import json
import os
import shlex
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import requires, version
from pathlib import Path

from hingecheck.errors import HingecheckError
from hingecheck.files import write_json
from hingecheck.grading import archives, assignment, confinement
from hingecheck.grading.assignment import PRIVATE_FILE, PUBLIC_FILE
from hingecheck.grading.confinement import Walls
from hingecheck.grading.exam import Exam
from hingecheck.grading.marking import Flag, Marked
from hingecheck.grading.presets import render_text
from hingecheck.reports import terminal
from hingecheck.reports.wording import harmless

SOLVER_MEGABYTES = 400  # of the container's 768; the judge needs the rest
_SPARE_SECONDS = 30


def autograder(file: Path, seed: int, minutes: int) -> bytes:
    terms = assignment.read(file)
    wheel = f"hingecheck-{version('hingecheck')}-py3-none-any.whl"
    packages = "".join(f" {shlex.quote(package)}" for package in terms.packages)
    cause = "The autograder ran out of time or memory, or could not start."
    unfinished = json.dumps(results(Marked(terms, flags={Flag.ERROR: cause})))
    seconds = 60 * minutes - _SPARE_SECONDS
    texts = {
        "setup.sh": render_text("setup.sh.j2", wheel=wheel, packages=packages),
        "run_autograder": render_text("run_autograder.j2", unfinished=unfinished, seconds=seconds),
        PRIVATE_FILE: render_text("private.toml.j2", seed=seed),
    }
    public = (file / PUBLIC_FILE if file.is_dir() else file).read_bytes()
    files = {name: text.encode() for name, text in texts.items()}
    return _zipped(files | {PUBLIC_FILE: public, wheel: _wheel()})


def results(marked: Marked) -> dict[str, object]:
    """The content of results.json."""
    tests: list[dict[str, object]] = [
        {"name": m.part, "score": m.score, "max_score": m.max_score, "output": harmless(m.reason)}
        for m in marked.marks
    ]
    tests += [
        {"name": str(flag), "status": "failed", "output": harmless(text)}
        for flag, text in marked.flags.items()
        if flag is not Flag.CHOSEN_FILE
    ]
    if marked.report is not None:
        status = "passed" if marked.report.passed else "failed"
        report = terminal.whole(marked.report).plain
        tests.append({"name": "report", "status": status, "output": report})
    # The format demands a number, even where `grade` would leave a blank.
    blank = "NOT GRADED. The 0 is a placeholder and not your score: tell your instructor."
    return {
        "score": marked.score or 0,
        "output": blank if marked.score is None else f"Score: {marked.headline}",
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tests,
        "extra_data": {"graded": marked.score is not None, "flags": list(marked.flags)},
    }


def run(root: Path) -> None:
    terms = assignment.read(root / "source")
    memory = min(terms.limits.memory_mb, SOLVER_MEGABYTES)
    limits = terms.limits.model_copy(update={"memory_mb": memory})
    seed = assignment.private_seed(root / "source")
    assert seed is not None
    exam = _walled(Exam(terms.model_copy(update={"limits": limits}), seed))
    try:
        marked = exam.mark(archives.contents(list(archives.in_folder(root / "submission"))))
    except HingecheckError as error:
        marked = exam.unmarked(Flag.REFUSED, error)
    write_json(root / "results" / "results.json", results(marked))


def _walled(exam: Exam) -> Exam:
    """As another user, a submission can reach neither the seed nor the results."""
    walled = replace(exam, walls=Walls.NOBODY)
    try:
        walled.require_a_working_judge()
    except (HingecheckError, OSError) as error:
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
    return _zipped(files)


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


if __name__ == "__main__":
    run(Path(sys.argv[1]))
