"""The claims as a reader meets them, in the terminal or on the page."""

import ast
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hingecheck.claims import catalogue
from hingecheck.claims.catalogue import Topic
from hingecheck.claims.claim import Claim, Evidence, Status
from hingecheck.claims.suite import SEARCH
from hingecheck.exercises.judging import Judge
from hingecheck.learning import formulas, terms
from hingecheck.problems.worked import examples

_MATHEMATICS = range(1, 20)  # its chapters
REQUIRED = "required"

MEANINGS: dict[str, str] = {
    Status.HOLDS: "true as usually taught",
    Status.HOLDS_IF: "often taught without its condition",
    Status.FALSE: "often taught wrongly, and corrected here",
    Status.FIGURE: "numbers, recomputed",
    Status.REMARK: "cannot be checked",
    REQUIRED: "asked of your solver",
}


@dataclass(frozen=True)
class Code:
    """One check of a claim."""

    kind: str
    title: str
    file: Path
    line: int
    source: str


def mathematics() -> list[Topic]:
    return [topic for topic in catalogue.topics() if topic.module.CHAPTER in _MATHEMATICS]


def requirements() -> list[Topic]:
    """What the judge asks of a solver besides."""
    return [topic for topic in catalogue.topics() if topic.module.CHAPTER not in _MATHEMATICS]


def chapters() -> list[Topic]:
    return [*mathematics(), *requirements()]


def topic_of(claim: Claim) -> Topic:
    return next(topic for topic in catalogue.topics() if claim in topic.claims)


def standing(claim: Claim) -> str:
    """A key of MEANINGS. Nobody teaches what is only asked of a solver."""
    return REQUIRED if topic_of(claim) in requirements() else claim.status


def introduction(topic: Topic) -> str:
    return " ".join(str(topic.module.__doc__).partition("\n")[2].split())


def code_of(claim: Claim) -> list[Code]:
    checks = [_written(str(kind), check) for kind, check in claim.checks]
    return [*checks, _law(claim, claim.law.check)] if claim.law else checks


def _written(kind: str, check: Callable[..., None]) -> Code:
    function = inspect.unwrap(check)
    title, code = function.__name__.replace("_", " "), function.__code__
    return Code(kind, title, Path(code.co_filename), code.co_firstlineno, inspect.getsource(code))


def _law(claim: Claim, check: Callable[..., None]) -> Code:
    """Many claims share one law, and then it is the declaration that says what each one poses."""
    if isinstance(check, Judge):
        return _written("law", check.function)
    if inspect.isfunction(check) and inspect.getsource(check).startswith("@"):
        return _written("law", check)
    module = topic_of(claim).module
    name = next(name for name, value in vars(module).items() if value is claim)
    file = Path(inspect.getfile(module))
    return Code("law", "the claim and the problems that it poses", file, *_assignments(file)[name])


@cache
def _assignments(file: Path) -> dict[str, tuple[int, str]]:
    """The line and the text of each, by the name that it binds."""
    source = file.read_text(encoding="utf-8")
    lines = source.splitlines(keepends=True)
    return {
        ast.unparse(node.targets[0]): (
            node.lineno,
            "".join(lines[node.lineno - 1 : node.end_lineno]),
        )
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign)
    }


def commands(claim: Claim) -> list[str]:
    """How to run its checks."""
    on_reference = f"pytest --pyargs hingecheck.properties -m theory -k {claim.id}"
    searches = claim.law and claim.law.suite is SEARCH
    on_solver = "hingecheck check my_svm.py " + (
        "--search 60" if searches else f"--claim {claim.id}"
    )
    return [on_reference] * bool(claim.checks) + [on_solver] * bool(claim.law)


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
    y, w, alpha = (_cell(example[key]) for key in ("y", "w", "alpha"))
    X = _cell([_cell(row).replace(" ", "") for row in example["X"]])  # lines break between rows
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
