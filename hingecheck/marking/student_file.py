"""One of a student's files, checked for each part of an assignment."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from hingecheck.course import own_answer
from hingecheck.course.assignment import SOLVER, Assignment
from hingecheck.course.materials import laid_out
from hingecheck.course.part import Part, setup_of
from hingecheck.errors import ExerciseError, HingecheckError, NoSuchName, OutOfTime
from hingecheck.reports.report import Report
from hingecheck.solvers.confinement import Overfull
from hingecheck.solvers.process import SolverProcess
from hingecheck.solvers.subject import Subject
from hingecheck.solvers.target import Place, source_file

Check = Callable[[Part, Subject, bool], Report]  # the last says whether to look for repairs


@dataclass
class StudentFile:
    assignment: Assignment
    name: str  # which may end with the name of the solver in it
    place: Place
    errors: list[HingecheckError] = field(default_factory=list)  # why some part could not run
    unsearched: set[str] = field(default_factory=set)  # parts that may fail only through a helper
    seconds: float = 0  # that its processes have taken

    def checked(self, parts: Sequence[Part], check: Check) -> dict[str, Report]:
        """By part. An unfinished solver has a process of its own, and so costs no other part."""
        reports: dict[str, Report] = {}
        for is_solver in (False, True):
            if group := [part for part in parts if (part.name == SOLVER) == is_solver]:
                with self._noting_errors(), self.opened(group[0]) as subject:
                    for part in group:
                        if part.may_be_helped and any(r.failures for r in reports.values()):
                            self.unsearched.add(part.name)
                        with self._noting_errors():
                            reports[part.name] = check(
                                part, subject, part.name not in self.unsearched
                            )
                        self._require_time_left(subject)
        return reports

    @contextmanager
    def opened(self, part: Part, right_helpers: Collection[str] = ()) -> Iterator[Subject]:
        """A fresh process, in which these of our own exercises are replaced by right ones."""
        epilogue = own_answer.stand_ins(self.assignment, right_helpers)
        with self._placed(epilogue) as place, self._started(part, place) as process:
            try:
                yield process
            finally:
                self.seconds += process.seconds

    @contextmanager
    def _placed(self, epilogue: str) -> Iterator[Place]:
        """A file runs in its own folder, unless that lacks what the course handed out."""
        handed_out = self.assignment.materials.handed_out
        own = (self.place.cwd or Path()) / Path(source_file(self.name)).parent
        lacking = not all((own / name).exists() for name, _ in handed_out)
        with laid_out(handed_out if lacking else ()) as folder:
            around = self.assignment.surroundings(folder if lacking else own)
            prelude = f"{self.place.surroundings.prelude}\n{around.prelude}"
            around = replace(around, prelude=prelude, epilogue=epilogue)
            yield replace(self.place, surroundings=around)

    @contextmanager
    def _started(self, part: Part, place: Place) -> Iterator[SolverProcess]:
        """Another name for the solver is no reason to fail it."""
        is_solver, source = part.name == SOLVER, source_file(self.name)
        setup, limits = setup_of(self.assignment, is_solver), self.assignment.limits_of_a_file
        wanted = self.assignment.solver.name
        with ExitStack() as stack:
            process = None
            if is_solver and wanted and source == self.name:
                with suppress(NoSuchName):
                    named = SolverProcess(f"{source}:{wanted}", setup, limits, place)
                    process = stack.enter_context(named)
            target = self.name if is_solver else source or self.name
            yield process or stack.enter_context(SolverProcess(target, setup, limits, place))

    def _require_time_left(self, subject: Subject) -> None:
        if self.seconds + subject.seconds > (total := self.assignment.limits.total_seconds):
            raise OutOfTime(f"It used up its {total:g} s for the whole assignment.")

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except (OutOfTime, ExerciseError, Overfull):
            raise
        except HingecheckError as error:
            self.errors.append(error)
