"""The claims as a reader meets them, in the terminal or on the page."""

import ast
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hingecheck.claims import catalogue
from hingecheck.claims.catalogue import Topic
from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.suite import SEARCH
from hingecheck.exercises.judging import Judge
from hingecheck.learning import formulas, terms
from hingecheck.learning.examples import illustrations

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
    """The source of one check, and where it is."""

    kind: str
    title: str
    file: Path
    line: int
    source: str


def mathematics() -> list[Topic]:
    return [topic for topic in catalogue.topics() if topic.module.CHAPTER in _MATHEMATICS]


def requirements() -> list[Topic]:
    """The other chapters, which say what a solver or an exercise has to do."""
    return [topic for topic in catalogue.topics() if topic.module.CHAPTER not in _MATHEMATICS]


def chapters() -> list[Topic]:
    return [*mathematics(), *requirements()]


def topic_of(claim: Claim) -> Topic:
    return next(topic for topic in catalogue.topics() if claim in topic.claims)


def standing(claim: Claim) -> str:
    """Its key in MEANINGS: its status if it is mathematics, and otherwise REQUIRED."""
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
    """The law's source. If several claims share the law, the claim's declaration says more."""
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
    """The line and the text of each top-level assignment, by the name that it binds."""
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
    searches = claim.law and claim.law.suite is SEARCH
    option = "--search 60" if searches else f"--claim {claim.id}"
    by_subject = {
        "reference": f"pytest --pyargs hingecheck.properties -m theory -k {claim.id}",
        "solver": f"hingecheck check my_svm.py {option}",
    }
    return [by_subject[subject] for subject in runs_on(claim)]


def runs_on(claim: Claim) -> list[str]:
    """Laws run on the plugged-in solver, and all other checks on the reference."""
    checks = {"reference": claim.checks, "solver": claim.law}
    return [subject for subject in checks if checks[subject]]


def heading(claim: Claim) -> str:
    """The first sentence of its statement."""
    return claim.statement.partition(". ")[0].removesuffix(".") + "."


def after_heading(claim: Claim) -> str:
    return claim.statement.partition(". ")[2]


def text_of(claim: Claim) -> str:
    parts = claim.statement, claim.usually, claim.why, formulas.plain(claim.formula), claim.where
    return " ".join([*parts, *(shown.text for shown in illustrations(claim))])


def terms_of(claim: Claim) -> list[terms.Term]:
    """The terms that a reader needs for this claim alone, with the symbols of its examples."""
    has_data = any(shown.fits for shown in illustrations(claim))
    return terms.used_in(text_of(claim) + (" X y C w b α P" if has_data else ""))


def reason_heading(claim: Claim) -> str:
    return "Why it cannot be checked" if claim.status is Status.REMARK else "Why"


def tables(claim: Claim) -> Iterator[tuple[str, list[list[str]]]]:
    """Each table's caption and cells, computed now."""
    for compute in claim.tables:
        yield str(compute.__doc__), [list(map(str, row)) for row in compute()]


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
