"""The problems that every solver gets for a seed, in every process and on every machine."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import cycle
from random import Random

from hingecheck.errors import HingecheckError
from hingecheck.kinds import KernelName
from hingecheck.problems.families import DEFAULT, GENERAL, Family, well_conditioned
from hingecheck.problems.worked import STRESSFUL, examples, worked
from hingecheck.reference import Array
from hingecheck.verdict.formulation import STANDARD, Formulation, Kernel
from hingecheck.verdict.problem import Problem

GENERATED = 342
_FRESH = 72  # of those, in a pool that is scored
WELL_CONDITIONED = 100
MOST_KERNEL_ROWS = 2_000
LARGEST_KERNEL_VALUE = 720  # ‖x‖² of five coordinates of 12


@lru_cache(maxsize=1)  # a whole class gets one seed
def pool(seed: int) -> tuple[Problem, ...]:
    """The worked examples and the default families, mixed so that any stretch is a fair sample."""
    rng = Random(seed)
    return _with_examples(_distinct(rng, DEFAULT + GENERAL, GENERATED), rng)


def well_conditioned_pool(seed: int) -> tuple[Problem, ...]:
    return tuple(_distinct(Random(seed), (well_conditioned,), WELL_CONDITIONED))


@lru_cache(maxsize=1)
def scored_pool(seed: int, approximate: bool) -> tuple[Problem, ...]:
    """A pool that is about equally hard on every seed. Fresh ones move a score by up to 10 points.

    Most of its problems are those of seed 0, with their columns and classes swapped and reflected.
    """
    rng = Random(seed)
    if approximate:
        return tuple(_mirrored(problem, rng) for problem in well_conditioned_pool(0))
    usual = _distinct(Random(0), DEFAULT + GENERAL, GENERATED)[_FRESH:]
    fresh = _distinct(rng, DEFAULT + GENERAL, _FRESH)
    return _with_examples(fresh + [_mirrored(problem, rng) for problem in usual], rng)


def _mirrored(problem: Problem, rng: Random) -> Problem:
    """The rows keep their order and the solver its seed, so that even a random one has no luck."""
    columns, signs = rng.sample(range(problem.d), problem.d), rng.choices((1, -1), k=problem.d)
    X = problem.X[:, columns] * signs + 0.0  # never −0
    return Problem(X, problem.y * rng.choice((1, -1)), problem.C, borrowed_seed=problem.seed)


def _with_examples(generated: list[Problem], rng: Random) -> tuple[Problem, ...]:
    problems = [worked(name) for name in examples() if name not in STRESSFUL] + generated
    rng.shuffle(problems)
    # A solver that always fails or hangs should do so first on something small.
    return tuple(dict.fromkeys([worked("gap"), *problems]))


def _distinct(rng: Random, families: tuple[Family, ...], count: int) -> list[Problem]:
    found: dict[Problem, None] = {}
    turns: Iterator[Family] = cycle(families)
    while len(found) < count:
        found[next(turns)(rng)] = None
    return list(found)


def posable(problems: Iterable[Problem]) -> Iterator[Problem]:
    return (problem for problem in problems if not problem.obstacle)


def first_posable(problems: Iterable[Problem]) -> Problem:
    """The first that has no obstacle, or else the last."""
    for problem in problems:
        if not problem.obstacle:
            break
    return problem


@dataclass(frozen=True)
class Posing:
    """Turns a problem into one of the kind that a solver is declared to solve."""

    form: Formulation = STANDARD
    kernel: KernelName = KernelName.LINEAR
    gamma: float | None = None  # None varies it from problem to problem
    degree: int = 3
    coef0: float = 0.0
    function: Callable[[Array, Array], Array] | None = None

    @staticmethod
    def of(problem: Problem) -> "Posing":
        """The one that makes more problems of this one's kind."""
        return Posing(problem.form, *(astuple(problem.kernel) if problem.kernel else ()))

    def __call__(self, problem: Problem, rescale: bool = True) -> Problem:
        """From a binary problem. If no such problem can be made, the result has an obstacle."""
        with suppress(HingecheckError):  # steps that refuse a small problem leave it as it is
            problem = self.form.front(problem) if self.form.front else problem
        return first_posable(self.form.recast(self.with_kernel(problem, rescale)))

    @property
    def is_convex(self) -> bool:
        """Whether every problem that it poses is known to be."""
        return Kernel(self.kernel, 1, self.degree, self.coef0).is_positive

    def with_kernel(self, problem: Problem, rescale: bool = True) -> Problem:
        if self.kernel is KernelName.LINEAR:
            return problem
        gamma = (1 / 16, 1 / 4, 1.0)[problem.seed % 3] if self.gamma is None else self.gamma
        kernel, X = Kernel(self.kernel, gamma, self.degree, self.coef0, self.function), problem.X
        if problem.n > MOST_KERNEL_ROWS:
            raise HingecheckError(f"With a kernel the limit is {MOST_KERNEL_ROWS:,} rows.")
        while rescale and _is_too_large(kernel, X):
            X = X / 2
        return problem.but(X=X, kernel=kernel)


def _is_too_large(kernel: Kernel, X: Array) -> bool:
    """Whether smaller rows would bring the kernel's values down to an ordinary size."""
    largest = abs(kernel.gram(X, X)).max()
    return bool(
        largest > LARGEST_KERNEL_VALUE and largest > 2 * abs(kernel.gram(0 * X, 0 * X)).max()
    )
