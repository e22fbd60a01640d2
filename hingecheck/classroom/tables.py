"""The grades of the class as a table: CSV for programs, and a workbook for Excel."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence

from hingecheck.classroom.grade import Grade
from hingecheck.marking.score import decimal
from hingecheck.reports.wording import harmless

_HEADINGS = (
    *("student", "score", "max_score", "id", "late"),
    *("failed", "diagnoses", "flags", "note", "report"),
)
_LONGEST_NOTE = 500

Cell = str | float | None


def as_csv(grades: Sequence[Grade]) -> str:
    text = io.StringIO()
    rows = ([_as_text(cell) for cell in _row(grade)] for grade in grades)
    csv.writer(text).writerows([_HEADINGS, *rows])
    return text.getvalue()


def as_workbook(grades: Sequence[Grade], parts: Sequence[str]) -> bytes:
    """Excel reads a CSV file by its own region's encoding, separator and decimal sign."""
    import xlsxwriter

    content = io.BytesIO()

    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("grades")
        sheet.write_row(0, 0, [*_HEADINGS, *parts], workbook.add_format({"bold": True}))
        for row, grade in enumerate(grades, 1):
            marks = {mark.part: mark.score for mark in grade.score.marks}
            for column, cell in enumerate([*_row(grade), *map(marks.get, parts)]):
                if isinstance(cell, str):
                    sheet.write_string(row, column, harmless(cell))
                elif cell is not None:
                    sheet.write_number(row, column, cell)
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, 0, 28)
    return content.getvalue()


def _row(grade: Grade) -> list[Cell]:
    sender, score = grade.sender, grade.score
    note = textwrap.shorten(" ".join(score.flags.values()), _LONGEST_NOTE, placeholder=" …")
    lists = " ".join(grade.failed), " ".join(grade.diagnoses), " ".join(score.flags)
    head = sender.student, score.total, score.max_score, sender.id, "late" * sender.late
    return [*head, *lists, note, grade.page]


def _as_text(cell: Cell) -> str:
    """A spreadsheet takes a cell that starts with one of these signs for a formula."""
    if not isinstance(cell, str):
        return "" if cell is None else decimal(cell)
    # Where the list separator is a semicolon or a tab, a cell also starts after each of those.
    return re.sub(r"(^|[;\t\n])(?=[\s\"]*[=+\-@])", r"\1'", harmless(cell))
