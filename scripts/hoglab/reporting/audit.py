"""The checks of a study's data, for both kinds of study: groups, copies, and what was left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, zip_longest
from pathlib import Path

from pandas import DataFrame

from hoglab.data.tables import write_table
from hoglab.datasets.audit import Audit, LeftOut
from hoglab.datasets.items import Item
from hoglab.reporting.section import Section
from hoglab.reporting.wording import listed

MAX_LISTED = 12


def show_checks(section: Section, audit: Audit, left_out_table: str) -> None:
    """Also writes the table of what was left out."""
    write_table(DataFrame(audit.left_out, columns=["file", "reason"]), left_out_table)
    for note in audit.notes:
        section.finding(note)
    _describe_groups(section, audit)
    _list_contradictions(section, audit.items)
    _list_left_out(section, audit.left_out, left_out_table)


def _describe_groups(section: Section, audit: Audit) -> None:
    sizes = Counter((item.split, item.group) for item in audit.items)
    shared = [size for size in sizes.values() if size > 1]
    section.text(
        "A group is a set of samples that no split made here separates. "
        + (
            f"{sum(shared):,} of {len(audit.items):,} are in {len(shared):,} groups of two or "
            f"more, and the largest holds {max(shared):,}."
            if shared
            else "None was found."
        )
    )


def _list_contradictions(section: Section, items: list[Item]) -> None:
    labelled = (item for item in items if not item.has_boxes)
    if clashes := _differing(labelled, lambda item: item.digest, lambda item: str(item.classes)):
        section.finding(f"Samples that are filed under more than one class: {len(clashes)}.")
        rows = [{"Files": listed(_short(item.source) for item in one)} for one in clashes.values()]
        section.table(
            rows[:MAX_LISTED], "Identical samples in different classes. Keep one of each."
        )


def _differing(
    items: Iterable[Item], key: Callable[[Item], str], value: Callable[[Item], str]
) -> dict[str, list[Item]]:
    """For each key whose items have several values, an item with each of them."""
    found: dict[str, dict[str, Item]] = defaultdict(dict)
    for item in items:
        found[key(item)].setdefault(value(item), item)
    return {name: list(by_value.values()) for name, by_value in found.items() if len(by_value) > 1}


def _list_left_out(section: Section, left_out: LeftOut, table: str) -> None:
    if not left_out:
        section.text("Nothing was left out.")
        return
    by_kind = defaultdict(list)
    for file, reason in left_out:
        kind = re.sub("[:;].*", "", re.sub("^the box at .*? is ", "a box is ", reason))
        by_kind[kind].append({"File": _short(file), "Reason": reason})
    commonest = sorted(by_kind, key=lambda kind: -len(by_kind[kind]))
    reasons = "; ".join(f"{kind} ({len(by_kind[kind]):,})" for kind in commonest[:4])
    section.finding(f"Files or boxes left out: {len(left_out):,}. The main reasons: {reasons}.")
    in_turn = chain.from_iterable(zip_longest(*by_kind.values()))
    rows = list(filter(None, in_turn))[:MAX_LISTED]
    section.table(rows, f"What was left out, and why: {len(rows)} of {len(left_out):,}.", table)


def _short(file: str) -> str:
    return str(Path(*Path(file).parts[-3:]))
