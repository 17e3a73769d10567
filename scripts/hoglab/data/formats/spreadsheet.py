"""Reading CSV as spreadsheets save it: any usual separator, decimal commas, titles, empty rows."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from hoglab.arrays import Array
from hoglab.data.tables import from_text
from hoglab.data.text import read_text, to_number
from hoglab.errors import InputError

Row = tuple[str, list[str]]
"""A row's place, for messages, and its cells."""

_SEPARATORS = "\t;|,"
_LAST_LINE = "\uffff"
LINES_TO_JUDGE_BY = 30
NUMBER = re.compile(r"[-+]?([\d.,]+(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def column_key(heading: str) -> str:
    """A heading without case, spaces or punctuation: `X Min` and `x_min` are both `xmin`."""
    return re.sub(r"[\W_]", "", heading.casefold())


class Spreadsheet:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path)
        self.separator = self._find_separator()
        self._decimal_marks: set[str] = set()
        self._doubtful: dict[str, str] = {}

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything, with their cells trimmed."""
        # The last line comes back as a row of its own unless an open quote swallows it.
        lines = io.StringIO(f"{self.text}\n{_LAST_LINE}")
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = 1
        try:
            for row in reader:
                if row == [_LAST_LINE]:
                    return
                if row and row[-1].endswith(_LAST_LINE):
                    raise csv.Error("a quote is never closed")
                cells = [from_text(cell.strip()) for cell in row]
                if any(cells):
                    yield f"{self.path}, line {line}", cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.path}, line {line}: {error}. Check its quotes.") from error

    def numbers(self, cells: Sequence[str], place: str, columns: Sequence[str] = ()) -> Array:
        """Finite numbers. `columns` are for messages. After the last row, call `check_numbers`."""
        for mark in {".", ","} - self._decimal_marks:
            for cell in (cell for cell in cells if mark in cell):
                if _MAYBE_THOUSANDS.fullmatch(cell):
                    self._doubtful.setdefault(mark, f"{place}: '{cell}'")
                else:
                    self._decimal_marks.add(mark)
                    break
        with suppress(ValueError):
            values = np.array([cell.replace(",", ".") for cell in cells], float)
            if np.isfinite(values).all():
                return values
        places = [f"Column '{column}' of {place}" for column in columns] or [place] * len(cells)
        return np.array(list(map(to_number, cells, places)))  # Names the faulty cell.

    def check_numbers(self) -> None:
        """Refuse a number such as 1,234 unless the file shows its mark to be the decimal one."""
        decimal_marks = self._decimal_marks or {"," if self.separator == ";" else "."}
        for mark, example in self._doubtful.items():
            if mark not in decimal_marks:
                raise InputError(
                    f"{example} may be a fraction or thousands. "
                    "Save the table with decimal points and without thousands separators."
                )

    def _find_separator(self) -> str:
        """The first separator that most lines hold. The comma is last: it may be a decimal one."""
        unquoted = io.StringIO(re.sub(r'"[^"]*"', '""', self.text))
        sample = list(islice(filter(str.strip, unquoted), LINES_TO_JUDGE_BY))
        for separator in _SEPARATORS:
            if 2 * sum(separator in line for line in sample) > len(sample):
                return separator
        return next((separator for separator in _SEPARATORS if separator in "".join(sample)), " ")
