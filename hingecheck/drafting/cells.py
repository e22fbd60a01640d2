"""A solution's cells, with what nbgrader's metadata or otter's boundary cells say of each."""

import ast
import importlib.util
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hingecheck.errors import HingecheckError
from hingecheck.solvers.target import LARGEST_FILE
from hingecheck.worker.setup import FILE_TYPES
from hingecheck.worker.values import Theirs

_BOUNDARY = re.compile(
    r"\s*(?:```otter\s+)?#\s*(BEGIN|END|ASSIGNMENT) (QUESTION|SOLUTION|TESTS|PROMPT|CONFIG)\b", re.I
)
_IGNORED = re.compile(r"\s*#+\s*(ignore|hidden( test)?)\s*#*[ \t]*(\n|$)", re.I)
_HIDDEN_TEST = re.compile(r"\A\s*#.*\bhidden\b|^\s*hidden:\s*true", re.I | re.M)
_MAGIC = re.compile(r"^([ \t]*)(?:[\w, ]+=[ \t]*)?(?:%+[A-Za-z]|![^=]).*", re.M)


@dataclass(frozen=True)
class Cell:
    """A script is one cell."""

    place: str
    kind: str  # code, markdown or raw
    text: str
    is_answer: bool = False  # students fill it in
    is_hidden: bool = False  # students never see it
    question: str = ""
    points: float = 0  # that it awards for its question
    by_hand: bool = False  # a person marks its question
    attachments: Theirs = None  # the pictures in its text

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def statements(self) -> list[ast.stmt]:
        try:
            return parsed(self.text) if self.kind == "code" else []
        except (SyntaxError, ValueError) as error:
            if re.match(r"\s*%%", self.text) or not re.search(r"^\s*def ", self.text, re.M):
                return []
            raise HingecheckError(f"{self.place} is not Python 3: {error}.") from None


def parsed(code: str) -> list[ast.stmt]:
    """Each of IPython's magics counts as `pass`."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code).body
        except SyntaxError:
            return ast.parse(_MAGIC.sub(r"\1pass", code), "the code").body


def read(file: Path) -> list[Cell]:
    import nbformat

    if not file.is_file():
        raise HingecheckError(f"There is no file {file}.")
    if file.suffix.lower() not in FILE_TYPES:
        raise HingecheckError(f"The solution is a .py or .ipynb file, not {file.name}.")
    if file.stat().st_size > LARGEST_FILE:
        raise HingecheckError(f"{file.name} is over the limit of {LARGEST_FILE >> 20} MB.")
    try:
        if file.suffix.lower() == ".py":
            return [Cell(file.name, "code", importlib.util.decode_source(file.read_bytes()))]
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(file.read_text("utf-8-sig"), as_version=4)
        return list(_by_otter(list(_by_nbgrader(file.name, notebook.cells))))
    except Exception as error:
        reason = str(error).partition("\n")[0][:200]
        raise HingecheckError(
            f"{file.name} is not a readable script or notebook: {reason}"
        ) from None


def _by_nbgrader(name: str, cells: list[Theirs]) -> Iterator[Cell]:
    """A test belongs to the answer above it."""
    question = ""
    for number, cell in enumerate(cells, 1):
        told, text = cell.metadata.get("nbgrader", {}), cell.source.replace("\r\n", "\n")
        is_answer, is_task = bool(told.get("solution")), bool(told.get("task"))
        question = told.get("grade_id", f"cell {number}") if is_answer or is_task else question
        yield Cell(
            f"{name}, cell {number}",
            cell.cell_type,
            text,
            is_answer=is_answer,
            question=question,
            attachments=cell.get("attachments"),
            points=float(told.get("points") or 0) if told.get("grade") or is_task else 0,
            by_hand=is_task or (is_answer and bool(told.get("grade"))),
        )


def _by_otter(cells: list[Cell]) -> Iterator[Cell]:
    blocks: set[str] = set()
    opening = Cell("", "raw", "")
    for cell in cells:
        boundary = _BOUNDARY.match(cell.text)
        if boundary and (cell.kind == "raw" or cell.text.lstrip().startswith("```otter")):
            word, block = boundary[1].upper(), boundary[2].upper()
            blocks = blocks | {block} if word == "BEGIN" else blocks - {block}
            if (word, block) == ("BEGIN", "QUESTION"):
                yield (opening := _question(cell))
            continue
        if "QUESTION" in blocks:
            cell = replace(cell, question=opening.question, by_hand=opening.by_hand)
        hidden = _IGNORED.match(cell.text) or ("TESTS" in blocks and _HIDDEN_TEST.search(cell.text))
        yield replace(
            cell, is_hidden=bool(hidden), is_answer=cell.is_answer or "SOLUTION" in blocks
        )


def _question(cell: Cell) -> Cell:
    config = dict(re.findall(r"^(\w+): *[\"']?([^\"'#\n]*?)[\"']? *(?:#.*)?$", cell.text, re.M))
    points = sum(map(float, re.findall(r"\d*\.?\d+", config.get("points", "")))) or 1
    name, by_hand = config.get("name", cell.place), config.get("manual", "").lower() == "true"
    return replace(cell, is_hidden=True, question=name, points=points, by_hand=by_hand)
