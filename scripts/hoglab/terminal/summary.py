"""The table of results that ends a run."""

import json
from pathlib import Path

SUMMARY = "work/summary.json"
"""In a study's folder: rows of text by column heading, written with its page."""
OPTIONAL_COLUMNS = ("Precision", "Recall")
"""They are left out of a table that would not fit the terminal with them."""


def summary_lines(results: Path, studies: list[str], width: int | None = None) -> list[str]:
    files = {name: results / name / SUMMARY for name in studies}
    rows = [
        {"Study": name, **row}
        for name, file in files.items()
        if file.exists()
        for row in json.loads(file.read_bytes())
    ]
    table = ["", *_table(rows)] if rows else []
    if width and any(len(line) > width for line in table):
        table = ["", *_table([row | dict.fromkeys(OPTIONAL_COLUMNS, "") for row in rows])]
    page = results / "report.html"
    return table + (["", f"The report is at {page.resolve()}"] if page.exists() else [])


def _table(rows: list[dict[str, str]]) -> list[str]:
    """Columns with nothing in them are left out."""
    headings = list(dict.fromkeys(key for row in rows for key, cell in row.items() if cell))
    lines = [headings, *([row.get(heading, "") for heading in headings] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
