"""The comments with which nbgrader and otter mark a solution, and what students get instead."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from hingecheck.drafting.cells import Cell
from hingecheck.errors import HingecheckError

_KINDS = "SOLUTION|HIDDEN TESTS|MARK SCHEME|IGNORE"
_EDGE = re.compile(rf"(?:^|#|<!--)\W*(BEGIN|END)[ _]({_KINDS})( NO PROMPT)?\b", re.I)
_LONE = re.compile(r"\s*#+ ?SOLUTION\s*$")  # some courses open a region with this
_SOLVED = re.compile(r"\S.*# ?SOLUTION\b(?! NO PROMPT)")
_UNPROMPTED = re.compile(r"# ?SOLUTION NO PROMPT\s*$")
_LEFT_OUT = re.compile(r"# ?(SEED|IGNORE|(BEGIN|END) PROMPT)\s*$")
_ANSWER = re.compile(r"[\s#*_]*(solution|answer)[*_ ]*([:.]|$)|\s*\*\*solution", re.I)
_ANSWER_IN_CODE = re.compile(r"#+ *(solution|answer) *:", re.I)
ASKS_FOR_WORDS = "YOUR ANSWER HERE"


@dataclass
class Cuts:
    """What the students' copy of a cell has in place of some lines, which count from 0."""

    cell: Cell
    instead: dict[int, list[str]] = field(default_factory=dict)
    solution: set[int] = field(default_factory=set)  # the lines that students are to write

    def cut(self, lines: Iterable[int], instead: Iterable[str] = (), solution: bool = True) -> None:
        lines = list(lines)
        self.instead |= {line: [] for line in lines} | {lines[0]: list(instead)}
        self.solution.update(lines if solution else ())

    @property
    def text(self) -> str:
        lines = enumerate(self.cell.lines)
        return "\n".join(new for at, old in lines for new in self.instead.get(at, [old]))


def span(node: ast.stmt) -> range:
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
    return range(first - 1, node.end_lineno or node.lineno)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def prompt(indent: str = "", kind: str = "code") -> list[str]:
    if kind != "code":
        return [f"{indent}# {ASKS_FOR_WORDS}" if kind == "comment" else ASKS_FOR_WORDS]
    return [f"{indent}# YOUR CODE HERE", f"{indent}raise NotImplementedError"]


def marked(cell: Cell) -> Cuts:
    cuts = Cuts(cell)
    for at, line in enumerate(cell.lines if cell.kind == "code" else ()):
        if _LEFT_OUT.search(line):
            cuts.cut([at], solution=False)
        elif _UNPROMPTED.search(line):
            cuts.cut(span(found) if (found := _statement_at(cell, at)) else [at])
        elif _SOLVED.search(line) and not line.lstrip().startswith("#"):
            _leave_blank(cuts, at)
    _cut_regions(cuts)
    _cut_written_answers(cuts)
    if cell.is_answer and not cuts.solution:
        cuts.cut(range(len(cell.lines)), prompt(kind=cell.kind))
    return cuts


def _cut_written_answers(cuts: Cuts) -> None:
    """From "Answer:" to the end of the text cell, or of the comment."""
    lines, is_code = cuts.cell.lines, cuts.cell.kind == "code"
    for at, line in enumerate(lines):
        is_wrapped = at and line[:1].islower()  # from the sentence above
        begins = (_ANSWER_IN_CODE if is_code else _ANSWER).match(line) and not is_wrapped
        if at in cuts.instead or not begins:
            continue
        ends = (n for n in range(at, len(lines)) if is_code and not lines[n].startswith("#"))
        cuts.cut(range(at, next(ends, len(lines))), prompt(kind="comment" if is_code else "text"))


def _statement_at(cell: Cell, at: int) -> ast.stmt | None:
    """The innermost, since a marker on one line of a statement stands for all of them."""
    nodes = (node for each in cell.statements for node in ast.walk(each))
    around = (node for node in nodes if isinstance(node, ast.stmt) and at in span(node))
    return min(around, key=lambda node: len(span(node)), default=None)


def _leave_blank(cuts: Cuts, at: int) -> None:
    statement = _statement_at(cuts.cell, at)
    lines = span(statement) if statement else range(at, at + 1)
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    names = "".join(f"{ast.unparse(target).strip('()')} = " for target in targets)
    cuts.cut(lines, [f"{indent_of(cuts.cell.lines[lines[0]])}{names}..."])


def _cut_regions(cuts: Cuts) -> None:
    cell, opened, lone = cuts.cell, list[tuple[int, re.Match[str]]](), None
    for at, line in enumerate(cell.lines):
        if _LONE.match(line) and lone is None:
            lone = at
        if not (edge := _EDGE.search(line)):
            continue
        kind = edge[2].upper()
        if edge[1].upper() == "BEGIN":
            opened.append((at, edge))
            continue
        if opened and opened[-1][1][2].upper() == kind:
            start, begin = opened.pop()
            prompts = kind == "SOLUTION" and not begin[3]
        elif lone is not None and kind == "SOLUTION":
            start, prompts = lone, True
        else:
            raise HingecheckError(f"{cell.place}, line {at + 1}: END {kind} has no BEGIN {kind}.")
        inside = (each.rstrip() for each in cell.lines[start:at])
        is_prose = cell.kind == "code" and all(each[:1] in ("", "#") for each in inside)
        asked = prompt(indent_of(cell.lines[start]), "comment" if is_prose else cell.kind)
        instead, lone = asked if prompts else [], None
        cuts.cut(range(start, at + 1), instead, solution=kind == "SOLUTION")
    for at, edge in opened:
        kind = edge[2].upper()
        raise HingecheckError(f"{cell.place}, line {at + 1}: BEGIN {kind} has no END {kind}.")
