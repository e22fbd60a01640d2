"""A CSV file of the instructor's, which is written back in the form it came in."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from hingecheck.errors import HingecheckError
from hingecheck.reports.wording import harmless

LARGEST_FILE = 100 << 20
BOM = "\ufeff"  # tells Excel that a file is UTF-8
_MOST_TITLE_ROWS = 20


class Sheet:
    def __init__(
        self, file: Path, is_header: Callable[[list[str]], bool], refusal: str, typed: bool = False
    ) -> None:
        """`is_header` sees a row in lower case, and `refusal` is the message if it accepts none.

        In a file that is `typed` by hand, a space may come before a cell's opening quote.
        """
        self.file, self._typed = file, typed
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise HingecheckError(f"{file} is over the limit of {LARGEST_FILE >> 20} MB.")
            # Bytes that are not UTF-8 go back out as they came in.
            self._text = file.read_bytes().decode(errors="surrogateescape")
        except OSError as error:
            raise HingecheckError(f"Cannot read {file}: {error.strerror}.") from None
        csv.field_size_limit(LARGEST_FILE)  # Moodle puts a student's whole online text in a cell
        self.delimiter, top = self._header(is_header, refusal)
        numbered = list(self._numbered())
        self._rows = [row for _, row in numbered]
        self.titles, self.body = [cell.strip() for cell in self._rows[top]], self._rows[top + 1 :]
        self.lines = [line for line, _ in numbered[top + 1 :]]  # on which the body's rows start
        self.headings = [title.casefold() for title in self.titles]

    def index(self, heading: str) -> int | None:
        return self.headings.index(heading) if heading in self.headings else None

    def cell(self, row: Sequence[str], heading: str) -> str:
        return at(row, self.index(heading))

    def saved(self, more: Iterable[Sequence[str]] = ()) -> bytes:
        return self._encoded([*self._rows, *more], self.delimiter)

    def excerpt(self, rows: Iterable[Sequence[str]], columns: Sequence[int]) -> bytes:
        """These cells under their headings, with the commas that an importer expects."""
        return self._encoded(([at(row, n) for n in columns] for row in (self.titles, *rows)), ",")

    def _encoded(self, rows: Iterable[Sequence[str]], delimiter: str) -> bytes:
        text = io.StringIO()
        text.write(BOM if self._text.startswith(BOM) else "")
        ending = "\r\n" if "\r\n" in self._text else "\n"
        csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
        return text.getvalue().encode(errors="surrogateescape")

    def _lines(self) -> io.StringIO:
        return io.StringIO(self._text.removeprefix(BOM), newline="")

    def _header(self, is_header: Callable[[list[str]], bool], refusal: str) -> tuple[str, int]:
        """The separator under which some row is a header, and which row that is."""
        for delimiter in ",;\t":
            rows = csv.reader(self._lines(), delimiter=delimiter, skipinitialspace=self._typed)
            for top, row in enumerate(islice(rows, _MOST_TITLE_ROWS)):
                if len(row) > 1 and is_header([cell.strip().casefold() for cell in row]):
                    return delimiter, top
        raise HingecheckError(refusal)

    def _numbered(self) -> Iterator[tuple[int, list[str]]]:
        rows = csv.reader(
            self._lines(), delimiter=self.delimiter, skipinitialspace=self._typed, strict=True
        )
        line = 1
        try:
            for row in rows:
                yield line, row
                line = rows.line_num + 1
        except csv.Error:
            raise HingecheckError(
                f"{self.file}, line {line}: a quote that opens a cell is not closed at its end."
            ) from None


def at(row: Sequence[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = text


def whole_number(cell: str) -> str:
    """An id as the platform writes it, though pandas or a spreadsheet has saved 101 as 101.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def no_formula(text: str) -> str:
    """A spreadsheet takes a cell that starts with one of these signs for a formula."""
    # Where the list separator is a semicolon or a tab, a cell also starts after each of those.
    return re.sub(r"(^|[;\t\n])(?=[\s\"]*[=+\-@])", r"\1'", harmless(text))
