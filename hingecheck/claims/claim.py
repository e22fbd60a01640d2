"""A claim: a statement, and the code that proves, checks or refutes it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from hingecheck.claims.law import Law, LawCheck

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Check = Callable[[], None]
Cells = Sequence[Sequence[object]]  # the header, and then the rows


class Status(StrEnum):
    HOLDS = "holds"
    HOLDS_IF = "holds-if"
    FALSE = "false"
    FIGURE = "figure"
    REMARK = "remark"


class Evidence(StrEnum):
    PROOF = "proof"
    PROPERTY = "property"
    COUNTEREXAMPLE = "counterexample"
    FIGURE = "figure"


@dataclass(eq=False)
class Claim:
    id: str
    status: Status
    statement: str
    why: str
    _: KW_ONLY
    usually: str = ""  # how it is often taught, if that is false or lacks its condition
    formula: str = ""  # TeX, as far as matplotlib's mathtext reads it
    where: str = ""  # the meaning of the symbols that only this claim uses
    checks: list[tuple[Evidence, Check]] = field(default_factory=list)  # run on the reference
    law: Law | None = None  # run on the plugged-in solver
    # Each is computed when it is shown, and its docstring is its caption.
    tables: list[Callable[[], Cells]] = field(default_factory=list)
    plots: list[Callable[[], "Figure"]] = field(default_factory=list)

    def proof(self, check: Check) -> Check:
        return self._add(Evidence.PROOF, check)

    def property(self, check: Check) -> Check:
        return self._add(Evidence.PROPERTY, check)

    def counterexample(self, check: Check) -> Check:
        return self._add(Evidence.COUNTEREXAMPLE, check)

    def figure(self, check: Check) -> Check:
        return self._add(Evidence.FIGURE, check)

    def table(self, compute: Callable[[], Cells]) -> Callable[[], Cells]:
        self.tables.append(compute)
        return compute

    def plot(self, draw: Callable[[], "Figure"]) -> Callable[[], "Figure"]:
        self.plots.append(draw)
        return draw

    def on_solver(self, **how: object) -> Callable[[LawCheck], LawCheck]:
        """Make a function the claim's law. The keywords are the fields of `Law`."""

        def attach(check: LawCheck) -> LawCheck:
            self.law = replace(self.law or Law(check), check=check, **how)  # type: ignore[arg-type]
            return check

        return attach

    def _add(self, evidence: Evidence, check: Check) -> Check:
        self.checks.append((evidence, check))
        return check


def law_of(claim: Claim) -> Law:
    assert claim.law
    return claim.law
