"""What a learning platform must tell us. Each module of `lms` defines one, as `PLATFORM`."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import PurePosixPath

from hingecheck.classroom import lms
from hingecheck.classroom.roster import Roster
from hingecheck.classroom.sheet import Sheet
from hingecheck.marking.graded import Graded, Sender
from hingecheck.worker.setup import FILE_TYPES


@dataclass(frozen=True)
class Upload:
    """What the name of a file in a platform's download says."""

    name: str  # of a student or a team
    id: str
    file: str  # its path among their files
    late: bool = False
    number: int = 0  # higher for a later upload, on a platform that counts them
    reply_to: str = ""  # the name in feedback.zip that reaches them
    typed: bool = False  # it stands for a link, or for text typed into the platform
    alias: str = ""  # another name that the student's code may know it by


@dataclass(frozen=True)
class Clues:
    """What settles doubts about the names in a download."""

    wanted: str = ""  # the file that the assignment asks for
    enrolled: Mapping[str, str] = field(default_factory=dict)  # the gradebook's names, by id


class Platform:
    name = ""
    has_late_policy = False  # it may deduct for lateness from the mark that we upload
    dates_its_download = True  # or else only its gradebook says what is late
    has_plain_names = False  # which other files could have too, so it is asked last

    def uploads(self, paths: Sequence[PurePosixPath], clues: Clues) -> dict[PurePosixPath, Upload]:
        """Those of a class's files that are named as in this platform's download."""
        raise NotImplementedError

    def is_header(self, cells: Sequence[str], column: str | None) -> bool:
        """Whether this row, in lower case, heads its gradebook. `column` is from --column."""
        return False

    def roster(self, sheet: Sheet, column: str | None, title: str) -> Roster:
        raise NotImplementedError

    def reaches(self, sender: Sender) -> bool:
        """Whether feedback under the name `reply_to` is sure to go to them and to nobody else."""
        return bool(sender.reply_to)

    def feedback(self, graded: Graded, reply_to: str) -> bytes:
        return graded.to_html().encode()


def platforms() -> dict[str, Platform]:
    modules = pkgutil.iter_modules(lms.__path__, f"{lms.__name__}.")
    found: list[Platform] = [import_module(module.name).PLATFORM for module in modules]
    return {p.name: p for p in sorted(found, key=lambda platform: platform.has_plain_names)}


def is_work(name: str) -> bool:
    return name.lower().endswith((*FILE_TYPES, ".zip"))
