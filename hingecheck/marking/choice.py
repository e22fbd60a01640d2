"""Which of a submission's files to judge."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from hingecheck.worker.setup import FILE_TYPES

MOST_CANDIDATES = 10
# What Canvas adds to the name of a file that was handed in before.
RENAMED = re.compile(r"-(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{1,3})(?=(\.\w+)+$)")


def candidates(files: Iterable[str], wanted: str) -> list[str]:
    """The files that may hold the solver, likeliest first.

    The one that was asked for stands alone, unless it has a namesake or a numbered copy.
    """
    code = [PurePosixPath(file) for file in files if file.lower().endswith(FILE_TYPES)]
    asked = PurePosixPath(wanted.lower())

    def unlikeliness(path: PurePosixPath) -> tuple[object, ...]:
        stem = path.stem.lower()
        aside = bool(re.search(r"test|demo|plot|util|setup|__init__|old|copy", stem))
        named = path.name.lower() == asked.name, stem == asked.stem
        return not named[0], not named[1], aside, "svm" not in stem, len(path.parts), str(path)

    code.sort(key=unlikeliness)
    if code and code[0].name.lower() == asked.name:
        code[1:] = filter(lambda path: _is_copy(path.name, code[0].name), code[1:])
    return [str(path) for path in code[:MOST_CANDIDATES]]


def _is_copy(file: str, of: str) -> bool:
    return of.lower() in (file.lower(), RENAMED.sub("", file).lower())
