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
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from hingecheck.errors import HingecheckError
from hingecheck.worker import notebook
from hingecheck.worker.old_numpy import removed_from_numpy
from hingecheck.worker.setup import FILE_TYPES
from hingecheck.worker.shell import Shell
from hingecheck.worker.tracebacks import describe, missing_module, own_traceback
from hingecheck.worker.values import Message

_MOST_NOTES = 8
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_DEFINED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)


class Mishap(NamedTuple):
    """Why a statement was passed over."""

    note: str
    missing_module: str = ""
    error: BaseException | None = None


class Scripts(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Loads the user's file, and the files beside it that it imports."""

    PROVIDED = ("display", "get_ipython")  # the names that a notebook has without asking

    def __init__(
        self, stuck: Mapping[tuple[str, int], str], send: Callable[[Message], None]
    ) -> None:
        self._stuck, self._send = stuck, send
        self._folder, self._loading = Path(), True
        self._written: dict[str, str] = {}
        self._passed_over: list[Mishap] = []
        self._lost_names: dict[str, Mishap] = {}
        self.lost_a_definition = False  # which may have been the solver

    @property
    def notes(self) -> list[str]:
        more = len(self._passed_over) - _MOST_NOTES
        rest = [f"Passed over {more} more statements."] if more > 0 else []
        return [mishap.note for mishap in self._passed_over[:_MOST_NOTES]] + rest

    @property
    def missing_module(self) -> str:
        return next((each.missing_module for each in self._passed_over if each.missing_module), "")

    def cause_of(self, error: BaseException) -> Mishap | None:
        """If the error is about a name that a failed statement would have defined, that failure."""
        return self._lost_names.get(error.name or "") if isinstance(error, NameError) else None

    def announce(self, place: str, line: int, importing: bool = False) -> str:
        """Tell the judge what is about to run. If an earlier process stuck there, says how."""
        if not (reason := self._stuck.get((place, line), "")) and self._loading:
            self._send({"file": place, "line": line, "importing": importing})
        return reason

    def finish(self) -> None:
        """From now on the judge expects replies alone."""
        self._loading = False

    def load(self, source: str) -> ModuleType:
        file = Path(source).absolute()
        if file.suffix.lower() not in FILE_TYPES:
            try:
                return importlib.import_module(source)
            except ModuleNotFoundError as error:
                raise HingecheckError(f"Cannot import {source}: {error}.") from error
        # The file must not take the place of a module that it or we need, such as `random`.
        name = file.stem
        if not name.isidentifier() or name in sys.modules or importlib.util.find_spec(name):
            name = "solver_file"
        module = sys.modules[name] = ModuleType(name)
        module.__file__, module.__package__ = str(file), _package(file.parent)
        sys.argv, self._folder = [source], file.parent
        sys.path.append(str(file.parent))
        sys.meta_path.insert(0, self)
        self.exec_module(module)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if path or name in sys.stdlib_module_names:
            return None
        file = self._folder / f"{name}.py"
        if file.name in self._written or (self._loading and file.is_file()):
            return importlib.util.spec_from_file_location(name, file, loader=self)
        # A file deep in a project imports from the project's root, by the name of a folder.
        sys.path += [str(folder.parent) for folder in file.parents if folder.name == name]
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run_file(module, Path(str(module.__file__)))

    def _run_file(self, module: ModuleType, file: Path) -> None:
        if file.suffix.lower() == ".ipynb":
            vars(module)["display"] = print
            for number, text in notebook.cells(file):
                self._run_cell(module, f"{file.name}, cell {number}", text)
            return
        try:
            text = self._written.get(file.name) or _source(file)
            self._run(module, str(file), file.name, notebook.as_python(text, is_cell=False))
        except (SyntaxError, OSError) as error:
            raise HingecheckError(f"Cannot load {file.name}.\n{own_traceback(error)}") from None

    def _run_cell(self, module: ModuleType, cell: str, text: str) -> None:
        try:
            self._run(module, cell, cell, notebook.as_python(text, is_cell=True))
        except (SyntaxError, ValueError) as error:
            note = f"Passed over {cell}: {describe(error)}"
            self._pass_over(Mishap(note), _DEFINED.findall(text), definitions=True)

    def _run(self, module: ModuleType, filename: str, shown: str, text: str) -> None:
        linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
        compile(text, filename, "exec", dont_inherit=True)  # some errors only the compiler finds
        tree = ast.parse(text, filename)
        if "get_ipython()." in text:
            shell = self._shell(module, shown)
            vars(module)["get_ipython"], tree = lambda: shell, notebook.Untimed().visit(tree)
        for statement in tree.body:
            nodes = list(ast.walk(statement))
            importing = any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes)
            stuck = self.announce(shown, statement.lineno, importing)
            if mishap := Mishap(stuck) if stuck else self._execute(statement, module, filename):
                note = f"Passed over {shown}, line {statement.lineno}: {mishap.note}"
                names, defines = _bound_names(statement, nodes), isinstance(statement, _DEFINITIONS)
                self._pass_over(mishap._replace(note=note), names, defines)

    def _execute(self, statement: ast.stmt, module: ModuleType, filename: str) -> Mishap | None:
        flags = __future__.annotations.compiler_flag if "annotations" in vars(module) else 0
        try:
            exec(compile(ast.Module([statement], []), filename, "exec", flags, True), vars(module))
        except HingecheckError as error:
            return Mishap(str(error))
        except BaseException as error:
            cause = self.cause_of(error) or Mishap("", missing_module(error), error)
            return cause._replace(note=removed_from_numpy(error) or describe(error))
        return None

    def _shell(self, module: ModuleType, shown: str) -> Shell:
        def run_text(body: str) -> None:
            self._run_cell(module, f"{shown}'s body", body)

        def run_file(name: str, shares_names: bool) -> None:
            file = self._folder / (name if Path(name).suffix else f"{name}.py")
            if shares_names or file.suffix == ".ipynb":
                return self._run_file(module, file)
            script = ModuleType(file.stem)
            script.__file__, script.__loader__ = str(file), self
            sys.modules.setdefault(file.stem, script)
            self.exec_module(script)
            return vars(module).update({k: v for k, v in vars(script).items() if k[:2] != "__"})

        return Shell(run_text, run_file, self._written)

    def _pass_over(self, mishap: Mishap, names: list[str], definitions: bool) -> None:
        self._passed_over.append(mishap)
        self._lost_names |= dict.fromkeys(names, mishap)
        self.lost_a_definition |= definitions and bool(names)


def _package(folder: Path) -> str:
    """The package that relative imports in the folder start from."""
    inside_another = folder.parent != folder and (folder.parent / "__init__.py").exists()
    return f"{_package(folder.parent)}.{folder.name}" if inside_another else folder.name


def _source(file: Path) -> str:
    with suppress(SyntaxError, UnicodeError):
        if "\0" not in (text := importlib.util.decode_source(file.read_bytes())):
            return text
    raise HingecheckError(f"Python cannot read {file.name} as text. Save it as UTF-8.")


def _bound_names(statement: ast.stmt, nodes: list[ast.AST]) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return [statement.name]
    imported = [n.asname or n.name.split(".")[0] for n in nodes if isinstance(n, ast.alias)]
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return imported + stored
