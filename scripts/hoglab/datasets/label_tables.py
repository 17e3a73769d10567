"""Tables with a row for each image, which give its label, its group, or both."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from hoglab.data.annotations.matching import match_names
from hoglab.data.conventions import LABEL_HEADINGS, split_role
from hoglab.data.formats.spreadsheet import LINES_TO_JUDGE_BY, Spreadsheet, column_key
from hoglab.data.text import name_key
from hoglab.data.vectors import FILE_HEADINGS, GROUP_HEADINGS
from hoglab.datasets.audit import Audit
from hoglab.errors import InputError, nearest_hint

HEADINGS = {
    "file": FILE_HEADINGS,
    "label": LABEL_HEADINGS,
    "group": GROUP_HEADINGS,
    "split": ("split", "set", "subset", "partition", "dataset", "datasets"),
}
"""The usual names of each column. Of several, the first counts."""
_MISSING = re.compile(r"NA|NaN|nan|NULL|N/A|n/a|#N/A|#[A-Z/0]+[!?]")
"""How R, pandas, databases and spreadsheets write that there is no value."""


class Row(NamedTuple):
    file: str
    label: str
    group: str
    split: str


def read_labels(
    table: str, paths: list[Path], source: dict[str, Any], audit: Audit
) -> dict[Path, Row]:
    """The row of each image that has a label. The others are left out."""
    rows = _read_rows(Path(table), source["columns"], "label")
    matched = match_files([row.file for row in rows], table, paths, source["images"], audit)
    is_chosen = _in_split(rows, table, source["split"])
    paths = [path for path in paths if path not in matched or is_chosen[matched[path]]]
    for path in paths:
        if path in matched and not rows[matched[path]].label:
            audit.leave_out(path, "its label is blank")
        elif path not in matched and table not in source["only"]:
            audit.leave_out(path, f"not in the table of labels: {table}")
    labelled = (path for path in paths if path in matched and rows[matched[path]].label)
    spellings: dict[str, str] = {}
    return {
        path: row._replace(label=spellings.setdefault(name_key(row.label), row.label))
        for path in labelled
        for row in [rows[matched[path]]]
    }


def rows_seen_by(table: str, columns: dict[str, str | None], split: str | None) -> list[Row]:
    """All that bears on `read_labels` for one split: of other splits, only their files do."""
    rows = _read_rows(Path(table), columns, "label")
    chosen = zip(rows, _in_split(rows, table, split), strict=True)
    return [row if is_chosen else row._replace(label="", group="") for row, is_chosen in chosen]


def read_groups(paths: list[Path], source: dict[str, Any]) -> dict[Path, str]:
    """The group of each image that the source's `groups` table gives one."""
    if not (table := source["groups"]):
        return {}
    rows = _read_rows(Path(table), source["columns"], "group")
    matched = match_files([row.file for row in rows], table, paths, source["images"])
    return {path: rows[at].group for path, at in matched.items() if rows[at].group}


def match_files(
    names: Sequence[str], table: str, paths: list[Path], folder: str, audit: Audit | None = None
) -> dict[Path, int]:
    """For each image that the table names, the index of its row. Other rows go on record."""
    matched = match_names(paths, Path(folder), names)
    if not matched:
        raise InputError(
            f"{table} names files such as '{names[0]}', and none of them is in {folder}"
            + (f", which holds files such as '{paths[0].name}'" if paths else "")
            + ". Check that the table and `images` belong together."
        )
    if audit:
        for at in sorted(set(range(len(names))) - set(matched.values())):
            audit.leave_out(names[at], f"listed, but not in {folder}")
    return matched


def _in_split(rows: list[Row], table: str, split: str | None) -> list[bool]:
    """Which rows are this set's. A table's own splits are never mixed unasked."""
    splits = {name_key(row.split): row.split for row in rows if row.split}
    if split is None and len(set(map(split_role, splits)) - {None}) > 1:
        raise InputError(
            f"{table} has its own splits: {', '.join(splits.values())}. Give `train` and `test` "
            "this table, each with its `split: NAME`; or set `split: all` to split it anew."
        )
    if split is None or name_key(split) == "all":
        return [True] * len(rows)
    if name_key(split) not in splits:
        raise InputError(f"{table} has no split '{split}'. {nearest_hint(split, splits.values())}")
    return [name_key(row.split) == name_key(split) for row in rows]


def _read_rows(table: Path, named: dict[str, str | None], needed: str) -> list[Row]:
    """`named` has the user's names for columns. Those, `file` and the `needed` one must exist."""
    lines = Spreadsheet(table).rows()
    headings = HEADINGS | {role: (column_key(name),) for role, name in named.items() if name}
    required = dict.fromkeys(["file", needed, *(role for role, name in named.items() if name)])
    if needed == "group":
        required.pop("label", None)
    header: list[str] = []
    for _, cells in islice(lines, LINES_TO_JUDGE_BY):
        if all(_column(cells, headings[role]) is not None for role in required):
            break
        header = max(header, cells, key=lambda line: sum(map(bool, line)))
    else:
        if not header:
            raise InputError(f"{table} is empty. Give it a header, and a row for each image.")
        role = next((r for r in required if _column(header, headings[r]) is None), needed)
        raise InputError(
            f"{table} has no column '{named[role] or role}'. Its header seems to be: "
            f"{', '.join(header[:12])}. Rename the column, or add `columns: {{{role}: NAME}}`."
        )
    columns, width = [_column(cells, headings[role]) for role in Row._fields], len(cells)
    for at in columns:
        if at is not None and list(map(column_key, cells)).count(column_key(cells[at])) > 1:
            raise InputError(f"{table} has two columns '{cells[at]}'. Remove one.")

    rows: dict[str, Row] = {}
    for place, line in lines:
        if any(line[width:]):
            raise InputError(
                f"{place} has more cells than the header. Put quotes round a cell that holds "
                "the separator."
            )
        row = Row(*(line[at] if at is not None and at < len(line) else "" for at in columns))
        row = Row(row.file, *map(plain_value, row[1:]))
        if line == cells or not (row.file or row.label):
            continue
        if not row.file:
            raise InputError(f"{place} names no file. Fill it in, or remove the row.")
        first = rows.setdefault(name_key(row.file), row)
        if list(map(name_key, first)) != list(map(name_key, row)):
            raise InputError(
                f"{place}: '{row.file}' has an earlier row that differs. An image has one label "
                "and one group; remove a row, or name each file's folder too."
            )
    if not rows:
        raise InputError(f"{table} has no row below its header. Add one for each image.")
    return list(rows.values())


def plain_value(cell: str) -> str:
    """A missing value is blank, and 17.0 is 17, as pandas writes it in a column with gaps."""
    return "" if _MISSING.fullmatch(cell) else re.sub(r"^(-?\d+)[.,]0$", r"\1", cell)


def _column(cells: list[str], headings: Sequence[str]) -> int | None:
    keys = list(map(column_key, cells))
    return next((keys.index(heading) for heading in headings if heading in keys), None)
