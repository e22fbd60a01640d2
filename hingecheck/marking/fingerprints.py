"""A digest of a part's wrong answers, by which work that fails alike is grouped."""

import hashlib
import json
import math
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from hingecheck.course.part import Part
from hingecheck.course.subjects import Forwarding
from hingecheck.reports.report import ClaimResult, Report
from hingecheck.solvers.child import Serve
from hingecheck.solvers.process import Editing
from hingecheck.solvers.protocol import Reply
from hingecheck.solvers.subject import Subject
from hingecheck.worker.values import Message, Theirs

# An optimiser's answers agree to fewer digits than a formula's, so fewer of them are taken.
_OF_AN_EXERCISE, _OF_A_SOLVER = (40, 4), (6, 1)


class Watched(Forwarding):
    """Keeps the first replies, which are to the same problems for everyone."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._values: list[Theirs] = []
        self._most = _OF_AN_EXERCISE[0]

    def editing(self) -> AbstractContextManager[Editing]:
        self._most = 0  # what follows is not the student's own code
        return self._subject.editing()

    def fit(self, *arguments: Theirs, **keywords: Theirs) -> Reply:
        reply = self._subject.fit(*arguments, **keywords)
        answer = reply.answer
        return self._keep(reply, answer and np.append(answer.w, answer.b).tolist())

    def call(self, call: Message, serve: Serve, seconds: float) -> Reply:
        reply = self._subject.call(call, serve, seconds)
        return self._keep(reply, reply.extras.get("value"))

    def _keep(self, reply: Reply, value: Theirs) -> Reply:
        if len(self._values) < self._most:
            self._values.append(value)
        return reply

    def fingerprinted(self, part: Part, report: Report) -> Report:
        count, decimals = _OF_AN_EXERCISE if part.exercise else _OF_A_SOLVER
        values = self._values[:count]
        if not report.failures or all(value is None for value in values):
            return report
        causes = [claim.id for claim in report.failures] + [d.id for d in report.diagnoses]
        fingerprint = digest([part.name, causes, _rounded(values, decimals)])[:8]

        def marked(claim: ClaimResult) -> ClaimResult:
            return replace(claim, fingerprint=fingerprint) if claim.failure else claim

        return replace(report, claims=tuple(map(marked, report.claims)))


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def _rounded(data: Theirs, decimals: int) -> list[float]:
    """Its numbers, over π so that no round one lies where rounding could go either way."""
    match data:
        case {"array": [_, _, entries]}:
            return _rounded(entries, decimals)
        case {"handle": _}:
            return []
        case dict() | list():
            items = data.values() if isinstance(data, dict) else data
            return [number for item in items for number in _rounded(item, decimals)]
        case int() | float() if abs(data) < 1e300:
            return [round(data / math.pi, decimals) + 0.0]
    return []
