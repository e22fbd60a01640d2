"""Who handed in what: a plain folder, or a download from a learning platform."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from hingecheck import archives
from hingecheck.archives import ListedFile
from hingecheck.classroom.names import alphabetical
from hingecheck.classroom.platform import Clues, Upload, is_work, platforms
from hingecheck.errors import HingecheckError
from hingecheck.marking.graded import Sender
from hingecheck.marking.score import Flag

_NOTHING = ".nothing"  # stands in a folder, so that a student who handed in no file has a row


@dataclass
class Submission:
    sender: Sender
    entries: dict[str, ListedFile] = field(
        default_factory=dict
    )  # by the path among the student's files
    uploads: dict[PurePosixPath, Upload] = field(default_factory=dict)  # by the path in the class
    flags: dict[Flag, str] = field(default_factory=dict)

    @property
    def number(self) -> int:
        return max(upload.number for upload in self.uploads.values())

    @property
    def saved(self) -> float:
        return max((entry.saved for entry in self.entries.values()), default=0)

    def files(self) -> dict[str, bytes]:
        if any(u.typed for u in self.uploads.values()) and not any(map(is_work, self.entries)):
            raise HingecheckError("It is a link or typed text, and has no file of code.")
        return archives.contents([entry.at(file) for file, entry in self.entries.items()])

    def add(self, entry: ListedFile, upload: Upload) -> None:
        """Uploads come in the platform's order, so of two with one name the later stands."""
        sender, file = self.sender, upload.file
        self.uploads[entry.path] = upload
        if entry.path.name == _NOTHING:
            return
        if (other := self.entries.get(file)) and upload.number:
            self.flags[Flag.OTHER_WORK] = f"{entry.path} is a later upload than {other.path}."
        elif other:
            file = str(entry.path)
        self.entries |= {name: entry for name in (file, upload.alias) if name}
        sender.late = sender.late_on_platform = sender.late or upload.late
        if is_work(file) or not sender.reply_to:
            sender.reply_to = upload.reply_to


def collect(
    source: Path, leave_out: Sequence[Path] = (), clues: Clues | None = None
) -> tuple[list[Submission], list[str]]:
    """The submissions, and the names of the files that belong to none."""
    clues = clues or Clues()
    entries = _entries(source, leave_out, clues)
    found: dict[str, Submission] = {}
    uploads = sorted(_uploads(source, list(entries), clues), key=lambda each: each[2].number)
    for platform, path, upload in uploads:
        sender = Sender(upload.name, upload.name, upload.id, platform)
        submission = found.setdefault(sender.key, Submission(sender))
        _require_the_same(submission.sender, sender)
        submission.add(entries[path], upload)
    if not found:
        raise HingecheckError(f"{source} holds no .py, .ipynb or .zip file and no sub-folder.")
    owners = Counter(path for submission in found.values() for path in submission.uploads)
    assert set(owners.values()) == {1}, "a file is in two submissions"
    for submission in found.values():
        if not submission.sender.platform:
            _look_into(submission, clues)
    return _roll(found.values()), [str(path) for path in entries if path not in owners]


def _uploads(
    source: Path, paths: Sequence[PurePosixPath], clues: Clues
) -> Iterator[tuple[str, PurePosixPath, Upload]]:
    """With the name of the platform, which is empty for a file that is named after its student."""
    for platform in platforms().values():
        uploads = platform.uploads(paths, clues)
        yield from ((platform.name, path, upload) for path, upload in uploads.items())
        paths = [path for path in paths if path not in uploads]
    loose = [path for path in paths if len(path.parts) == 1]
    students = {path.stem for path in loose if is_work(path.name)}
    students |= {path.parts[0] for path in paths if len(path.parts) > 1}
    if len(students) > 1 and (asked := _asked_for(loose, clues)):
        raise HingecheckError(
            f"{source / asked} has the name that the assignment asks for, which does not say "
            "whose it is. Put each student's files in a folder that is named after them."
        )
    for path in paths:
        if len(path.parts) > 1:
            yield "", path, Upload(path.parts[0], "", "/".join(path.parts[1:]))
        elif path.stem in students:
            yield "", path, Upload(path.stem, "", path.name)


def _asked_for(paths: Collection[PurePosixPath], clues: Clues) -> str:
    wanted = PurePosixPath(clues.wanted).name.lower()
    return next((path.name for path in paths if path.name.lower() == wanted), "")


def _require_the_same(known: Sender, sender: Sender) -> None:
    if (known.name, known.platform) != (sender.name, sender.platform):
        raise HingecheckError(
            f"{known.name} and {sender.name} both have the id {sender.id}, so whose work is whose "
            "cannot be told. Give one download at a time."
        )


def _look_into(submission: Submission, clues: Clues) -> None:
    """A folder or a zip that is named like one student may hold the work of several."""
    name, paths = submission.sender.name, list(map(PurePosixPath, submission.entries))
    for entry in submission.entries.values():
        with suppress(HingecheckError, OSError):  # which its grade will give as the reason
            paths += [inner.path for inner in archives.unpacked(entry)]
    for platform in platforms().values():
        with suppress(HingecheckError):
            inside = [u for u in platform.uploads(paths, clues).values() if is_work(u.file)]
            if len({u.id for u in inside}) > 1 and len({u.name for u in inside}) > 1:
                break
    else:
        tops = sorted({path.parts[0] for path in submission.uploads if is_work(path.name)})
        if len(tops) > 1:
            both = " and ".join(tops)
            submission.flags[Flag.CHOSEN_FILE] = f"{both} were taken for one student's work."
        return
    raise HingecheckError(
        f"{name} holds a download from {platform.name} with several students' work. "
        "Give it to grade by itself."
    )


def _roll(submissions: Collection[Submission]) -> list[Submission]:
    namesakes = Counter(submission.sender.name for submission in submissions)
    for sender in (submission.sender for submission in submissions):
        if sender.id and namesakes[sender.name] > 1:
            sender.student = f"{sender.name} ({sender.id})"
    return sorted(submissions, key=lambda submission: alphabetical(submission.sender.student))


def _entries(
    source: Path, leave_out: Sequence[Path], clues: Clues
) -> dict[PurePosixPath, ListedFile]:
    try:
        if source.is_dir():
            entries = list(archives.in_folder(source, leave_out))
        else:
            entries = archives.in_zip(source, str(source))
            limits = archives.MOST_CLASS_BYTES, archives.MOST_CLASS_FILES
            archives.require_within(entries, str(source), *limits)
        folders = archives.folders(source, leave_out)
    except OSError as error:
        raise HingecheckError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if twice := [path for path, n in Counter(entry.path for entry in entries).items() if n > 1]:
        raise HingecheckError(f"{source} holds two files called {twice[0]}. Rename one of them.")
    if source.is_file() and _is_wrapped([entry.path for entry in entries], clues):
        entries = [entry.at(*entry.path.parts[1:]) for entry in entries]
        folders = [PurePosixPath(*folder.parts[1:]) for folder in folders]
    filled = {entry.path.parts[0] for entry in entries}
    empty = {folder.parts[0] for folder in folders if folder.parts} - filled
    entries += [ListedFile(PurePosixPath(name, _NOTHING), 0, bytes) for name in sorted(empty)]
    return {entry.path: entry for entry in entries}


def _is_wrapped(paths: Sequence[PurePosixPath], clues: Clues) -> bool:
    """Whether someone zipped the class's folder, and not its contents or one student's folder."""
    if len({path.parts[0] for path in paths}) != 1 or any(len(path.parts) == 1 for path in paths):
        return False
    is_a_students = _asked_for([path for path in paths if len(path.parts) == 2], clues)
    return not (is_a_students or any(p.uploads(paths, clues) for p in platforms().values()))
