"""Who handed in what: a plain folder, or a download from Canvas or Moodle."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from hingecheck.errors import HingecheckError
from hingecheck.grading import archives
from hingecheck.grading.archives import Entry
from hingecheck.solvers.target import FILE_TYPES

MOST_CANDIDATES = 10

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?:(?P<late>LATE|late)_)?(?P<id>anon_[A-Za-z0-9]+|\d+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_RESUBMITTED = re.compile(r"^([^.]+?)(?:-\d{1,3})+(?=\.)")


@dataclass
class Submission:
    student: str  # unique in the class
    name: str  # as the download spells it
    id: str = ""  # on Canvas or Moodle
    late: bool = False
    entries: dict[PurePosixPath, Entry] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return self.id or f"/{self.name}"

    def holding(self, entry: Entry) -> "Submission":
        return replace(self, entries={entry.path: entry})

    def files(self) -> dict[str, bytes]:
        return archives.contents(list(self.entries.values()))


def collect(source: Path, leave_out: Sequence[Path] = ()) -> tuple[list[Submission], list[str]]:
    """The submissions, and the names of the files that belong to none."""
    entries = _entries(source, leave_out)
    layouts = [_moodle, _plain]
    if _is_from_canvas(entries):
        layouts.insert(1, _canvas)
        entries.sort(key=_upload_number)  # so that a later upload replaces an earlier one
    found: dict[str, Submission] = {}
    strays = []
    for entry in entries:
        if piece := next(filter(None, (layout(entry) for layout in layouts)), None):
            whole = found.setdefault(piece.key, piece)
            whole.late |= piece.late
            whole.entries |= piece.entries
        else:
            strays.append(entry.path.name)
    # An empty folder is a student who handed in nothing, and is not to vanish from the list.
    for empty in map(_owner, archives.sub_folders(source, leave_out)):
        found.setdefault(empty.key, empty)
    if not found:
        raise HingecheckError(f"{source} holds no .py, .ipynb or .zip file and no sub-folder.")
    return _roll(found.values()), strays


def _moodle(entry: Entry) -> Submission | None:
    top, *below = entry.path.parts
    match = _MOODLE.fullmatch(top)
    return _owner(top).holding(entry.at(*below or [match["file"] or top])) if match else None


def _canvas(entry: Entry) -> Submission | None:
    if len(entry.path.parts) > 1 or not (match := _CANVAS.fullmatch(entry.path.name)):
        return None
    name = match["id"] if match["name"] in (None, "", "LATE") else match["name"]
    sender = Submission(name, name, match["id"], bool(match["late"]) or match["name"] == "LATE")
    return sender.holding(entry.at(_RESUBMITTED.sub(r"\1", match["file"] or match[0])))


def _plain(entry: Entry) -> Submission | None:
    top, *below = entry.path.parts
    if below:
        return Submission(top, top).holding(entry.at(*below))
    return Submission(entry.path.stem, entry.path.stem).holding(entry) if _is_work(top) else None


def _owner(folder: str) -> Submission:
    if match := _MOODLE.fullmatch(folder):
        return Submission(match["name"], match["name"], match["id"])
    return Submission(folder, folder)


def _is_from_canvas(entries: Sequence[Entry]) -> bool:
    """One student's hw_1_2_final.py does not make a folder a Canvas download."""
    loose = [entry.path.name for entry in entries if len(entry.path.parts) == 1]
    return sum(1 if _CANVAS.fullmatch(name) else -_is_work(name) for name in loose) > 0


def _roll(submissions: Collection[Submission]) -> list[Submission]:
    namesakes = Counter(submission.name for submission in submissions)
    for submission in submissions:
        if submission.id and namesakes[submission.name] > 1:
            submission.student = f"{submission.name} ({submission.id})"
    return sorted(submissions, key=lambda s: (s.student.casefold(), s.student))


def candidates(files: Iterable[str], wanted: str) -> list[str]:
    """The files that may hold the solver, likeliest first. The one that was asked for is alone."""
    code = [PurePosixPath(file) for file in files if file.lower().endswith(FILE_TYPES)]
    asked = PurePosixPath(wanted.lower())

    def unlikeliness(path: PurePosixPath) -> tuple[object, ...]:
        stem = path.stem.lower()
        aside = bool(re.search(r"test|demo|plot|util|setup|__init__|old|copy", stem))
        named = path.name.lower() == asked.name, stem == asked.stem
        return not named[0], not named[1], aside, "svm" not in stem, len(path.parts), str(path)

    code.sort(key=unlikeliness)
    exact = code and code[0].name.lower() == asked.name
    return [str(path) for path in code[: 1 if exact else MOST_CANDIDATES]]


def _entries(source: Path, leave_out: Sequence[Path]) -> list[Entry]:
    try:
        if source.is_dir():
            return list(archives.in_folder(source, leave_out))
        entries = archives.in_zip(source, str(source))
    except OSError as error:
        raise HingecheckError(f"Cannot read {error.filename}: {error.strerror}.") from None
    limits = archives.MOST_CLASS_BYTES, archives.MOST_CLASS_FILES
    archives.require_within(entries, str(source), *limits)
    tops = {entry.path.parts[0] for entry in entries}
    if len(tops) == 1 and len(entries[0].path.parts) > 1 and not _MOODLE.fullmatch(tops.pop()):
        # Someone zipped the folder, and not its contents.
        return [entry.at(*entry.path.parts[1:] or entry.path.parts) for entry in entries]
    return entries


def _is_work(name: str) -> bool:
    return name.lower().endswith((*FILE_TYPES, ".zip"))


def _upload_number(entry: Entry) -> int:
    match = _CANVAS.fullmatch(entry.path.name)
    return int(match["upload"] or 0) if match else 0
