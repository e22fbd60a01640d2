"""What `get_ipython()` gives a notebook. Only the magics that define names do anything."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

_RUN_THEIR_BODY = ("time", "timeit", "capture", "prun")
_WRITE = ("writefile", "file")


@dataclass
class Shell:
    run_text: Callable[[str], None]
    run_file: Callable[[str, bool], None]  # its name, and whether it shares the notebook's names
    written: dict[str, str]  # by file name. Nothing is written to the author's folder.

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run":
            flags, file = _arguments(line)
            self.run_file(file, "-i" in flags)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in _WRITE:
            flags, file = _arguments(line)
            before = self.written.get(file, "") if flags & {"-a", "--append"} else ""
            self.written[file] = before + body
        # A cell that writes the solver to a file may be the only place where it stands.
        if name in _RUN_THEIR_BODY or (name in _WRITE and file.endswith(".py")):
            self.run_text(body)

    def getoutput(self, command: str) -> list[str]:
        return []

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


def _arguments(line: str) -> tuple[set[str], str]:
    words = shlex.split(line.replace("\\", "/"))
    file = next((word for word in words if not word.startswith("-")), "")
    return set(words), file.removeprefix("./")
