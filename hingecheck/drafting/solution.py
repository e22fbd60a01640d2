"""Which functions of a solution the students write, and the copy of it that they get."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hingecheck.drafting import cells
from hingecheck.drafting.markers import Cuts, indent_of, marked, prompt, span
from hingecheck.errors import HingecheckError
from hingecheck.worker.demos import bound_names

_GIVEN = re.compile(r"(main|test|plot|show|draw|visuali[sz]e|print)(_|[A-Z]|$)|__|.*demo")
_MAKES_DATA = re.compile(r"^(make|gen|create|sample|toy|get|read)|load|data")
_FINDS_DATA = re.compile(r"random|rng|open\(|load\w*\(|read_|fromtxt|datasets")
_CHECKS = re.compile(r"\bassert|\b(allclose|isclose|array_equal)\(")
_DISTINCTIVE = 16  # characters, from which a line that recurs is no coincidence


@dataclass(frozen=True)
class Definition:
    """A function of the solution, or a method."""

    name: str
    node: ast.FunctionDef
    cuts: Cuts

    @property
    def lines(self) -> range:
        """With the comments that trail its body."""
        text, lines = self.cuts.cell.lines, span(self.node)
        depth, end = self.node.col_offset, lines.stop
        for at in range(lines.stop, len(text)):
            if text[at].strip() and len(indent_of(text[at])) <= depth:
                break
            end = at + 1 if text[at].strip() else end
        return range(lines.start, end)

    def stub(self, documented: bool) -> list[str]:
        text, header, first = self.cuts.cell.lines, copy.copy(self.node), self.node.body[0]
        outer = indent_of(text[header.lineno - 1])
        inner = (
            indent_of(text[first.lineno - 1]) if first.lineno > header.lineno else f"{outer}    "
        )
        header.body = [ast.Pass()]
        lines = [outer + line for line in ast.unparse(header).split("\n")[:-1]]
        if documented and ast.get_docstring(self.node):
            lines.append(f"{inner}{ast.get_source_segment(self.cuts.cell.text, first)}")
        return [*lines, *prompt(inner)]


class Solution:
    def __init__(self, file: Path) -> None:
        self.file, self.cuts = file, [marked(cell) for cell in cells.read(file)]
        self.definitions = [each for cuts in self.cuts for each in _definitions(cuts)]
        self.has_markers = any(_is_cut(each) for each in self.definitions)
        found = list(self._by_markers() if self.has_markers else self._by_appearance())
        self.tasks = {each.name: each for each in found}  # a later definition replaces an earlier
        if not self.tasks:
            raise HingecheckError(
                f"{file.name} has no function for students to write. If it should, put "
                "# BEGIN SOLUTION and # END SOLUTION around the body of each."
            )
        self._mend_syntax(found)
        self._cut_echoes()

    @property
    def shown(self) -> list[Cuts]:
        return [cuts for cuts in self.cuts if not cuts.cell.is_hidden]

    @property
    def statements(self) -> list[ast.stmt]:
        return [statement for cuts in self.cuts for statement in cuts.cell.statements]

    def description(self, task: Definition) -> str:
        """Its docstring, unless the markers keep that from students."""
        is_shown = not task.cuts.solution & set(span(task.node.body[0])) or not self.has_markers
        return (ast.get_docstring(task.node) or "") if is_shown else ""

    def reach(self, task: Definition) -> list[ast.AST]:
        """The nodes of a function, and of all the solution's functions that it may call."""
        reached, nodes = [task], list[ast.AST]()
        for each in reached:
            nodes += (own := list(ast.walk(each.node)))
            names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in own}
            reached += [d for d in self.definitions if d.node.name in names and d not in reached]
        return nodes

    def _by_markers(self) -> Iterator[Definition]:
        """Students need the first line of a function even where the markers take it whole."""
        for each in filter(_is_cut, self.definitions):
            if each.node.lineno - 1 not in each.cuts.solution:
                yield each
            elif not self._is_a_helper(each):
                _restore_header(each)
                yield each

    def _by_appearance(self) -> Iterator[Definition]:
        """Without markers: every function that computes something, and no check of one."""
        set_here = list(filter(_computes, self.definitions))
        for each in set_here:
            each.cuts.cut(each.lines, each.stub(documented=True))
        for each in set_here:
            is_private = each.node.name.startswith("_")
            if is_private or "mistake" in " ".join(map(ast.unparse, each.node.decorator_list)):
                each.cuts.cut(each.lines)
            else:
                yield each
        self._cut_checks()

    def _cut_checks(self) -> None:
        """A check may work the answer out again, and so may a statement that serves only one."""
        served: set[str] = set()
        for cuts in reversed(self.shown):
            for statement, is_first in reversed([*_simple_statements(cuts.cell.statements)]):
                if cuts.instead.keys() & set(span(statement)):
                    continue
                code, bound = ast.unparse(statement), bound_names(statement)
                is_lambda = isinstance(getattr(statement, "value", None), ast.Lambda)
                is_unused = bound and sum(map(self._mentions, bound)) <= len(bound)
                if _CHECKS.search(code) or (is_unused and (bound <= served or is_lambda)):
                    indent = indent_of(cuts.cell.lines[statement.lineno - 1])
                    filler = [f"{indent}pass"] if indent and is_first else []
                    cuts.cut(span(statement), filler, solution=False)
                    served |= set(re.findall(r"\w+", code))

    def _mentions(self, name: str) -> int:
        code = (re.sub("#.*", "", cuts.text) for cuts in self.shown if cuts.cell.kind == "code")
        return sum(len(re.findall(rf"\b{name}\b", text)) for text in code)

    def _is_a_helper(self, function: Definition) -> bool:
        """Another function calls it, and nothing but the solution names it."""
        word = re.compile(rf"\b{function.node.name}\b")
        for cuts in self.cuts:
            lines = (line for at, line in enumerate(cuts.cell.lines) if at not in cuts.solution)
            if any(map(word.search, lines)):
                return False
        others = (each for each in self.definitions if each.name != function.name)
        return any(word.search(ast.unparse(each.node)) for each in others)

    def _mend_syntax(self, tasks: list[Definition]) -> None:
        """Markers can take a line that the rest needs. Then the whole body goes."""
        for task in tasks:
            try:
                cells.parsed(task.cuts.text)
            except SyntaxError:
                task.cuts.cut(task.lines, task.stub(documented=bool(self.description(task))))

    def _cut_echoes(self) -> None:
        """A comment or a paragraph may quote a line of the solution."""
        secret = {
            _bare(cuts.cell.lines[at])
            for cuts in self.cuts
            for at in cuts.solution
            if re.match(r"\s*(return\b|[\w, \[\]]+[-+*/]?=)", cuts.cell.lines[at])
        }
        for cuts in self.shown:
            for at, line in enumerate(cuts.cell.lines):
                is_prose = cuts.cell.kind != "code" or line.lstrip().startswith("#")
                is_echo = _bare(line) in secret and len(_bare(line)) >= _DISTINCTIVE
                if is_prose and is_echo and at not in cuts.instead:
                    cuts.cut([at], solution=False)


def _definitions(cuts: Cuts) -> Iterator[Definition]:
    for statement in () if cuts.cell.is_hidden else cuts.cell.statements:
        is_class = isinstance(statement, ast.ClassDef)
        for node in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
            if isinstance(node, ast.FunctionDef):
                owner = f"{getattr(statement, 'name', '')}." if is_class else ""
                is_hidden = node.lineno - 1 in cuts.instead.keys() - cuts.solution
                yield from () if is_hidden else [Definition(owner + node.name, node, cuts)]


def _simple_statements(block: list[ast.stmt]) -> Iterator[tuple[ast.stmt, bool]]:
    """At any depth, and whether each begins its block. Imports and docstrings are left out."""
    for statement in block:
        inner = [getattr(statement, part, []) for part in ("body", "orelse", "finalbody")]
        for each in inner:
            yield from _simple_statements(each)
        is_text = isinstance(getattr(statement, "value", None), ast.Constant)
        if not (any(inner) or is_text or isinstance(statement, ast.Import | ast.ImportFrom)):
            yield statement, statement is block[0]


def _restore_header(function: Definition) -> None:
    """Its stub takes the place of the prompt for the region that it lies in."""
    cuts, at = function.cuts, function.lines.start
    while at in cuts.solution:
        if [line.strip() for line in cuts.instead[at]] == prompt():
            cuts.instead[at] = []
        at -= 1
    for owner in cuts.cell.statements:
        if isinstance(owner, ast.ClassDef) and function.node in owner.body:
            bases = f"({', '.join(map(ast.unparse, owner.bases))})" if owner.bases else ""
            cuts.instead[owner.lineno - 1] = [f"class {owner.name}{bases}:"]
    cuts.cut(function.lines, [*function.stub(documented=False), ""])


def _is_cut(function: Definition) -> bool:
    return bool(function.cuts.solution.intersection(function.lines))


def _computes(function: Definition) -> bool:
    name, nodes = function.node.name, list(ast.walk(function.node))
    makes_data = _MAKES_DATA.search(name) and _FINDS_DATA.search(ast.unparse(function.node))
    if _GIVEN.match(name) or makes_data or not function.node.args.args:
        return False
    stores = (n for n in nodes if isinstance(n, ast.Subscript | ast.Attribute))
    writes = any(isinstance(node.ctx, ast.Store) for node in stores)
    return writes or any(isinstance(node, ast.Return | ast.AugAssign) for node in nodes)


def _bare(line: str) -> str:
    return re.sub(r"\s+", "", line.lstrip(" \t#>").partition("#")[0])
