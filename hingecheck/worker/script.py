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
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from hingecheck.errors import HingecheckError
from hingecheck.worker import imports, notebook
from hingecheck.worker.demos import Demos, bound_names
from hingecheck.worker.forbidden import is_sealed_off
from hingecheck.worker.old_numpy import removed_from_numpy
from hingecheck.worker.setup import FILE_TYPES, Setup
from hingecheck.worker.steps import OutOfSteps, Steps
from hingecheck.worker.tracebacks import describe, missing_module, own_traceback
from hingecheck.worker.values import Message

if TYPE_CHECKING:
    from hingecheck.worker.shell import Shell

_MOST_NOTES = 8
_SOLVER_NAMES = ("fit", "solver")
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_DEFINED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_MAGIC = re.compile(r"(^|=)\s*[!%?]|\?\s*$")


class Mishap(NamedTuple):
    """Why a statement was passed over."""

    note: str
    missing_module: str = ""
    error: BaseException | None = None


class Scripts(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Loads the user's file, and the files beside it that it imports."""

    # The names that a notebook has without asking.
    PROVIDED = ("In", "Out", "exit", "get_ipython", "open", "quit")

    def __init__(self, setup: Setup, send: Callable[[Message], None]) -> None:
        self._stuck, self._demo_steps = setup.passed_over, setup.surroundings.demo_steps
        self._send = send
        self._folder, self._loading = Path(), True
        self._packages: dict[str, Path] = {}
        self.written: dict[str, str] = {}  # the files that cells would write
        self.own: set[str] = set()  # the file or the cells, as their code objects name them
        self._wanted: set[str] = set()
        self._demos: Demos | None = None
        self._has_cut_a_demo = False
        self._passed_over: list[Mishap] = []
        self._lost_names: dict[str, Mishap] = {}
        self._lost_work: list[Mishap] = []

    @property
    def notes(self) -> list[str]:
        more = len(self._passed_over) - _MOST_NOTES
        rest = [f"Passed over {more} more statements."] if more > 0 else []
        return [mishap.note for mishap in self._passed_over[:_MOST_NOTES]] + rest

    @property
    def lost_a_definition(self) -> bool:
        """Which may have been the solver."""
        return bool(self._lost_work)

    @property
    def missing_module(self) -> str:
        """One for want of which a definition was lost."""
        return next((each.missing_module for each in self._lost_work if each.missing_module), "")

    def cause_of(self, error: BaseException) -> Mishap | None:
        """If the error is about a name that a failed statement would have defined, that failure."""
        if not isinstance(error, NameError):
            return None
        starred = self._lost_names.get("*") if type(error) is NameError else None
        return self._lost_names.get(error.name or "", starred)

    def announce(self, place: str, line: int, importing: bool = False) -> str:
        """Tell the judge what is about to run. If an earlier process stuck there, says how."""
        if not (reason := self._stuck.get((place, line), "")) and self._loading:
            self._send({"file": place, "line": line, "importing": importing})
        return reason

    def finish(self) -> None:
        """From now on the judge expects replies alone."""
        self._loading = False

    def load(self, source: str, wanted: Iterable[str] = ()) -> ModuleType:
        """`wanted` names what the judge will look for in it."""
        file = Path(source).absolute()
        if file.suffix.lower() not in FILE_TYPES:
            try:
                return importlib.import_module(source)
            except ModuleNotFoundError as error:
                raise HingecheckError(f"Cannot import {source}: {error}.") from error
        self._packages = _packages_around(file)
        module = ModuleType(name := _module_name(file, self._packages))
        module.__file__, module.__package__ = str(file), _package(file.parent)
        sys.modules[name], sys.argv, self._folder = module, [source], file.parent
        sys.path.append(str(file.parent))
        sys.meta_path.insert(0, self)
        self._wanted = {*_SOLVER_NAMES, *wanted}
        if name == "__main__":
            self._run_notebook(module, file)
        else:
            statements = self._parsed(module, file)
            self.own, self._demos = {str(file)}, Demos(statements, self._wanted)
            self._run(module, file, statements)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if path or name in sys.stdlib_module_names:
            return None
        file = self._folder / f"{name}.py"
        if name in self._packages and file.is_file():  # which would hide the package
            return importlib.machinery.PathFinder.find_spec(name, [str(self._packages[name])])
        if file.name in self.written or (self._loading and file.is_file()):
            return importlib.util.spec_from_file_location(name, file, loader=self)
        # A file deep in a project imports from the project's root, by the name of a folder.
        sys.path += [str(folder.parent) for folder in file.parents if folder.name == name]
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.run_file(module, Path(str(module.__file__)))

    def run_file(self, module: ModuleType, file: Path) -> None:
        self._run(module, file, self._parsed(module, file))

    def _parsed(self, module: ModuleType, file: Path) -> list[ast.stmt]:
        try:
            text = self._as_python(module, self.written.get(file.name) or _source(file))
            linecache.cache[str(file)] = (len(text), None, text.splitlines(True), str(file))
            compile(text, file, "exec", dont_inherit=True)  # some errors only the compiler finds
        except (SyntaxError, OSError) as error:
            raise HingecheckError(f"Cannot load {file.name}.\n{own_traceback(error)}") from None
        return ast.parse(text, file).body

    def _run(self, module: ModuleType, file: Path, statements: list[ast.stmt]) -> None:
        for statement in self.to_run(statements, str(file)):
            flags = __future__.annotations.compiler_flag if "annotations" in vars(module) else 0
            with self.surviving(statement, str(file)):
                exec(compile(ast.Module([statement], []), file, "exec", flags, True), vars(module))

    def to_run(self, statements: Sequence[ast.stmt], place: str) -> Iterator[ast.stmt]:
        """All but those at which an earlier process stuck."""
        for statement in imports.separated(statements):
            importing = any(isinstance(node, ast.alias) for node in ast.walk(statement))
            if stuck := self.announce(Path(place).name, statement.lineno, importing):
                self._pass_over(statement, place, Mishap(stuck))
            else:
                yield statement

    @contextmanager
    def surviving(self, statement: ast.stmt, place: str) -> Iterator[None]:
        """Note the statement's failure and go on. A demonstration is not run at length."""
        is_demo = place in self.own and self._demos is not None and statement in self._demos
        try:
            with Steps(self.own, self._demo_steps).counting() if is_demo else nullcontext():
                yield
        except BaseException as error:
            mishap = self.cause_of(error) or Mishap("", missing_module(error), error)
            # Once a demonstration is cut short, the next ones fail through no fault of their own.
            quietly = is_demo and (self._has_cut_a_demo or self._only_checks(statement, mishap))
            self._has_cut_a_demo |= isinstance(error, OutOfSteps)
            self._pass_over(statement, place, mishap._replace(note=_reason(error)), quietly)

    def _only_checks(self, statement: ast.stmt, mishap: Mishap) -> bool:
        """A file may end by running hingecheck on itself, which cannot work from in here."""
        is_ours = is_sealed_off(mishap.error) or "hingecheck." in ast.unparse(statement)
        return is_ours and not bound_names(statement) & self._wanted

    def _run_notebook(self, module: ModuleType, file: Path) -> None:
        cells, shell = notebook.cells(file), self._shell(module)
        statements = []
        for text in cells.values():
            with suppress(Exception):
                statements += ast.parse(shell.transform_cell(text)).body
        self.own, self._demos = set(cells), Demos(statements, self._wanted)
        for place, text in cells.items():
            if error := shell.run_at(place, text):
                mishap = Mishap(f"Passed over {place}: {describe(error)}")
                self._passed_over.append(mishap)
                self._lose(set(_DEFINED.findall(text)), mishap, are_definitions=True)
        # A cell that writes the solver to a file may be the only place where it stands.
        for name in filter(self.written.get, list(self.written)):
            with suppress(HingecheckError):
                file, taken = self._folder / name, set(vars(module))
                statements = self._parsed(module, file)
                new = [s for s in statements if (names := bound_names(s)) and not names & taken]
                self._run(module, file, new)

    def _as_python(self, module: ModuleType, text: str) -> str:
        """A script that was exported from a notebook may keep its magics."""
        try:
            ast.parse(text)
        except SyntaxError as error:
            if _MAGIC.search(error.text or ""):
                return self._shell(module).transform_cell(text)
        if "get_ipython()." in text:
            self._shell(module)
        return text

    def _shell(self, module: ModuleType) -> "Shell":
        from hingecheck.worker.shell import Shell  # IPython is slow to import

        return Shell.of(module, self)

    def _pass_over(
        self, statement: ast.stmt, place: str, mishap: Mishap, quietly: bool = False
    ) -> None:
        note = f"Passed over {Path(place).name}, line {statement.lineno}: {mishap.note}"
        mishap = mishap._replace(note=note)
        self._passed_over += [] if quietly else [mishap]
        self._lose(bound_names(statement), mishap, isinstance(statement, _DEFINITIONS))

    def _lose(self, names: set[str], mishap: Mishap, are_definitions: bool) -> None:
        self._lost_names |= dict.fromkeys(names, mishap)
        if names if are_definitions else names & self._wanted:
            self._lost_work.append(mishap)


def _reason(error: BaseException) -> str:
    if isinstance(error, OutOfSteps):
        return "It is a long demonstration, which no function of the file depends on."
    if isinstance(error, HingecheckError):
        return str(error)
    return removed_from_numpy(error) or describe(error)


def _packages_around(file: Path) -> dict[str, Path]:
    """The folders above the file that it imports from as packages, and where each is found."""
    dotted = re.findall(r"\b(?:from|import) +(\w+)\.", file.read_text("latin-1"))
    return {folder.name: folder.parent for folder in file.parents if folder.name in dotted}


def _module_name(file: Path, packages: Container[str]) -> str:
    """The file must not take the place of a module that it or we need, such as `random`."""
    if file.suffix.lower() == ".ipynb":
        return "__main__"
    if file.stem.isidentifier() and file.stem not in sys.modules and file.stem not in packages:
        other = importlib.util.find_spec(file.stem)
        if not other or other.origin == str(file):
            return file.stem
    return "solver_file"


def _package(folder: Path) -> str:
    """The package that relative imports in the folder start from."""
    inside_another = folder.parent != folder and (folder.parent / "__init__.py").exists()
    return f"{_package(folder.parent)}.{folder.name}" if inside_another else folder.name


def _source(file: Path) -> str:
    with suppress(SyntaxError, UnicodeError):
        if "\0" not in (text := importlib.util.decode_source(file.read_bytes())):
            return text
    raise HingecheckError(f"Python cannot read {file.name} as text. Save it as UTF-8.")
