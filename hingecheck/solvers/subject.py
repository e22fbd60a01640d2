"""What a check needs of the code that it judges."""

from contextlib import AbstractContextManager
from typing import Protocol

from hingecheck.solvers.child import Serve
from hingecheck.solvers.process import Account, Editing, Limits, Profile
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.problem import Problem
from hingecheck.worker.conventions import Convention
from hingecheck.worker.setup import Experiment
from hingecheck.worker.values import Message


class Subject(Protocol):
    """A child process, or one seen through a course's adapter or with stand-ins for helpers."""

    @property
    def limits(self) -> Limits: ...

    @property
    def profile(self) -> Profile: ...

    @property
    def account(self) -> Account: ...

    @property
    def calls(self) -> int: ...

    @property
    def seconds(self) -> float: ...

    @property
    def history(self) -> list[Problem]:
        """What it has solved since it last started."""

    def fit(
        self,
        problem: Problem,
        seconds: float,
        experiment: Experiment | None = None,
        conventions: tuple[Convention, ...] = (),
    ) -> Reply:
        """Ask the solver for its answer."""

    def call(self, call: Message, serve: Serve, seconds: float) -> Reply:
        """Call one function. `serve` answers whatever that asks of the judge meanwhile."""

    def open_account(self) -> None:
        """Count calls, forbidden ones included, from here on."""

    def editing(self) -> AbstractContextManager[Editing]:
        """While it lasts, calls go to edited code and count for nothing."""

    def restart(self) -> None:
        """Make the next call start from a fresh process."""
