"""A suite: where its laws' problems come from, when they stop, and who takes the blame."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from hingecheck.problems.exploring import Attempt, Explorer, Scope
from hingecheck.problems.shrink import complexity
from hingecheck.problems.wider import widen
from hingecheck.verdict.problem import Problem


class Event(Enum):
    """What a trial can count as."""

    JUDGED = auto()
    DECLINED = auto()  # the problem did not suit the law, or the solver refused it
    FINDING = auto()
    WRONG_ANSWER = auto()  # a finding that leaves no answer worth judging
    DEATH = auto()  # which costs a restart
    HANG = auto()
    KNOWN_HANG = auto()


Quota = Mapping[Event, float]  # a law stops once any of these counts is reached
MOST_KNOWN_HANGS = 3


def _own_stretch(pool: Sequence[Problem], claim_id: str) -> Sequence[Problem]:
    """Each claim starts at its own place, so that together they reach more of the pool."""
    start = zlib.crc32(claim_id.encode()) % len(pool)
    return [*pool[start:], *pool[:start]]


def _simple_ones_first(pool: Sequence[Problem], claim_id: str) -> Sequence[Problem]:
    stretch = _own_stretch(pool, claim_id)
    return list(dict.fromkeys([*sorted(stretch[:100], key=complexity)[:6], *stretch]))


def _first_finding(wanted: int) -> Quota:
    return {Event.JUDGED: wanted, Event.FINDING: 1, Event.KNOWN_HANG: MOST_KNOWN_HANGS}


def _search(scope: Scope, attempt: Attempt) -> bool:
    from hingecheck.problems.search import search  # Hypothesis is slow to load

    return search(scope, attempt)


@dataclass(frozen=True, eq=False)
class Suite:
    order: int  # in which the suites run
    problems: Callable[[Sequence[Problem], str], Sequence[Problem]] = _own_stretch
    quota: Callable[[int], Quota] = _first_finding  # from the number that a law asks for
    keeps_blame: bool = False  # its problems are so hard that a wrong answer says no more
    may_decline: bool = False  # a solver may reply that it does not support the input
    may_be_slow: bool = False  # a call may run out of time or memory
    implied: bool = False  # its laws follow from the contract, and add only the problems they pose
    explorer: Explorer | None = None  # chooses problems of its own, in place of the pool's
    at_approximate: bool = False  # its laws make sense of inexact answers too
    unlisted: bool = False  # a law that does not apply is left out of a report, unless asked for


# The laws of every call. They judge the whole pool, and each problem that another law poses.
CONTRACT = Suite(0, lambda pool, _: pool, lambda _: {Event.WRONG_ANSWER: 60, Event.DEATH: 5})
WHOLE_POOL: Quota = {Event.DEATH: 30}  # for a score, which should not hang on where a run stops
DEFAULT = Suite(1, implied=True)
HISTORY = Suite(1)
LIBRARY = Suite(
    2,
    quota=lambda n: {**_first_finding(n), Event.DECLINED: n},
    may_decline=True,
    at_approximate=True,
)
# What an estimator does as it is set up, and the pool does not reach.
OWN_SETTINGS = replace(LIBRARY, order=1, keeps_blame=True, unlisted=True)
STRESS = Suite(3, keeps_blame=True)
EXERCISES = Suite(4)
# A hint takes several failures to be sure of, and a student may have no way to shrink them.
COURSE = Suite(4, _simple_ones_first, lambda n: {Event.JUDGED: n, Event.FINDING: 8, Event.DEATH: 1})
WIDER = Suite(5, keeps_blame=True, may_be_slow=True, explorer=widen)
SEARCH = Suite(6, keeps_blame=True, may_be_slow=True, explorer=_search)
