"""The wider problems: real coordinates, and sizes just past those at which code changes course."""

from collections.abc import Iterator
from random import Random

from hingecheck.problems.clouds import Cloud, rounded
from hingecheck.problems.exploring import Attempt, Scope

MOST_ROWS = 300
_GROWTH = 8  # twice the rows take a cubic solver this many times as long

# For each power of two, the columns of the problems that have a few more rows than that.
_COLUMNS = {
    16: (1, 3, 18, 40, 70),
    32: (1, 2, 9, 20, 67),
    64: (1, 2, 5, 17, 35),
    128: (1, 2, 3, 12, 33),
    256: (2, 3, 8, 70),
    512: (2, 5, 20),
    1024: (2, 10),
}


def widen(scope: Scope, attempt: Attempt) -> bool:
    """From small to large. Unless a size is stated, it stops once the next one might not fit."""
    clouds = list(ladder(scope.seed, scope.most_rows or MOST_ROWS))
    for cloud in clouds:
        result = attempt(cloud, scope.call_seconds)
        if result.failed or result.over_a_limit:
            return result.over_a_limit
        if not scope.most_rows and _GROWTH * result.seconds > scope.call_seconds:
            return cloud is not clouds[-1]
    return False


def ladder(seed: int, most_rows: int = MOST_ROWS) -> Iterator[Cloud]:
    """A seed gives the same problems on every machine. The last has as many rows as it may."""
    rng = Random(f"wider {seed}")
    shapes = [
        (min(power + rng.randint(1, power // 6), most_rows), columns)
        for power, widths in _COLUMNS.items()
        for columns in widths
        if power < max(most_rows, 17)
    ]
    for rows, columns in [*sorted(shapes[:-1]), (most_rows, shapes[-1][1])]:
        yield _cloud(rng, rows, columns)


def _cloud(rng: Random, rows: int, columns: int) -> Cloud:
    """The classes overlap, so that most rows count. C suits the scale, so that no fit is hard."""
    scale = rng.choice((1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2))
    return Cloud(
        rows,
        columns,
        C=min(rounded(rng.choice((0.1, 0.3, 1, 2, 5)) / scale**2), 100),
        seed=rng.randrange(10**6),
        apart=rng.choice((0.5, 1, 1.5)),
        positives=rng.choice((0.3, 0.4, 0.5, 0.6, 0.7)),
        offset=rng.choice((0, 0.5, 1)),
        scale=scale,
        by_class=rng.random() < 0.25,
    )
