"""Try edits until one passes. Every bound is a count, so the same work gets the same answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from hingecheck.repair.edits import edits
from hingecheck.repair.found import Repair
from hingecheck.repair.function import Function
from hingecheck.solvers.process import Editing
from hingecheck.verdict.problem import Problem

# Tries of an edit on a problem: for one edit, and for a second after one that mends a part.
_TRIES, _LATER_TRIES = (700, 200), (300, 100)
_FULL_SEARCHES = 800  # calls to a file's edited code, after which its other parts get the fewer
_FEWEST_CONFIRMATIONS = 20
_MORE_TRIES = 60  # for other lines that would do as well
_MOST_CONFIRMING = 3  # edits, and so lines that are named
_SCREENS = 6  # problems that the code failed, which an edit must pass first
_STEPS = 1_000_000  # in all, or else
_CALLS_WORTH = 400  # of the steps of the failing call
_STEPS_OF_A_CALL = 200_000
_SPARE_STEPS = 3000  # for an edit, beyond four times what the code takes as it is
_DEATH_TRIES = 200


class Verdict(NamedTuple):
    passed: bool | None  # None if the problem does not suit
    met: int = 0  # how many of the demands on the answer held


class _Mend(NamedTuple):
    texts: Mapping[str, str]  # by function
    edits: int
    confirmed_on: int


@dataclass
class Search:
    editing: Editing
    judge: Callable[[Problem], Verdict]
    failed: Sequence[Problem]  # the smallest first
    others: Callable[[], Iterable[Problem]]  # on which an edit is confirmed, fresh ones among them

    def __post_init__(self) -> None:
        self._tries = self._confirming = 0
        self._own_steps: dict[Problem, int] = {}
        self._refuting: list[Problem] = []
        # The edit that has come nearest, how near, and the problem that stopped it.
        self._nearest, self._progress, self._obstacle = dict[str, str](), (0, 0), self.failed[0]

    def repair(self) -> Repair | None:
        functions, screens = self._look(), self.failed[:_SCREENS]
        if not (mends := list(self._earlier(functions, screens))):
            mends = self._found(functions, screens)
            self.editing.mends += [(mend.texts, mend.edits) for mend in mends]
        return _repair(functions, mends) if mends else None

    def _earlier(
        self, functions: Sequence[Function], screens: Sequence[Problem]
    ) -> Iterator[_Mend]:
        """What mended another part of the file may mend this one too."""
        names = {function.name for function in functions}
        for texts, count in self.editing.mends:
            may_mend = texts.keys() <= names and self._passes(texts, screens)
            if may_mend and (confirmed_on := self._confirmed(texts, screens)):
                yield _Mend(texts, count, confirmed_on)

    def _found(self, functions: Sequence[Function], screens: Sequence[Problem]) -> list[_Mend]:
        """The single edits that are enough, or else a second after the one that came nearest."""
        tries, second_tries = _TRIES if self.editing.calls < _FULL_SEARCHES else _LATER_TRIES
        mends = list(self._mends(functions, {}, screens, tries))
        if mends or not (first := self._nearest):
            return mends
        edited = [
            replace(f, text=first[f.name], ran=None) if f.name in first else f for f in functions
        ]
        screens = [*dict.fromkeys([self._obstacle, *screens])]
        return list(islice(self._mends(edited, first, screens, second_tries), 1))

    def _look(self) -> list[Function]:
        """Run the code as it is, to see which lines take part and what its variables hold."""
        self.editing.send({}, _STEPS_OF_A_CALL, look=True)
        verdict = self.judge(self.failed[0])
        self._progress = 0, verdict.met
        seen: dict[str, Function] = {}
        with suppress(Exception):  # nothing in a reply is trusted
            for function in map(Function.of, self.editing.functions):
                seen[function.name] = function.joined(seen.get(function.name, function))
        self._most_steps = max(_STEPS, _CALLS_WORTH * self._usual_steps(self.failed[0]))
        return list(seen.values()) if verdict.passed is False else []

    def _usual_steps(self, problem: Problem) -> int:
        """What the code takes as it is, or 0 if it does not end."""
        if problem not in self._own_steps:
            self.editing.send({}, _STEPS_OF_A_CALL)
            self.judge(problem)
            longest = self.editing.longest
            self._own_steps[problem] = longest if longest <= _STEPS_OF_A_CALL else 0
        return self._own_steps[problem]

    def _mends(
        self,
        functions: Sequence[Function],
        before: Mapping[str, str],
        screens: Sequence[Problem],
        most_tries: int,
    ) -> Iterator[_Mend]:
        last_try, mended = self._tries + most_tries, set[tuple[str, int]]()
        for function, text in edits(functions):
            tries = self._tries + _DEATH_TRIES * self.editing.deaths
            spent = tries >= last_try or self.editing.steps > self._most_steps
            if spent or self._confirming >= _MOST_CONFIRMING:
                return
            texts = {**before, function.name: text}
            if mended and mended & _lines(function, text):
                continue
            if self._passes(texts, screens) and (count := self._confirmed(texts, screens)):
                yield _Mend(texts, 2 if before else 1, count)
                mended |= _lines(function, text)
                last_try = min(last_try, self._tries + _MORE_TRIES)

    def _passes(self, texts: Mapping[str, str], screens: Sequence[Problem]) -> bool:
        for passed, problem in enumerate(screens):
            self._tries += 1
            self.editing.send(texts, _SPARE_STEPS * (1 + passed) + 4 * self._usual_steps(problem))
            if not (verdict := self.judge(problem)).passed:
                self._note(texts, (passed, verdict.met), problem)
                return False
        return True

    def _confirmed(self, texts: Mapping[str, str], screens: Sequence[Problem]) -> int:
        """On how many further problems, or 0. One that refutes an edit comes first next time."""
        self.editing.send(texts, _STEPS_OF_A_CALL)
        steps, count = self.editing.steps, 0
        every = dict.fromkeys([*self._refuting, *self.failed, *self.others()])
        for problem in (each for each in every if each not in screens):
            verdict = self.judge(problem)
            if verdict.passed is False or (problem in self.failed and not verdict.passed):
                self._tries += count + 1
                self._refuting.insert(0, problem)
                self._note(texts, (len(screens), verdict.met), problem)
                return 0
            count += bool(verdict.passed)
        self._confirming, self.editing.steps = self._confirming + 1, steps
        return count if count >= _FEWEST_CONFIRMATIONS else 0

    def _note(self, texts: Mapping[str, str], progress: tuple[int, int], at: Problem) -> None:
        if progress > self._progress:
            self._nearest, self._progress, self._obstacle = dict(texts), progress, at


def _lines(function: Function, text: str) -> set[tuple[str, int]]:
    return {(function.name, line) for line in function.changed(text).code}


def _repair(functions: Sequence[Function], mends: Sequence[_Mend]) -> Repair:
    """Two edits of one line count as one."""
    first, *others = (
        tuple(f.changed(mend.texts[f.name]) for f in functions if f.name in mend.texts)
        for mend in mends
    )
    edits = min(mends[0].edits, sum(len(change.code) for change in first))
    alternatives = tuple(changes[0] for changes in others if len(changes) == 1)
    return Repair(first, edits, mends[0].confirmed_on, alternatives)
