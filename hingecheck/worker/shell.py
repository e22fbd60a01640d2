"""IPython's own shell, with shell commands, plots and timing switched off."""

import ast
import re
import shlex
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, TypeAlias

from traitlets.config import Config

from hingecheck.worker.values import Theirs

if TYPE_CHECKING:
    from hingecheck.worker.script import Scripts

    InteractiveShell: TypeAlias = Theirs  # much of it has no annotations
    ExecutionResult: TypeAlias = Theirs
else:
    from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

_SWITCHED_OFF = {
    *("timeit", "debug", "pdb", "edit", "autoreload", "aimport", "load_ext", "reload_ext"),
    *("script", "sh", "bash", "cmd", "perl", "ruby", "python", "python2", "python3", "pypy"),
}
# Under one of these, the cell is plain code whose lines should keep their numbers.
_ONLY_WATCHES = re.compile(r"\A(\s*)(%%(?:time|capture|prun)\b)")


class Shell(InteractiveShell):  # type: ignore[misc]
    scripts: "Scripts"
    _place = ""

    @classmethod
    def of(cls, module: ModuleType, scripts: "Scripts") -> "Shell":
        cls.clear_instance()
        config = Config({"HistoryManager": {"enabled": False}})
        shell: Shell = cls.instance(user_module=module, config=config)
        shell.scripts = scripts
        shell.compile.get_code_name = lambda *_: shell._place
        return shell

    def run_at(self, place: str, text: str) -> BaseException | None:
        """Run a cell. The error, if it could not even start."""
        self._place = place
        error: BaseException | None = self.run_cell(text, silent=True).error_before_exec
        return error

    def transform_cell(self, raw_cell: str) -> str:
        text = _ONLY_WATCHES.sub(r"\1# \2", raw_cell)
        blank = text[: len(text) - len(text.lstrip())].count("\n")  # which IPython drops
        return "\n" * blank + str(super().transform_cell(text))

    async def run_ast_nodes(self, nodes: list[ast.stmt], place: str, **options: Theirs) -> bool:
        """Go on after an error, as someone at the notebook would."""
        self._place = f"{place}'s input"  # for the cells that a magic runs
        for statement in self.scripts.to_run(nodes, place):
            with self.scripts.surviving(statement, place):
                outcome = options["result"] = ExecutionResult(None)
                await super().run_ast_nodes([statement], place, **options)
                outcome.raise_error()
        return False

    def run_line_magic(self, name: str, line: str, _stack_depth: int = 1) -> Theirs:
        if name in _SWITCHED_OFF:
            return None
        if name == "run" and (file := _file_in(line)) in self.scripts.written:
            return self.scripts.run_file(self.user_module, Path(file))
        return super().run_line_magic(name, line, _stack_depth + 1)

    def run_cell_magic(self, name: str, line: str, cell: str) -> Theirs:
        if name in _SWITCHED_OFF:
            return None
        if name in ("writefile", "file"):
            # Checking a notebook must not overwrite its author's files.
            written, file = self.scripts.written, _file_in(line)
            if file.endswith(".py"):
                appends = {"-a", "--append"} & set(line.split())
                written[file] = written.get(file, "") + cell if appends else cell
            if file.endswith(".py") or (Path(file).exists() and file not in written):
                return None
            written[file] = ""
        return super().run_cell_magic(name, line, cell)

    def getoutput(self, *_: object, **__: object) -> list[str]:
        return []

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        return None, "agg"

    def _nothing(self, *_: object, **__: object) -> None:
        pass

    system = enable_gui = ask_exit = showtraceback = init_virtualenv = _nothing


def _file_in(line: str) -> str:
    words = shlex.split(line.replace("\\", "/"))
    return next((word for word in words if not word.startswith("-")), "").removeprefix("./")
