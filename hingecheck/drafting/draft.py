"""Write the files of a drafted assignment."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from hingecheck import archives
from hingecheck.course.materials import RECORDING_FILE
from hingecheck.course.presets import write_assignment
from hingecheck.course.sections import PUBLIC_FILE
from hingecheck.course.texts import render_text
from hingecheck.drafting.cells import parsed
from hingecheck.drafting.exercises import drafted
from hingecheck.drafting.markers import ASKS_FOR_WORDS
from hingecheck.drafting.observing import calls_in
from hingecheck.drafting.solution import Solution
from hingecheck.errors import ExerciseError, HingecheckError
from hingecheck.files import write
from hingecheck.worker.setup import FILE_TYPES

_EXERCISES = "exercises.py"
_SAYS_SOLVED = re.compile(
    r"[-_. ]*(solutions?|solved|answers?|(?<![a-z])(soln?|key)(?![a-z]))", re.I
)
_WRITES = re.compile(r"^[\w.]*(save|to_)\w*\(|^open\(.*, (mode=)?'[wax]")
_HEADING = re.compile(
    r"\W*(?P<name>(question|problem|exercise|part|task|q) ?\d+(\.\d+)*[a-z]?)\b"
    r"(.*?(?P<points>\d*\.?\d+) ?(points?|pts?|marks?)\b)?",
    re.I,
)
_TIES = re.compile(r"\b(ties?|exactly)\b", re.I)
_USUAL_POINTS = 10


def draft_assignment(folder: Path, file: Path) -> Iterator[tuple[Path, str]]:
    """Write each file, and say what it is. Nothing that is there already is replaced."""
    solution = Solution(file)
    suffix = file.suffix.lower()
    starter = (_SAYS_SOLVED.sub("", file.stem).strip("-_. ") or "homework") + suffix
    model = f"private_model{suffix}"
    for name in (PUBLIC_FILE, _EXERCISES, starter, model, "handout.md"):
        if (folder / name).exists():
            raise HingecheckError(f"{folder / name} is there already. Draft into a new folder.")
    starter = f"homework{suffix}" if starter in (_EXERCISES, model) else starter
    needed = sorted(needed_files(solution))  # before the solution runs, and writes files itself
    (points, written), (calls, mishap) = points_of(solution), calls_in(solution)
    exercises = [drafted(solution, t, points[name], calls) for name, t in solution.tasks.items()]
    terms = {"file": starter, "model": model, "files": needed, "written": written}
    quoted = partial(json.dumps, ensure_ascii=False)
    public = "hand it out" if solution.has_markers else "read it, and then hand it out"
    for name, content, remark in (
        (
            PUBLIC_FILE,
            render_text("draft/assignment.toml.j2", **terms, quoted=quoted),
            "hand it out",
        ),
        (_EXERCISES, render_text("draft/exercises.py.j2", exercises=exercises), "hand it out"),
        (starter, students_copy(solution), f"the starter; {public}"),
        (model, file.read_bytes(), "the model answer; keep it to yourself"),
    ):
        write(folder / name, content)
        yield folder / name, remark
    for name in needed:
        _copy(file.parent / name, folder / name)
        yield folder / name, "the starter uses it; hand it out"
    unfinished = [exercise for exercise in exercises if exercise.doubts]
    try:
        yield from (each for each in write_assignment(folder, None) if each[0].name != PUBLIC_FILE)
    except ExerciseError as error:
        cause = "each TODO is settled" if unfinished else f"this is mended: {error}"
        yield folder / RECORDING_FILE, f"verify will write it once {cause}"
    if mishap and not all(map(calls.get, solution.tasks)):
        yield file, f"a part of it did not run, so calls may have been missed: {mishap}"
    for name, task in solution.tasks.items():
        if _TIES.search(solution.description(task)):
            yield folder / _EXERCISES, f"{name} poses no tie; to check one, remove `nudged` there"
    for exercise in unfinished:
        yield folder / _EXERCISES, f"TODO in {exercise.name}: {'; '.join(exercise.doubts)}"


def points_of(solution: Solution) -> tuple[dict[str, float], dict[str, float]]:
    """Of each function, and of each question that a person marks."""
    points, written = defaultdict[str, float](float), dict[str, float]()
    for cell in (cuts.cell for cuts in solution.cuts if cuts.cell.points):
        asked = [
            n for n, task in solution.tasks.items() if task.cuts.cell.question == cell.question
        ]
        tested = [name for name in solution.tasks if re.search(rf"\b{name}\(", cell.text)]
        owners = asked if cell.by_hand else [n for n in tested if n in asked] or tested or asked
        for name in owners:
            points[name] += cell.points / len(owners)
        if not owners:  # an answer that is no function is for a person to mark
            written[cell.question] = written.get(cell.question, 0) + cell.points
    usual = 1 if points else _USUAL_POINTS
    of_functions = {name: round(points.get(name, usual), 2) for name in solution.tasks}
    return of_functions, written or dict(_headed_questions(solution))


def _headed_questions(solution: Solution) -> Iterator[tuple[str, float]]:
    """Those that have their points in a heading, and ask for an answer in words."""
    heading = None
    for line in (line for cuts in solution.shown for line in cuts.text.split("\n")):
        heading = _HEADING.match(line) or heading
        if heading and heading["points"] and line.endswith(ASKS_FOR_WORDS):
            yield heading["name"], float(heading["points"])


def students_copy(solution: Solution) -> str:
    """A notebook is made anew, since outputs and metadata may hold answers."""
    import nbformat

    if solution.file.suffix.lower() == ".py":
        return re.sub(r"\n{4,}", "\n\n\n", solution.cuts[0].text).rstrip() + "\n"
    cells: list[object] = []
    for cuts in (cuts for cuts in solution.shown if cuts.text.strip()):
        cell = getattr(nbformat.v4, f"new_{cuts.cell.kind}_cell")(cuts.text.strip("\n"))
        if cuts.cell.attachments and not cuts.instead:
            cell.attachments = cuts.cell.attachments
        cell.id = f"cell-{len(cells) + 1}"
        if cuts.cell.question and (cuts.cell.is_answer or cuts.cell.by_hand):
            cell.metadata.tags = [cuts.cell.question]  # by which a written answer is found
        cells.append(cell)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return f"{nbformat.writes(notebook)}\n"


def needed_files(solution: Solution) -> Iterator[str]:
    """What the starter names beside the solution, but for its results and copies of its code."""
    names, results, own = set[str](), set[str](), solution.file.resolve()
    for cuts in (cuts for cuts in solution.shown if cuts.cell.kind == "code"):
        with suppress(SyntaxError, ValueError):
            for node in (node for each in parsed(cuts.text) for node in ast.walk(each)):
                match node:
                    case ast.alias(module) | ast.ImportFrom(str(module)):
                        names |= {module.split(".")[0] + ending for ending in ("", ".py")}
                    case ast.Constant(str(name)):
                        names.add(name)
                    case ast.Call(_, [ast.Constant(str(name)), *_]):
                        results |= {name} if _WRITES.search(ast.unparse(node)) else set()
    defines = re.compile(rf"def +({'|'.join(solution.tasks)}) *\(".encode())
    for path in {own.parent / name for name in names - results}:
        with suppress(OSError, ValueError):
            is_inside = own.parent in path.resolve().parents and path.resolve() != own
            files = (each for each in (path, *path.rglob("*")) if each.suffix in FILE_TYPES)
            if (
                is_inside
                and path.exists()
                and not any(defines.search(f.read_bytes()) for f in files)
            ):
                yield path.resolve().relative_to(own.parent).as_posix()


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        files = {target / entry.path: entry.read for entry in archives.in_folder(source)}
    else:
        files = {target: source.read_bytes}
    for file, read in files.items():
        if not file.exists():
            write(file, read())
