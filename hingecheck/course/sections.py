"""The tables of an assignment file."""

from pathlib import Path, PureWindowsPath
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from hingecheck.checking.diagnosis.causes import CAUSES
from hingecheck.checking.options import Amount, Rows, Terms
from hingecheck.course.materials import Materials, read
from hingecheck.kinds import KernelName
from hingecheck.problems.wider import MOST_ROWS
from hingecheck.validation import Word
from hingecheck.worker.setup import FILE_TYPES

PUBLIC_FILE, PRIVATE_FILE = "assignment.toml", "private.toml"

Worth = Annotated[float, Field(ge=0, strict=True)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]


ONE_EDIT = "one-edit"  # the cause of a failure that one small edit mends
# The most that a solver earns with this diagnosis, or if it fails this claim.
CEILINGS = {cause.id: cause.ceiling for cause in CAUSES.values() if cause.ceiling is not None}
CEILINGS |= dict.fromkeys(("inputs-unchanged", "history-free", "wider-problems"), 0.9)


class Table(BaseModel):
    model_config = Terms.model_config

    @model_validator(mode="before")
    @classmethod
    def _has_only_known_keys(cls, given: object) -> object:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(given, dict) and (unknown := given.keys() - keys):
            raise ValueError(f"there is no key {min(unknown)!r}; the keys are {', '.join(keys)}")
        return given


class SolverTable(Table, Terms):
    file: str = "svm.py"
    forbidden: tuple[Annotated[str, Field(pattern=r"^\w+(\.\w+)*$")], ...] = ()
    name: Annotated[str, Field(pattern=r"^([^\W\d][\w.]*)?$")] = ""
    kernel: Annotated[KernelName, Word] = KernelName.LINEAR  # or a solver could choose its own
    gamma: Amount = None
    degree: int | None = None
    coef0: int | float | None = None
    points: Worth = 100

    @field_validator("kernel")
    @classmethod
    def _can_be_set(cls, kernel: KernelName) -> KernelName:
        if kernel in (KernelName.SIGMOID, KernelName.FUNCTION):
            raise ValueError(
                f"an assignment's kernel is linear, rbf, poly or precomputed, not {kernel}"
            )
        return kernel


class ExerciseTable(Table):
    points: Worth
    function: str = ""
    textbook: bool = False  # it has the default objective, whatever the solver has


class WrittenTable(Table):
    """A part that a person marks."""

    points: Worth
    question: str = ""
    answer: str = ""  # a file's name or pattern, or else the words that head it in a notebook


def _inside(name: str) -> str:
    path = PureWindowsPath(name)
    if not name or path.anchor or ".." in path.parts:
        raise ValueError(f"{name!r} must lie in the assignment's folder")
    return path.as_posix()


FileName = Annotated[str, AfterValidator(_inside)]


class CourseTable(Table):
    """A course's own exercises. Its files are read along with it."""

    file: str  # which students hand in
    exercises: FileName = "exercises.py"
    model: FileName = "private_model.py"
    files: tuple[FileName, ...] = ()  # helpers and data, which each submission finds beside it
    prelude: str = ""
    settings: dict[str, object] = {}
    editions: dict[str, dict[str, object]] = {}  # each with the settings in which it differs
    accept: tuple[str, ...] = ()  # the editions that earn marks too
    _materials: Materials = PrivateAttr(Materials())

    @model_validator(mode="after")
    def _with_its_files(self, info: ValidationInfo) -> "CourseTable":
        if not self.model.lower().endswith(FILE_TYPES):
            raise ValueError(f"the model answer is a .py or .ipynb file, not {self.model!r}")
        if unknown := {*self.accept} - self.editions.keys():
            raise ValueError(f"it accepts {min(unknown)!r}, which is not one of its editions")
        for name, settings in self.editions.items():
            if unknown := settings.keys() - self.settings.keys():
                raise ValueError(
                    f"the edition {name} sets {min(unknown)}, which is not in settings"
                )
        folder = Path(info.context or "")
        try:
            compile(self.prelude, "prelude", "exec")
        except SyntaxError as error:
            raise ValueError(f"the prelude is not Python: {error}") from None
        self._materials = read(folder, self.exercises, self.files, self.model, PRIVATE_FILE)
        return self

    @property
    def materials(self) -> Materials:
        return self._materials


class Rubric(Table):
    """What turns a stored report into a score. Changing it needs no new run."""

    late_penalty: Share = 0
    forbidden_penalty: Share = 1  # of each part that calls a forbidden module
    ceiling: Annotated[Share, Field(lt=1)] = 0.98  # for a solver that fails any claim
    floor: Share = 0.5  # for one whose every answer is explained by one slip
    ceilings: dict[Annotated[str, Word], Share] = {}  # by cause or by failed claim

    @property
    def prices(self) -> dict[str, float]:
        return CEILINGS | self.ceilings


class LimitsTable(Table):
    call_seconds: Positive = 10
    total_seconds: Positive = 600
    memory_mb: Annotated[int, Field(ge=100, strict=True)] = 2048
    disk_mb: Annotated[int, Field(ge=1, strict=True)] = 500
    most_rows: Rows = MOST_ROWS  # stated, so that no grade hangs on how far a busy machine gets
