"""One of the author's functions as text, with what a failing call showed of it."""

import ast
import copy
import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from hingecheck.repair.found import Change
from hingecheck.worker.edits import Kind, parsed
from hingecheck.worker.values import Message


@dataclass(frozen=True, eq=False)
class Function:
    name: str  # by which the child knows it
    cell: str  # such as "cell 4", in a notebook
    line: int  # of its def
    text: str
    around: tuple[list[str], list[str]]  # a few lines above and below it, for a diff
    ran: frozenset[int] | None  # lines of the text, counted from 1. None stands for all.
    kinds: Mapping[str, Kind]  # of its variables, and of those of self

    @staticmethod
    def of(told: Message) -> "Function":
        kinds = {str(k): v if isinstance(v, str) else tuple(v) for k, v in told["kinds"].items()}
        name, cell, text = (str(told[key]) for key in ("name", "cell", "text"))
        around = [*map(str, told["above"])], [*map(str, told["below"])]
        return Function(name, cell, int(told["line"]), text, around, frozenset(told["ran"]), kinds)

    def joined(self, other: "Function") -> "Function":
        """With the lines that another call ran."""
        return replace(self, ran=frozenset([*(self.ran or ()), *(other.ran or ())]))

    def changed(self, text: str) -> Change:
        old, new = self.text.splitlines(), text.splitlines()
        opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
        gone = [n for tag, start, end, *_ in opcodes if tag != "equal" for n in range(start, end)]
        moved = {old[n].strip() for n in gone}
        above_new = [
            start - 1
            for tag, start, _, first, last in opcodes
            if tag == "insert" and not {line.strip() for line in new[first:last]} <= moved
        ]
        code = {self.line + n: old[n].strip() for n in sorted(gone + above_new) if old[n].strip()}
        return Change(
            self.cell, code, "".join(self._hunks(text)), [self.line + n for n in above_new]
        )

    def _hunks(self, text: str) -> Iterator[str]:
        above, below = self.around
        above = [""] * (self.line - 1 - len(above)) + above  # so that the lines have their numbers
        old, new = ([*above, *each.splitlines(True), *below] for each in (self.text, text))
        for line in list(difflib.unified_diff(old, new))[2:]:
            yield f"{line.strip()} {self.cell}".strip() + "\n" if line.startswith("@@") else line

    @cached_property
    def tree(self) -> ast.FunctionDef:
        return parsed(self.text)

    @cached_property
    def given(self) -> list[str]:
        """Its parameters and the attributes of self, as far as they hold numbers."""
        parameters = {node.arg for node in ast.walk(self.tree.args) if isinstance(node, ast.arg)}
        return [name for name in self.kinds if name.split(".")[0] in parameters]

    @cached_property
    def factors(self) -> list[str]:
        """Such as C or reg."""
        return [name for name in self.given if not self.dimensions(name)]

    @cached_property
    def sizes(self) -> list[str]:
        """Such as n or len(y)."""
        named = [
            ast.unparse(node)
            for each in ast.walk(self.tree)
            if isinstance(each, ast.Assign) and _measures(each.value)
            for node in ast.walk(each.targets[0])
            if isinstance(node, ast.expr) and self.kinds.get(ast.unparse(node)) == "int"
        ]
        lengths = {
            shape[axis]: f"{name}.shape[1]" if axis else f"len({name})"
            for name in reversed(self.given)
            if isinstance(shape := self.kinds[name], tuple)
            for axis in range(min(len(shape), 2))
        }
        vectors = [f"len({name})" for name in self.given if self.dimensions(name) == 1]
        return list(dict.fromkeys([*named, *vectors[:1], *lengths.values()]))[:4]

    @cached_property
    def counters(self) -> set[str]:
        """The variables of its loops."""
        targets = (node.target for node in ast.walk(self.tree) if isinstance(node, ast.For))
        return {
            node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)
        }

    @cached_property
    def indexes(self) -> list[str]:
        """What it puts in square brackets, such as `rows, y` or `y[i]`, other than constants."""
        found = (node for node in ast.walk(self.tree) if isinstance(node, ast.Subscript))
        written = (
            ast.unparse(ast.Subscript(ast.Name(""), node.slice))[1:-1]
            for node in found
            if isinstance(node.slice, ast.Tuple | ast.Subscript | ast.Name)
        )
        return list(dict.fromkeys(written))[:8]

    def dimensions(self, name: str) -> int | None:
        kind = self.kinds.get(name)
        return None if kind is None else len(kind) if isinstance(kind, tuple) else 0

    def blocks(self) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
        for node in ast.walk(self.tree):
            for field in ("body", "orelse"):
                if (block := getattr(node, field, None)) and isinstance(block, list):
                    yield node, block

    def has_run(self, statement: ast.stmt) -> bool:
        return self.ran is None or not self.ran.isdisjoint(span(statement))

    def replacing(self, node: ast.stmt | ast.expr, new: str) -> str:
        """The text with this in the node's place. Columns are counted in bytes."""
        lines, last = self.text.encode().splitlines(keepends=True), span(node)[-1]
        before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
        after = [lines[last - 1][node.end_col_offset :], *lines[last:]]
        return b"".join([*before, new.encode(), *after]).decode()


def span(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def between(left: ast.expr, right: ast.expr) -> ast.expr:
    """A node that stands for the text from the end of one to the start of the other."""
    return ast.Constant(
        None,
        lineno=span(left)[-1],
        col_offset=left.end_col_offset or 0,
        end_lineno=right.lineno,
        end_col_offset=right.col_offset,
    )


def substituted(root: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    """A copy of the tree with one node replaced. It shares the branches that do not change."""
    if root is old:
        return new
    for field, value in ast.iter_fields(root):
        children = value if isinstance(value, list) else [value]
        changed = [substituted(c, old, new) if isinstance(c, ast.AST) else c for c in children]
        if changed != children:
            root = copy.copy(root)
            setattr(root, field, changed if isinstance(value, list) else changed[0])
            break
    return root


def _measures(node: ast.expr) -> bool:
    return any(word in ast.unparse(node) for word in ("shape", "len(", "size"))
