"""The files in a folder or a zip, listed without being read or unpacked."""

import io
import os
import re
import time
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath

from hingecheck.errors import HingecheckError

MOST_BYTES, MOST_FILES = 200 << 20, 5_000  # of one submission
MOST_CLASS_BYTES, MOST_CLASS_FILES = 50 << 30, 500_000
_LITTER = re.compile(r"\..*|__MACOSX|__pycache__|venv|site-packages|Thumbs\.db|desktop\.ini")
_UTF8_NAME = 0x800


@dataclass(frozen=True)
class ListedFile:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    saved: float = 0  # when it was last changed, if that is known

    def at(self, *parts: str) -> "ListedFile":
        return replace(self, path=PurePosixPath(*parts))


def in_folder(folder: Path, leave_out: Sequence[Path] = ()) -> Iterator[ListedFile]:
    """Links below the top level are not followed: they could lead to another student's work."""

    def walk(here: Path) -> Iterator[ListedFile]:
        for path in _listed(here, leave_out):
            if path.is_symlink() and here != folder:
                continue
            if path.is_dir():
                yield from walk(path)
            elif path.is_file():
                status = path.stat()
                yield ListedFile(
                    _relative(path, folder), status.st_size, path.read_bytes, status.st_mtime
                )
            elif not path.exists():  # a broken link, which says so when it is read
                yield ListedFile(_relative(path, folder), 0, path.read_bytes)

    return walk(folder)


def folders(source: Path, leave_out: Sequence[Path]) -> list[PurePosixPath]:
    """Those at the top of a folder, or anywhere in a zip, even if they hold no file that counts."""
    if source.is_dir():
        return [_relative(path, source) for path in _listed(source, leave_out) if path.is_dir()]
    with zipfile.ZipFile(source) as archive:
        paths = [
            _path(_name(info).replace("\\", "/") + "file").parent for info in archive.infolist()
        ]
    return [PurePosixPath(*takewhile(_counts, path.parts)) for path in paths]


def in_zip(file: Path | io.BytesIO, name: str) -> list[ListedFile]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise HingecheckError(f"{name} cannot be read as a zip: {error}.") from None
    entries = []
    for info in archive.infolist():
        path = _path(_name(info).replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
            raise HingecheckError(f"{name} holds a path that leads out of it: {info.filename}")
        is_file = path.parts and not info.filename.endswith(("/", "\\"))
        if is_file and all(map(_counts, path.parts)):
            entries.append(
                ListedFile(path, info.file_size, partial(_unzip, archive, info), _saved(info))
            )
    return entries


def unpacked(entry: ListedFile) -> list[ListedFile]:
    """What it holds, if it is a zip."""
    if entry.path.suffix.lower() != ".zip":
        return []
    require_within([entry], "The submission", MOST_BYTES, MOST_FILES)
    return in_zip(io.BytesIO(entry.read()), entry.path.name)


def contents(entries: Sequence[ListedFile]) -> dict[str, bytes]:
    """One submission's files, with the zips among them unpacked."""
    require_within(entries, "The submission", MOST_BYTES, MOST_FILES)
    try:
        kept = [entry for entry in entries if entry.path.suffix.lower() != ".zip"]
        files = {str(entry.path): entry.read() for entry in kept}
        for entry in entries:
            inner = unpacked(entry)
            require_within(kept := kept + inner, "The submission", MOST_BYTES, MOST_FILES)
            folder, found = entry.path.parent, {file.path: file.read() for file in inner}
            # A zip that would replace another file gets a folder of its own, so both are seen.
            if any(files.get(str(folder / path), data) != data for path, data in found.items()):
                folder = entry.path
            files |= {str(folder / path): data for path, data in found.items()}
        return files
    except OSError as error:
        raise HingecheckError(f"Cannot read {error.filename}: {error.strerror}.") from None


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """The same files give the same bytes. Scripts are executable."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files:
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def require_within(
    entries: Sequence[ListedFile], name: str, most_bytes: int, most_files: int
) -> None:
    if sum(entry.size for entry in entries) > most_bytes:
        raise HingecheckError(f"{name} unpacks to over the limit of {most_bytes >> 20:,} MB.")
    if len(entries) > most_files:
        raise HingecheckError(f"{name} holds over the limit of {most_files:,} files.")


def _counts(name: str) -> bool:
    return not _LITTER.fullmatch(name)


def _saved(info: zipfile.ZipInfo) -> float:
    """A program that records no date writes the first that a zip can hold."""
    return time.mktime((*info.date_time, 0, 0, -1)) if info.date_time[0] > 1980 else 0


def _listed(folder: Path, leave_out: Sequence[Path]) -> list[Path]:
    excluded = {os.path.realpath(path) for path in leave_out}
    paths = [path for path in folder.iterdir() if _counts(path.name)]
    return sorted(path for path in paths if os.path.realpath(path) not in excluded)


def _relative(path: Path, folder: Path) -> PurePosixPath:
    return _path(os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace"))


def _name(info: zipfile.ZipInfo) -> str:
    # Many zip writers store UTF-8 names without saying so.
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name))


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)  # no more than it declared, even in a buffer
    except Exception as error:  # each compression method has errors of its own
        raise HingecheckError(f"{info.filename} cannot be unpacked: {error}.") from None
