"""The grades of the class as a table: CSV for programs, and a workbook for Excel."""

import csv
import io
import textwrap
from collections.abc import Sequence

from hingecheck.classroom.grade import Grade
from hingecheck.classroom.sheet import no_formula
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
    said = dict.fromkeys([*score.flags.values(), *(concern.detail for concern in grade.concerns)])
    note = textwrap.shorten(" ".join(said), _LONGEST_NOTE, placeholder=" …")
    lists = " ".join(grade.failed), " ".join(grade.causes), " ".join(score.flags)
    head = sender.student, score.total, score.max_score, sender.id, "late" if sender.late else ""
    return [*head, *lists, note, grade.page]


def _as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return no_formula(cell)
    return "" if cell is None else decimal(cell)
