"""Writing the files that users ask for."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from hingecheck.errors import HingecheckError


def require_apart(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse an output that would replace an input, another output, or anyone's code."""
    taken = dict.fromkeys(map(_identity, filter(None, inputs)), "is an input")
    for path in filter(None, outputs):
        identity = _identity(path)
        if isinstance(identity, tuple):
            if not path.is_file():
                continue  # /dev/stdout can take any number, and `write` refuses a folder
            if path.suffix.lower() in (".py", ".ipynb"):  # a solver may import any of them
                taken.setdefault(identity, "holds code")
        if clash := taken.get(identity):
            raise HingecheckError(f"{path} {clash}, and would be overwritten. Name another file.")
        taken[identity] = "is named for two outputs"


def _identity(path: Path) -> tuple[int, int] | str:
    """The same for every name of one file, whether or not it exists."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def write(path: Path, content: str | bytes) -> None:
    """Write the whole file or leave it as it was."""
    data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{os.getpid()}.partial")
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise HingecheckError(f"Cannot write {path}: {error.strerror}.") from None


def write_json(path: Path, document: object) -> None:
    write(path, as_json(document))


def as_json(document: object) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
