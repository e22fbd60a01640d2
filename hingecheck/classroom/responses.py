"""Find what a student wrote or drew for a part that a person marks. Nothing is run."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from hingecheck import files as disk
from hingecheck.marking.exam import Files
from hingecheck.marking.graded import Response

FOLDER = "written"
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_DOCUMENTS = (".pdf", ".docx", ".odt")  # any other file is shown as text, and so cannot run
_TEXTS = (".md", ".txt", ".tex", ".py")
_MAIN = "if __name__"  # in a script, no answer goes on past this
_TYPES = {"image/png": ".png", "image/jpeg": ".jpg", "image/svg+xml": ".svg"}
_MOST_CELLS, _MOST_LINES, _MOST_CHARACTERS, _MOST_RESPONSES = 4, 40, 10_000, 12

Cell = Mapping[str, Any]


class Finder:
    def __init__(self, markers: Mapping[str, str], folder: Path) -> None:
        """`markers` has, by part, a pattern for a file's name or the words that head the answer."""
        self._markers, self._folder = markers, folder

    def responses(self, files: Files) -> dict[str, list[Response]]:
        return {
            part: [*self._files(files, marker)][:_MOST_RESPONSES]
            or [*self._passages(files, marker)][:_MOST_RESPONSES]
            for part, marker in self._markers.items()
        }

    def _files(self, files: Files, marker: str) -> Iterator[Response]:
        patterns = [f"{at}{marker.lower()}{suffix}" for at in ("", "*/") for suffix in ("", ".*")]
        named = {
            data: name  # so that a file which goes by two names is shown once
            for name, data in files.items()
            if any(fnmatch(name.lower(), pattern) for pattern in patterns)
        }
        for data, name in named.items():
            suffix = PurePosixPath(name).suffix.lower()
            if suffix in PICTURES + _DOCUMENTS:
                yield Response(name, attachment=self._saved(data, suffix))
            elif suffix == ".ipynb":
                yield from self._shown(name, list(enumerate(_cells(data), 1)))
            else:
                yield Response(name, _clipped(data.decode("utf-8-sig", errors="replace")))

    def _passages(self, files: Files, marker: str) -> Iterator[Response]:
        others = [other for other in self._markers.values() if other != marker]
        for name, data in sorted(files.items()):
            if name.lower().endswith(".ipynb"):
                yield from self._shown(name, _marked_cells(_cells(data), marker, others))
            elif name.lower().endswith(_TEXTS):
                lines = data.decode("utf-8-sig", errors="replace").splitlines()
                if found := _from_marker(lines, marker, [*others, _MAIN], _MOST_LINES):
                    text = "\n".join(lines[n] for n in found)
                    yield Response(f"{name}, line {found[0] + 1}", _clipped(text))

    def _shown(self, name: str, cells: Sequence[tuple[int, Cell]]) -> Iterator[Response]:
        for number, cell in cells:
            source = f"{name}, cell {number}"
            # A notebook that is damaged shows as much as can be read.
            with suppress(AttributeError, TypeError, ValueError):
                outputs = cell.get("outputs", [])
                texts = [o.get("text") or o.get("data", {}).get("text/plain") for o in outputs]
                if text := "\n".join(map(_joined, [cell.get("source"), *texts])).strip():
                    yield Response(source, _clipped(text))
                for data in (
                    *(o.get("data", {}) for o in outputs),
                    *cell.get("attachments", {}).values(),
                ):
                    if kind := next((kind for kind in _TYPES if kind in data), None):
                        content = _joined(data[kind])
                        picture = content.encode() if "svg" in kind else base64.b64decode(content)
                        yield Response(source, attachment=self._saved(picture, _TYPES[kind]))

    def _saved(self, data: bytes, suffix: str) -> str:
        path = f"{FOLDER}/{hashlib.sha256(data).hexdigest()[:16]}{suffix}"
        if not (self._folder / path).exists():
            disk.write(self._folder / path, data)
        return path


def _cells(notebook: bytes) -> list[Cell]:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return [cell for cell in json.loads(notebook)["cells"] if isinstance(cell, dict)]
    return []


def _marked_cells(
    cells: Sequence[Cell], marker: str, others: Sequence[str]
) -> list[tuple[int, Cell]]:
    """Those that have the marker as a tag or as nbgrader's id, or else those that it heads."""

    def tags(cell: Cell) -> list[str]:
        return [m for m in (marker, *others) if json.dumps(m) in json.dumps(cell.get("metadata"))]

    found = [n for n, cell in enumerate(cells) if marker in tags(cell)]
    texts = [
        "".join(f"# {tag} " for tag in tags(cell)) + _joined(cell.get("source")) for cell in cells
    ]
    return [(n + 1, cells[n]) for n in found or _from_marker(texts, marker, others, _MOST_CELLS)]


def _from_marker(pieces: Sequence[str], marker: str, others: Sequence[str], most: int) -> range:
    """From the piece that the marker heads, up to the next part's marker.

    A piece that only mentions it, as a table of contents does, is the second choice.
    """
    having = [n for n, piece in enumerate(pieces) if _holds(piece, marker)]
    if not having:
        return range(0)
    start = next((n for n in having if _holds(pieces[n], marker, at_start=True)), having[0])
    following = range(start + 1, min(start + most, len(pieces)))
    end = (n for n in following if any(_holds(pieces[n], o, at_start=True) for o in others))
    return range(start, next(end, following.stop))


def _holds(text: str, marker: str, at_start: bool = False) -> bool:
    before = r"\A\W*" if at_start else r"(?<!\w)"
    if marker.isidentifier():  # code may use it too, so it counts only as a heading or a comment
        before = r"\A\s*[#*]\W*"
    words = r"\s+".join(map(re.escape, marker.split()))
    return bool(re.search(rf"{before}{words}(?![^\W_]|\.\d)", text, re.IGNORECASE))


def _joined(text: object) -> str:
    """A notebook may store text as a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")


def _clipped(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}\n… (cut short)"
