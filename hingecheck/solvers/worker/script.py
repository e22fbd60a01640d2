"""Run a file one statement at a time, so that a broken demo does not cost the solver above it."""

import __future__

import ast
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType

from hingecheck.errors import HingecheckError
from hingecheck.solvers.target import FILE_TYPES
from hingecheck.solvers.worker import notebook
from hingecheck.solvers.worker.tracebacks import describe, own_traceback
from hingecheck.solvers.worker.values import Message

_MOST_NOTES = 8
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_DEFINED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)


class Scripts(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Loads the user's file, and the files beside it that it imports."""

    def __init__(
        self, stuck: Mapping[tuple[str, int], str], send: Callable[[Message], None]
    ) -> None:
        self._stuck, self._send = stuck, send
        self._folder: Path | None = None
        self._passed_over: list[str] = []
        self._lost_names: dict[str, str] = {}
        self.lost_a_definition = False  # which may have been the solver

    @property
    def notes(self) -> list[str]:
        more = len(self._passed_over) - _MOST_NOTES
        rest = [f"Passed over {more} more statements."] if more > 0 else []
        return self._passed_over[:_MOST_NOTES] + rest

    def explains(self, error: BaseException) -> str:
        """If the error is about a name that a failed statement would have defined, that failure."""
        cause = self._lost_names.get(error.name or "") if isinstance(error, NameError) else None
        return f"{describe(error)}\n{cause}" if cause else ""

    def load(self, source: str) -> ModuleType:
        file = Path(source).absolute()
        if file.suffix.lower() not in FILE_TYPES:
            try:
                return importlib.import_module(source)
            except ModuleNotFoundError as error:
                raise HingecheckError(f"Cannot import {source}: {error}.") from None
        # The file must not take the place of a module that it or we need, such as `random`.
        name = file.stem
        if not name.isidentifier() or name in sys.modules or importlib.util.find_spec(name):
            name = "solver_file"
        module = sys.modules[name] = ModuleType(name)
        module.__file__, sys.argv, self._folder = str(file), [source], file.parent
        sys.path.append(str(file.parent))
        if (file.parent / "__init__.py").exists():  # its relative imports need a package
            module.__package__ = file.parent.name
            sys.path.append(str(file.parent.parent))
        sys.meta_path.insert(0, self)
        try:
            self.exec_module(module)
        finally:
            sys.meta_path.remove(self)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if path or not self._folder or name in sys.stdlib_module_names:
            return None
        file = self._folder / f"{name}.py"
        if not file.is_file():
            return None
        return importlib.util.spec_from_file_location(name, file, loader=self)

    def exec_module(self, module: ModuleType) -> None:
        file = Path(str(module.__file__))
        if file.suffix.lower() == ".py":
            try:
                text = importlib.util.decode_source(file.read_bytes())
                self._run(module, str(file), file.name, notebook.without_magics(text))
            except (SyntaxError, ValueError, OSError) as error:
                raise HingecheckError(f"Cannot load {file.name}.\n{own_traceback(error)}") from None
            return
        vars(module)["display"] = print
        for number, text in notebook.cells(file):
            cell = f"{file.name}, cell {number}"
            try:
                self._run(module, cell, cell, notebook.without_magics(text))
            except (SyntaxError, ValueError) as error:
                note = f"Passed over {cell}: {describe(error)}"
                self._pass_over(note, _DEFINED.findall(text), definitions=True)

    def _run(self, module: ModuleType, filename: str, shown: str, text: str) -> None:
        linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
        compile(text, filename, "exec", dont_inherit=True)  # some errors only the compiler finds
        for statement in ast.parse(text, filename).body:
            nodes = list(ast.walk(statement))
            reason = self._stuck.get((shown, statement.lineno))
            if not reason:
                importing = any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes)
                self._send({"file": shown, "line": statement.lineno, "importing": importing})
                reason = _execute(statement, module, filename)
            if reason:
                note = f"Passed over {shown}, line {statement.lineno}: {reason}"
                names = _bound_names(statement, nodes)
                self._pass_over(note, names, isinstance(statement, _DEFINITIONS))

    def _pass_over(self, note: str, names: list[str], definitions: bool) -> None:
        self._passed_over.append(note)
        self._lost_names |= dict.fromkeys(names, note)
        self.lost_a_definition |= definitions and bool(names)


def _execute(statement: ast.stmt, module: ModuleType, filename: str) -> str:
    """Run one statement. Says what went wrong, if anything did."""
    flags = __future__.annotations.compiler_flag if "annotations" in vars(module) else 0
    try:
        exec(compile(ast.Module([statement], []), filename, "exec", flags, True), vars(module))
    except BaseException as error:
        return str(error) if isinstance(error, HingecheckError) else describe(error)
    return ""


def _bound_names(statement: ast.stmt, nodes: list[ast.AST]) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return [statement.name]
    imported = [n.asname or n.name.split(".")[0] for n in nodes if isinstance(n, ast.alias)]
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return imported + stored
