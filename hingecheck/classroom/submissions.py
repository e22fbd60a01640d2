"""Who handed in what: a plain folder, or a download from Canvas or Moodle."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from hingecheck import archives
from hingecheck.archives import Entry
from hingecheck.classroom.lms import canvas, moodle
from hingecheck.classroom.lms.canvas import Upload
from hingecheck.classroom.lms.roster import Platform, Sender
from hingecheck.errors import HingecheckError
from hingecheck.worker.setup import FILE_TYPES


@dataclass
class Submission:
    sender: Sender
    entries: dict[PurePosixPath, Entry] = field(default_factory=dict)

    def add(self, entry: Entry, *path: str) -> None:
        self.entries[PurePosixPath(*path)] = entry.at(*path)

    def files(self) -> dict[str, bytes]:
        names = {path.name for path in self.entries}
        if names.intersection(canvas.TYPED + moodle.TYPED) and not any(map(_is_work, names)):
            raise HingecheckError("It is a link or typed text, and has no file of code.")
        return archives.contents(list(self.entries.values()))


def collect(
    source: Path,
    leave_out: Sequence[Path] = (),
    wanted: str = "",
    enrolled: Mapping[str, str] | None = None,
) -> tuple[list[Submission], list[str]]:
    """The submissions, and the names of the files that belong to none.

    The file that is `wanted` and the names `enrolled`, by id, settle doubts about Canvas's names.
    """
    entries = _entries(source, leave_out)
    uploads = _uploads(entries, enrolled or {})
    found = {s.sender.key: s for s in _from_canvas(uploads, wanted)}

    def handed_in(top: str) -> Submission:
        sender = _sender(top)
        return found.setdefault(sender.key, Submission(sender))

    strays = []
    for entry in entries:
        if entry in uploads:
            continue
        if owned := _owner(entry.path):
            handed_in(owned[0]).add(entry, *owned[1:])
        else:
            strays.append(entry.path.name)
    # An empty folder is a student who handed in nothing, and is not to vanish from the list.
    for folder in archives.sub_folders(source, leave_out):
        handed_in(folder)
    return _roll(source, found.values()), strays


def _owner(path: PurePosixPath) -> tuple[str, ...]:
    """The name that says whose file it is, and then its path among their files."""
    if len(path.parts) > 1:
        return path.parts
    if flat := moodle.folder(path.name):
        return path.name, flat.file or path.name
    return (path.stem, path.name) if _is_work(path.name) else ()


def _sender(top: str) -> Sender:
    if found := moodle.folder(top):
        name = found.name
        return Sender(name, name, found.id, platform=Platform.MOODLE, reply_to=found.reply_to)
    return Sender(top, top)


def _uploads(entries: Sequence[Entry], enrolled: Mapping[str, str]) -> dict[Entry, Upload]:
    """One student's hw_1_2_final.py does not make a folder a Canvas download."""
    loose = [e for e in entries if len(e.path.parts) == 1 and not moodle.folder(e.path.name)]
    uploads = {e: upload for e in loose if (upload := canvas.upload(e.path.name, enrolled))}
    others = sum(_is_work(entry.path.name) for entry in loose if entry not in uploads)
    return uploads if len(uploads) > others else {}


def _from_canvas(uploads: Mapping[Entry, Upload], wanted: str) -> Iterable[Submission]:
    found: dict[str, Submission] = {}
    # If two downloads lie in one folder, a later upload replaces an earlier one.
    for entry in sorted(uploads, key=lambda entry: int(uploads[entry].attachment or 0)):
        upload = uploads[entry]
        sender = Sender(upload.name, upload.name, upload.id, platform=Platform.CANVAS)
        submission = found.setdefault(upload.id, Submission(sender))
        submission.add(entry, upload.file)
        submission.sender.late |= upload.late
        if _is_work(upload.file) or not submission.sender.reply_to:
            submission.sender.reply_to = upload.reply_to
    for submission in found.values():
        entries = submission.entries
        for file, first in canvas.first_names(list(map(str, entries)), wanted).items():
            submission.add(entries[PurePosixPath(file)], first)
            if _is_work(file):  # data keeps both names, since the code may use either
                del entries[PurePosixPath(file)]
    return found.values()


def _roll(source: Path, submissions: Collection[Submission]) -> list[Submission]:
    if not submissions:
        raise HingecheckError(f"{source} holds no .py, .ipynb or .zip file and no sub-folder.")
    namesakes = Counter(submission.sender.name for submission in submissions)
    for sender in (submission.sender for submission in submissions):
        if sender.id and namesakes[sender.name] > 1:
            sender.student = f"{sender.name} ({sender.id})"
    return sorted(submissions, key=lambda submission: submission.sender.order)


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
    if len(tops) == 1 and len(entries[0].path.parts) > 1 and not moodle.folder(tops.pop()):
        # Someone zipped the folder, and not its contents.
        return [entry.at(*entry.path.parts[1:] or entry.path.parts) for entry in entries]
    return entries


def _is_work(name: str) -> bool:
    return name.lower().endswith((*FILE_TYPES, ".zip"))
