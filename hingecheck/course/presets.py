"""Write a working assignment: one that sets a solver, or one that follows a public course."""

import secrets
from collections.abc import Iterator
from pathlib import Path

from hingecheck.claims import catalogue
from hingecheck.course import assignment, handout, model_answer
from hingecheck.course.materials import RECORDING_FILE
from hingecheck.course.sections import PRIVATE_FILE, PUBLIC_FILE, Rubric
from hingecheck.course.texts import COURSES, PRESETS, TASK, render_text
from hingecheck.errors import HingecheckError
from hingecheck.files import write

_PUBLIC, _PRIVATE = "hand it out", "keep it to yourself"


def write_assignment(folder: Path, preset: str | None) -> Iterator[tuple[Path, str]]:
    """Write the files that are missing, to match the assignment file, and say what each is."""
    name = (preset or "qp").lower()
    if name not in (names := [*PRESETS, *COURSES]):
        raise HingecheckError(f"--preset is one of {', '.join(names)}, not {preset!r}.")
    if preset and (folder / PUBLIC_FILE).exists() and assignment.read(folder).preset != name:
        raise HingecheckError(f"{folder} already holds an assignment with another preset.")

    def written(file: str, text: str, remark: str = _PUBLIC) -> tuple[Path, str]:
        if (folder / file).exists():
            return folder / file, "was there already, and is unchanged"
        write(folder / file, text)
        return folder / file, remark

    usual = {"preset": name, "rubric": Rubric(), "ours": catalogue.claims().exercises}
    for file, template in _templates(name).items():
        remark = f"the model answer; {_PRIVATE}" if file.startswith("private") else _PUBLIC
        yield written(file, render_text(template, **usual, **PRESETS.get(name, {})), remark)
    terms = assignment.read(folder)
    if not terms.course:
        yield written(Path(terms.solver.file).with_suffix(".py").name, handout.starter(terms))
    yield written(handout.FILE, handout.drafted(terms))
    private = render_text("private.toml.j2", seed=secrets.randbits(52))
    yield written(PRIVATE_FILE, private, f"the grading seed; {_PRIVATE}")
    if terms.course and not model_answer.kept(terms, terms.seed):
        recording = model_answer.record(terms, terms.seed)
        write(folder / RECORDING_FILE, recording.model_dump_json() + "\n")
        yield folder / RECORDING_FILE, f"what the model answer gives on the public seed; {_PUBLIC}"


def _templates(preset: str) -> dict[str, str]:
    """By the file that each becomes. A course has a folder of them."""
    root = Path(__file__).with_name("templates") / preset
    found = sorted(file.relative_to(root).as_posix() for file in root.rglob("*.j2"))
    own = {name.removesuffix(".j2"): f"{preset}/{name}" for name in found if name != TASK}
    return own or {PUBLIC_FILE: "assignment.toml.j2"}
