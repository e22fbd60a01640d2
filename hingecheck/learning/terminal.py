"""The list of claims, and one claim explained, as text."""

from collections import Counter
from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from hingecheck.claims import catalogue
from hingecheck.claims.claim import Claim, Status
from hingecheck.learning import book, examples, formulas

_STYLES = {Status.HOLDS: "green", Status.HOLDS_IF: "yellow", Status.FALSE: "red"}


def listing() -> Iterator[RenderableType]:
    claims = catalogue.claims().values()
    width = max(len(claim.id) for claim in claims)
    for topic in book.chapters():
        yield Text(topic.title, "bold")
        for claim in topic.claims:
            badge = f"{claim.status:10}", _STYLES.get(claim.status, "")
            line = Text.assemble(f"  {claim.id:{width}}  ", badge, ", ".join(book.runs_on(claim)))
            line.rstrip()
            yield line
        yield ""
    counts = Counter((claim.status, book.standing(claim)) for claim in claims)
    for (status, standing), count in counts.items():
        yield f"{count:4} {status:10}{book.MEANINGS[standing]}"
    yield "\nThe last column is what a claim is checked on: the reference, or your solver too."
    yield "`hingecheck explain ID` explains one. `hingecheck claims --html FILE` shows all."


def explanation(claim: Claim) -> Iterator[RenderableType]:
    status = str(claim.status), _STYLES.get(claim.status, "")
    meaning = book.MEANINGS[book.standing(claim)]
    yield Text.assemble((claim.id, "bold"), "  ", status, f": {meaning}")
    if claim.usually:
        yield from _section("As often taught", claim.usually)
    yield from _section("What is true" if claim.usually else "Statement", claim.statement)
    if claim.formula:
        yield from _section("Formula", formulas.plain(claim.formula))
    if claim.where:
        yield Padding(claim.where, (0, 0, 0, 2), expand=False)
    yield from _section(book.reason_heading(claim), claim.why)
    yield from _particulars(claim)


def _particulars(claim: Claim) -> Iterator[RenderableType]:
    if book.standing(claim) == book.REQUIRED:
        topic = book.topic_of(claim)
        yield from _section(f"Its group: {topic.title}", book.introduction(topic))
    for shown in examples.illustrations(claim):
        data = ("\n".join(map("   ".join, examples.particulars(fit))) for fit in shown.fits)
        yield from _section(shown.heading, shown.text, *(Text(f"\n{lines}") for lines in data))
    for caption, (header, *rows) in book.tables(claim):
        yield from _section(caption, _table(header, rows))
    if terms := book.terms_of(claim):
        yield from _section("Terms", _table([], [[term.name, term.meaning] for term in terms]))


def _table(header: list[str], rows: list[list[str]]) -> Table:
    columns = (Column(title, overflow="fold") for title in header)
    table = Table(
        *columns,
        box=box.SIMPLE_HEAD,
        show_header=bool(header),
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in rows:
        table.add_row(*row)
    return table


def whereabouts(claim: Claim) -> Iterator[Text]:
    """Where the claim's code is and how to run it. These lines are for copying, so do not wrap."""
    for check in book.code_of(claim):
        subject = "your solver" if check.kind == "law" else "the reference"
        yield Text(f"\n{check.kind.capitalize()}, on {subject}", "bold")
        yield Text(f"  {check.title}\n  {check.file}:{check.line}")
    if book.code_of(claim):
        yield Text("\nTo run it", "bold")
    yield from (Text(f"  {command}") for command in book.commands(claim))


def _section(heading: str, *parts: RenderableType) -> Iterator[RenderableType]:
    yield Text(f"\n{heading}", "bold")
    for part in parts:
        yield Padding(part, (0, 0, 0, 2), expand=False)
