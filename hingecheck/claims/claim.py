"""A claim: a statement, and the code that proves, checks or refutes it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any

from hingecheck.claims.law import Law, LawCheck

Check = Callable[[], None]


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
    shown: tuple[str, ...] = ()  # the worked examples that refute it or show its condition
    checks: list[tuple[Evidence, Check]] = field(default_factory=list)  # run on the reference
    law: Law | None = None  # run on the plugged-in solver

    def proof(self, check: Check) -> Check:
        return self._add(Evidence.PROOF, check)

    def property(self, check: Check) -> Check:
        return self._add(Evidence.PROPERTY, check)

    def counterexample(self, check: Check) -> Check:
        return self._add(Evidence.COUNTEREXAMPLE, check)

    def figure(self, check: Check) -> Check:
        return self._add(Evidence.FIGURE, check)

    def on_solver(self, **how: Any) -> Callable[[LawCheck], LawCheck]:
        """Make a function the claim's law. The keywords are the fields of `Law`."""

        def attach(check: LawCheck) -> LawCheck:
            self.law = Law(check, **how)
            return check

        return attach

    def _add(self, evidence: Evidence, check: Check) -> Check:
        self.checks.append((evidence, check))
        return check
