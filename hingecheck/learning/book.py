"""The claims as a reader meets them, in the terminal or on the page."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hingecheck.claims import catalogue
from hingecheck.claims.catalogue import Topic
from hingecheck.claims.claim import Claim, Evidence, Status
from hingecheck.exercises.judging import Judge
from hingecheck.learning import formulas, terms
from hingecheck.problems.worked import examples

_MATHEMATICS = range(1, 20)  # its chapters

MEANINGS = {
    Status.HOLDS: "true as usually taught",
    Status.HOLDS_IF: "true only under a condition",
    Status.FALSE: "often taught wrongly, and corrected here",
    Status.FIGURE: "numbers, recomputed",
    Status.REMARK: "cannot be checked",
}


@dataclass(frozen=True)
class Code:
    """One check of a claim."""

    kind: str
    function: Callable[..., None]

    @property
    def title(self) -> str:
        return self.function.__name__.replace("_", " ")

    @property
    def file(self) -> Path:
        return Path(self.function.__code__.co_filename)

    @property
    def line(self) -> int:
        return self.function.__code__.co_firstlineno

    @property
    def source(self) -> str:
        return inspect.getsource(self.function)


def chapters() -> list[Topic]:
    """The mathematics, and then what the judge asks of a solver besides."""
    return sorted(catalogue.topics(), key=lambda topic: topic.module.CHAPTER not in _MATHEMATICS)


def introduction(topic: Topic) -> str:
    return " ".join(str(topic.module.__doc__).partition("\n")[2].split())


def code_of(claim: Claim) -> list[Code]:
    checks: list[tuple[str, Callable[..., None]]] = list(claim.checks)
    if claim.law:
        checks.append(("law", claim.law.check))
    return [Code(str(kind), _as_written(check)) for kind, check in checks]


def _as_written(check: Callable[..., None]) -> Callable[..., None]:
    if isinstance(check, Judge):
        return check.function
    written: Callable[..., None] = (
        check.func if isinstance(check, partial) else inspect.unwrap(check)
    )
    return written


def runs_on(claim: Claim) -> list[str]:
    """Laws run on the plugged-in solver, and all other checks on the reference."""
    return ["reference"] * bool(claim.checks) + ["solver"] * bool(claim.law)


def heading(claim: Claim) -> str:
    """The first sentence of its statement."""
    return claim.statement.partition(". ")[0].removesuffix(".") + "."


def after_heading(claim: Claim) -> str:
    return claim.statement.partition(". ")[2]


def counterexamples(claim: Claim) -> list[str]:
    refuting = [check for kind, check in claim.checks if kind is Evidence.COUNTEREXAMPLE]
    return [" ".join(check.__doc__.split()) for check in refuting if check.__doc__]


def text_of(claim: Claim) -> str:
    parts = claim.statement, claim.usually, claim.why, formulas.plain(claim.formula), claim.where
    return " ".join([*parts, *counterexamples(claim)])


def terms_of(claim: Claim) -> list[terms.Term]:
    """What a reader of this claim alone has to be told."""
    return terms.used_in(text_of(claim) + " X y C w b α P" * bool(claim.shown))


def reason_heading(claim: Claim) -> str:
    return "Why it cannot be checked" if claim.status is Status.REMARK else "Why"


def tables(claim: Claim) -> Iterator[tuple[str, list[list[str]]]]:
    """Each table's caption and cells, computed now."""
    for compute in claim.tables:
        yield str(compute.__doc__), [[_cell(value) for value in row] for row in compute()]


def worked_parts(name: str) -> list[list[str]]:
    """A worked example and its optimum, in fractions."""
    example = examples()[name]
    low, high = example["b_interval"]
    b = f"b = {low}" if low == high else f"any b in [{low}, {high}]"
    X, y, w, alpha = (_cell(example[key]) for key in ("X", "y", "w", "alpha"))
    return [
        [f"X = {X}"],
        [f"y = {y}", f"C = {example['C']}"],
        [f"w = {w}", b, f"P* = {example['objective']}"],
        [f"α = {alpha}"],
    ]


def listing() -> dict[str, object]:
    """The document that `claims --json` writes."""
    described = [
        {
            "id": claim.id,
            "status": str(claim.status),
            "topic": topic.title,
            "statement": claim.statement,
            "runs_on": runs_on(claim),
        }
        for topic in chapters()
        for claim in topic.claims
    ]
    return {"schema": 1, "claims": described}


def _cell(value: object) -> str:
    return f"[{', '.join(map(_cell, value))}]" if isinstance(value, list) else str(value)
