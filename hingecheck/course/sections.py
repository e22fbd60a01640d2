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

from hingecheck.checking.options import Amount, Rows, Terms
from hingecheck.claims import catalogue
from hingecheck.course.materials import Materials, read
from hingecheck.kinds import KernelName
from hingecheck.problems.wider import MOST_ROWS
from hingecheck.validation import Word

PUBLIC_FILE, PRIVATE_FILE = "assignment.toml", "private.toml"

Worth = Annotated[float, Field(ge=0, strict=True)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]


# The diagnoses which show that the solver is right but for one slip, and the most that each earns.
MISTAKES = {
    **dict.fromkeys(("scaled-c", "ignores-row"), 0.7),
    **dict.fromkeys(("bias-sign", "flipped-sign", "rescaled-data"), 0.55),
    **dict.fromkeys(("mean-loss", "inverse-c", "ignores-c"), 0.55),
    **dict.fromkeys(
        ("penalised-bias", "no-bias", "free-bias", "squared-hinge", "plain-hinge"), 0.55
    ),
    **dict.fromkeys(("wrong-alpha", "rounded"), 0.9),
}
CEILINGS = MISTAKES | dict.fromkeys(
    ("wrong-bias", "inputs-unchanged", "history-free", "wider-problems"), 0.9
)
_WITHOUT_A_CEILING = ("not-converged", "loose-tolerance")  # they come in all sizes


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
    partial_credit: tuple[Share, Share, Share] = (0.9, 0.3, 0.1)

    @model_validator(mode="after")
    def _credit_falls(self) -> "SolverTable":
        if list(self.partial_credit) != sorted(self.partial_credit, reverse=True):
            raise ValueError("partial_credit must run from the largest share to the smallest")
        return self


class ExerciseTable(Table):
    points: Worth
    function: str = ""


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
    model: Annotated[FileName, Field(pattern=r"\.py$")] = "private_model.py"
    files: tuple[FileName, ...] = ()  # helpers and data, which each submission finds beside it
    prelude: str = ""
    settings: dict[str, object] = {}
    _materials: Materials = PrivateAttr(Materials())

    @model_validator(mode="after")
    def _with_its_files(self, info: ValidationInfo) -> "CourseTable":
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
    forbidden_penalty: Share = 0
    ceiling: Annotated[Share, Field(lt=1)] = 0.98  # for a solver that fails any claim
    floor: Share = 0.5  # for one whose every answer is explained by one of the MISTAKES
    ceilings: dict[Annotated[str, Word], Share] = CEILINGS  # by diagnosis or by failed claim

    @field_validator("ceilings")
    @classmethod
    def _add_to_the_usual(cls, given: dict[str, float]) -> dict[str, float]:
        known = [*CEILINGS, *_WITHOUT_A_CEILING, *(c.id for c in catalogue.claims().laws)]
        if unknown := given.keys() - known:
            raise ValueError(
                f"{min(unknown)!r} is not the id of a diagnosis or of a solver's claim"
            )
        return CEILINGS | given


class LimitsTable(Table):
    call_seconds: Positive = 10
    total_seconds: Positive = 600
    memory_mb: Annotated[int, Field(ge=100, strict=True)] = 2048
    disk_mb: Annotated[int, Field(ge=1, strict=True)] = 500
    most_rows: Rows = MOST_ROWS  # stated, so that no grade hangs on how far a busy machine gets
