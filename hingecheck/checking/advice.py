"""The way forward with code that could not be judged. A command is run before it is printed."""

import math
import shlex
import statistics
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from hingecheck.checking import doubts
from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.checking.harness import Harness
from hingecheck.checking.options import CallTerms, Options
from hingecheck.checking.plan import plan_for
from hingecheck.claims.catalogue import claims
from hingecheck.errors import HingecheckError, Misread
from hingecheck.solvers.process import SolverProcess
from hingecheck.solvers.target import Place, source_file

_MOST_STEPS = 4  # each of which declares one more thing
_MOST_SECONDS = 60
_EXACT, _NO_ANSWER = 1e-4, 1e9  # as an excess over the minimum
_FLAGS = {"params": "param", "conventions": "convention", "exercises": "exercise"}

Suggestion = Mapping[str, Any]  # options to add, and perhaps the name of the solver in its file


@dataclass(frozen=True)
class Invocation:
    """A check, as far as it bears on how the code is called."""

    target: object
    options: Mapping[str, Any]

    def following(self, suggestion: Suggestion) -> "Invocation":
        options = {
            **self.options,
            **{k: v for k, v in suggestion.items() if k in CallTerms.model_fields},
        }
        options["params"] = {**options.get("params", {}), **self.options.get("params", {})}
        conventions = [*self.options.get("conventions", ()), *suggestion.get("conventions", ())]
        file, name = source_file(self.target), suggestion.get("solver")
        target = f"{file}:{name}" if file and name else self.target
        return Invocation(target, options | {"conventions": conventions})

    @property
    def flags(self) -> Iterator[str]:
        for name, value in Options.of(self.options).for_one_call.items():
            if isinstance(value, dict):
                value = [f"{key}={each}" if each != "" else key for key, each in value.items()]
            elif name == "class_weight" and isinstance(value, list):
                value = ",".join(map(str, value))
            for each in value if isinstance(value, list) else [value]:
                yield from (f"--{_FLAGS.get(name, name).replace('_', '-')}", str(each))

    def __str__(self) -> str:
        target = self.target if isinstance(self.target, str) else "SOLVER"
        return shlex.join(["hingecheck", "check", target, *self.flags])


@contextmanager
def loaded(target: object, options: Options) -> Iterator[SolverProcess]:
    """The solver in its process. If it is misread, the error carries what else could be tried."""
    with SolverProcess(target, options.setup(claims()), options.limits, Place()) as process:
        try:
            yield process
        except Misread as error:
            guesses = process.profile.guesses
            suggestions = [*error.suggestions]
            suggestions += [
                each for each in guesses.get("suggestions", ()) if each not in suggestions
            ]
            error.suggestions = [{"solver": guesses.get("solver"), **each} for each in suggestions]
            error.sketch = error.sketch or guesses.get("sketch", "")
            raise


class Adviser:
    def __init__(self) -> None:
        self._dead_end = ""  # where the last suggestion led, in case none leads to a verdict
        self._end = time.monotonic() + _MOST_SECONDS

    def way_forward(self, error: HingecheckError, target: object, options: Options) -> str:
        start = Invocation(target, options.for_one_call)
        excess, command = self._best(start, error.suggestions, _MOST_STEPS)
        if excess < math.inf:
            try:
                self._excess(command, doubting_answers=True)
            except HingecheckError as further:  # so that command would end in no verdict either
                excess, command = self._best(command, further.suggestions, 1, doubting_answers=True)
        if excess == math.inf:
            return self._dead_end or error.sketch
        near = f"{max(excess, 0):.1%} above the minimum" if excess < 100 else "far from an optimum"
        return (
            f"Of the ways that were tried on a few problems, this one works best ({near}):\n"
            f"    {command}"
        )

    def _best(
        self,
        start: Invocation,
        suggestions: Sequence[Suggestion],
        steps: int,
        doubting_answers: bool = False,
    ) -> tuple[float, Invocation]:
        best = math.inf, start
        for command in map(start.following, suggestions if steps else ()):
            if best[0] < _EXACT or time.monotonic() > self._end:
                break
            try:
                found = self._excess(command, doubting_answers), command
            except HingecheckError as error:
                if error.sketch:
                    self._dead_end = f"This was tried:\n    {command}\n{error}\n{error.sketch}"
                found = self._best(command, error.suggestions, steps - 1)
            # Only right answers show that its kernel is the same as ours of that name.
            guesses_a_kernel = found[1].options.get("kernel") != start.options.get("kernel")
            if found[0] < best[0] and (found[0] < _EXACT or not guesses_a_kernel):
                best = found
        return best

    def _excess(self, command: Invocation, doubting_answers: bool = False) -> float:
        """How far its typical answer is from the minimum, or infinity if it was not run rightly."""
        options = Options.of(command.options)
        with loaded(command.target, options) as process:
            plan = plan_for(options, process.profile, claims())
            harness = Harness(plan, process)
            probes = Probes(plan, harness, {p: harness.reply(p) for p in doubts.trials(plan)})
            with harness.stage("advising", hurried=True):
                doubts.about_faults(probes)
                if doubting_answers:
                    doubts.about_answers(probes)
        excesses = [
            min(probes.excess(problem, reply.answer), _NO_ANSWER)
            for problem, reply in probes.replies.items()
            if not reply.fault or doubts.happens_however_called(reply.fault)
        ]
        return statistics.median_high(excesses) if excesses else math.inf
