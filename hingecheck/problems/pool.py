"""The problems that every solver gets for a seed, in every process and on every machine."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import cycle
from random import Random

from hingecheck.errors import HingecheckError
from hingecheck.problems.families import DEFAULT, GENERAL, Family, well_conditioned
from hingecheck.problems.worked import STRESSFUL, examples, worked
from hingecheck.verdict.formulation import STANDARD, Formulation, Kernel, KernelName
from hingecheck.verdict.problem import Problem

GENERATED = 342
WELL_CONDITIONED = 100
MOST_KERNEL_ROWS = 2_000
_LARGEST_KERNEL_VALUE = 720  # ‖x‖² of five coordinates of 12


@lru_cache(maxsize=1)  # a whole class gets one seed
def pool(seed: int) -> tuple[Problem, ...]:
    """The worked examples and the default families, mixed so that any stretch is a fair sample."""
    rng = Random(seed)
    by_hand = [worked(name) for name in examples() if name not in STRESSFUL]
    problems = by_hand + _distinct(rng, DEFAULT + GENERAL, GENERATED)
    rng.shuffle(problems)
    # A solver that always fails or hangs should do so first on something small.
    return tuple(dict.fromkeys([worked("gap"), *problems]))


def well_conditioned_pool(seed: int) -> tuple[Problem, ...]:
    return tuple(_distinct(Random(seed), (well_conditioned,), WELL_CONDITIONED))


def disguised_pool(seed: int) -> tuple[Problem, ...]:
    """The well-conditioned problems of seed 0, each shuffled and reflected as this seed says.

    Every seed is then equally hard. With 100 fresh problems, luck would move a score by 10 points.
    """
    rng = Random(seed)

    def disguised(problem: Problem) -> Problem:
        rows, columns = (rng.sample(range(size), size) for size in problem.X.shape)
        X = problem.X[rows][:, columns] * rng.choices((1, -1), k=problem.d) + 0.0  # never −0
        return Problem(X, problem.y[rows] * rng.choice((1, -1)), problem.C)

    return tuple(map(disguised, well_conditioned_pool(0)))


def _distinct(rng: Random, families: tuple[Family, ...], count: int) -> list[Problem]:
    found: dict[Problem, None] = {}
    turns: Iterator[Family] = cycle(families)
    while len(found) < count:
        found[next(turns)(rng)] = None
    return list(found)


@dataclass(frozen=True)
class Posing:
    """Turns a problem into one of the kind that a solver is declared to solve."""

    form: Formulation = STANDARD
    kernel: KernelName = KernelName.LINEAR
    gamma: float | None = None  # None varies it from problem to problem
    degree: int = 3
    coef0: float = 0.0

    @staticmethod
    def of(problem: Problem) -> "Posing":
        """The one that makes more problems of this one's kind."""
        return Posing(problem.form, *(astuple(problem.kernel) if problem.kernel else ()))

    def __call__(self, problem: Problem, rescale: bool = True) -> Problem:
        """From a binary problem. If no such problem can be made, the result has an obstacle."""
        for recast in self.form.recast(self.with_kernel(problem, rescale)):
            if not recast.obstacle:
                break
        return recast

    def with_kernel(self, problem: Problem, rescale: bool = True) -> Problem:
        if self.kernel is KernelName.LINEAR:
            return problem
        gamma = self.gamma or (1 / 16, 1 / 4, 1.0)[problem.seed % 3]
        kernel, X = Kernel(self.kernel, gamma, self.degree, self.coef0), problem.X
        if problem.n > MOST_KERNEL_ROWS:
            raise HingecheckError(f"With a kernel the limit is {MOST_KERNEL_ROWS:,} rows.")
        most = max(_LARGEST_KERNEL_VALUE, 2 * self.coef0**self.degree)
        while rescale and kernel.gram(X, X).max() > most:
            X = X / 2
        return problem.but(X=X, kernel=kernel)
