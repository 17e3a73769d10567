"""Reading CSV as spreadsheets save it: any usual separator, decimal commas, titles, empty rows."""

import csv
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
LINES_TO_JUDGE_BY = 30
NUMBER = re.compile(r"[-+]?([\d.,]+(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def column_key(heading: str) -> str:
    """A heading without case, spaces or punctuation: `X Min` and `x_min` are both `xmin`."""
    return re.sub(r"[\W_]", "", heading.casefold())


class Spreadsheet:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = read_text(path).split("\n")
        self.separator = self._find_separator()
        self._decimal_marks: set[str] = set()
        self._doubtful: dict[str, str] = {}

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything, with their cells trimmed."""
        reader = csv.reader(self.lines, delimiter=self.separator, skipinitialspace=True)
        try:
            for row in reader:
                cells = [from_text(cell.strip()) for cell in row]
                if any(cells):
                    yield f"{self.path}, line {reader.line_num}", cells
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {reader.line_num}: {error}. Check its quotes."
            ) from error

    def numbers(self, cells: Sequence[str], place: str) -> Array:
        """Finite numbers. After the last row, call `check_numbers`."""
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
        return np.array([to_number(cell, place) for cell in cells])  # Names the faulty cell.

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
        filled = (line for line in self.lines if line.strip())
        sample = [re.sub(r'"[^"]*"', "", line) for line in islice(filled, LINES_TO_JUDGE_BY)]
        for separator in _SEPARATORS:
            if 2 * sum(separator in line for line in sample) > len(sample):
                return separator
        return next((separator for separator in _SEPARATORS if separator in "".join(sample)), " ")
