"""Everything that can be said about a check."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from hingecheck.errors import HingecheckError
from hingecheck.problems.pool import Posing
from hingecheck.solvers.running import Limits, Profile
from hingecheck.solvers.setup import Convention, Objective, Setup
from hingecheck.verdict.formulation import Bias, Formulation, KernelName, Loss
from hingecheck.verdict.rule import Accuracy

Choice = TypeVar("Choice", bound=StrEnum)

SECONDS, MEGABYTES = 10.0, 2048
DATA_SECONDS, DATA_MEGABYTES = 600.0, 8192  # for the user's own data


@dataclass(frozen=True)
class Options:
    params: Mapping[str, Any] = field(default_factory=dict)
    accuracy: Accuracy = Accuracy.STANDARD
    seed: int = 0
    stress: bool = False
    library: bool = False
    timeout: float | None = None
    memory: int | None = None
    total_timeout: float | None = None
    loss: Loss = Loss.HINGE
    bias: Bias = Bias.FREE
    objective: Objective = Objective.C_SUM
    cost_name: str = ""
    conventions: Sequence[Convention] = ()
    kernel: KernelName | None = None  # None takes the solver's word
    gamma: float | None = None
    degree: int | None = None
    coef0: float | None = None
    exercises: Mapping[str, str] = field(default_factory=dict)
    forbidden: Sequence[str] = ()  # modules whose use the report is to name
    claims: Sequence[str] = ()
    problems: Sequence[Mapping[str, Any]] = ()
    data: Mapping[str, Any] | None = None
    known: Path | str | None = None

    def __post_init__(self) -> None:
        def listed(value: Any) -> tuple[Any, ...]:
            return (value,) if isinstance(value, str | Mapping) else tuple(value)

        exercises = self.exercises
        settled = {
            "accuracy": choice(Accuracy, self.accuracy),
            "loss": choice(Loss, self.loss),
            "bias": choice(Bias, self.bias),
            "objective": choice(Objective, self.objective),
            "kernel": self.kernel and choice(KernelName, self.kernel),
            "conventions": tuple(choice(Convention, word) for word in listed(self.conventions)),
            "forbidden": listed(self.forbidden),
            "claims": listed(self.claims),
            "problems": listed(self.problems),
            "exercises": exercises
            if isinstance(exercises, Mapping)
            else dict.fromkeys(listed(exercises), ""),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        for name in ("timeout", "memory", "total_timeout", "gamma"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
                raise HingecheckError(f"{name} must be a positive number, not {value!r}.")
        if not isinstance(self.seed, int) or self.seed < 0:
            raise HingecheckError(f"seed must be a whole number from 0 up, not {self.seed!r}.")

    @staticmethod
    def of(given: Mapping[str, Any]) -> "Options":
        names = [option.name for option in fields(Options)]
        if unknown := given.keys() - names:
            raise HingecheckError(
                f"There is no option {min(unknown)}. The solver's own arguments go in params; "
                f"the options are {', '.join(names)}."
            )
        return Options(**given)

    @property
    def form(self) -> Formulation:
        return Formulation(self.loss, self.bias)

    @property
    def limits(self) -> Limits:
        seconds, megabytes = (DATA_SECONDS, DATA_MEGABYTES) if self.data else (SECONDS, MEGABYTES)
        return Limits(self.timeout or seconds, int(self.memory or megabytes), self.total_timeout)

    @property
    def setup(self) -> Setup:
        return Setup(
            params=dict(self.params),
            conventions=tuple(self.conventions),
            objective=self.objective,
            cost_name=self.cost_name,
            exercises=dict(self.exercises),
            forbidden=tuple(self.forbidden),
        )

    def posing(self, profile: Profile) -> Posing:
        """The kind of problem to pose: as declared, or else as the solver's own settings say."""
        own = profile.kernel
        named = str(own.get("kernel", "linear")).lower()
        if not self.kernel and not named.startswith("lin"):
            if not own["trusted"] or named not in list(KernelName):
                raise HingecheckError(
                    f"The solver's kernel is {named!r}. Check it with --param kernel=linear, "
                    "or declare the kernel with --kernel linear, rbf, poly or precomputed."
                )
            kernel = KernelName(named)
        else:
            kernel = self.kernel or KernelName.LINEAR
        if kernel is KernelName.LINEAR:
            return Posing(self.form)

        own_gamma = None if isinstance(own.get("gamma"), str) else own.get("gamma")
        gamma = self.gamma or own_gamma
        degree = own.get("degree", 3) if self.degree is None else self.degree
        coef0 = own.get("coef0", 0.0) if self.coef0 is None else self.coef0
        if not gamma and "gamma" not in profile.features and kernel is not KernelName.PRECOMPUTED:
            raise HingecheckError("The solver takes no gamma, so declare its value with --gamma.")
        if self.objective.takes_lambda:
            raise HingecheckError("A kernel solver is judged by its α, whose scale λ leaves open.")
        positive = coef0 >= 0 and degree in range(1, 11)
        if (kernel is KernelName.POLY and not positive) or (gamma or 0) < 0:
            raise HingecheckError("A kernel needs gamma > 0, coef0 ≥ 0 and a degree from 1 to 10.")
        return Posing(self.form, kernel, gamma, int(degree), float(coef0))


def choice(kind: type[Choice], word: object) -> Choice:
    try:
        return kind(str(word).lower().replace("_", "-").replace("penalized", "penalised"))
    except ValueError:
        name = kind.__name__.removesuffix("Name").lower()
        raise HingecheckError(f"{name} is one of {', '.join(kind)}, not {word!r}.") from None
