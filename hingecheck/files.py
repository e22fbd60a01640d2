"""Writing the files that users ask for."""

import json
import os
from pathlib import Path

from hingecheck.errors import HingecheckError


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
    write(path, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n")
