"""A CSV file of the instructor's, which is written back in the form it came in."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from hingecheck.errors import HingecheckError

LARGEST_FILE = 100 << 20
_BOM = "\ufeff"
_MOST_TITLE_ROWS = 20


class Sheet:
    def __init__(self, file: Path, is_header: Callable[[list[str]], bool], refusal: str) -> None:
        """`is_header` sees a row in lower case. `refusal` is the message if it accepts none."""
        self.file = file
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise HingecheckError(f"{file} is over the limit of {LARGEST_FILE >> 20} MB.")
            # Bytes that are not UTF-8 go back out as they came in.
            self._text = file.read_bytes().decode(errors="surrogateescape")
            self._delimiter, self._rows, top = self._table(is_header, refusal)
        except (OSError, csv.Error) as error:
            raise HingecheckError(f"Cannot read {file} as CSV: {error}.") from None
        self.titles, self.body = [cell.strip() for cell in self._rows[top]], self._rows[top + 1 :]
        self.headings = [title.casefold() for title in self.titles]

    def index(self, heading: str) -> int | None:
        return self.headings.index(heading) if heading in self.headings else None

    def cell(self, row: Sequence[str], heading: str) -> str:
        return at(row, self.index(heading))

    def saved(self) -> bytes:
        return self._encoded(self._rows, self._delimiter)

    def excerpt(self, rows: Iterable[Sequence[str]], columns: Sequence[int]) -> bytes:
        """These cells under their headings, with the commas that an importer expects."""
        return self._encoded(([at(row, n) for n in columns] for row in (self.titles, *rows)), ",")

    def _encoded(self, rows: Iterable[Sequence[str]], delimiter: str) -> bytes:
        text = io.StringIO()
        text.write(_BOM * self._text.startswith(_BOM))
        ending = "\r\n" if "\r\n" in self._text else "\n"
        csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
        return text.getvalue().encode(errors="surrogateescape")

    def _table(
        self, is_header: Callable[[list[str]], bool], refusal: str
    ) -> tuple[str, list[list[str]], int]:
        """The separator under which some row is a header, the rows, and which one that is."""
        csv.field_size_limit(LARGEST_FILE)  # Moodle puts a student's whole online text in a cell
        for delimiter in ",;\t":
            text = io.StringIO(self._text.removeprefix(_BOM), newline="")
            rows = list(csv.reader(text, delimiter=delimiter))
            for top, row in enumerate(rows[:_MOST_TITLE_ROWS]):
                if len(row) > 1 and is_header([cell.strip().casefold() for cell in row]):
                    return delimiter, rows, top
        raise HingecheckError(refusal)


def at(row: Sequence[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = text
