"""The checks of a study's data, for both kinds of study: groups, copies, and what was left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, zip_longest
from pathlib import Path

from pandas import DataFrame

from hoglab.data.pixel_range import PixelRange
from hoglab.data.tables import write_table
from hoglab.data.text import name_key
from hoglab.datasets.audit import Audit, LeftOut
from hoglab.datasets.items import Item
from hoglab.reporting.section import Section
from hoglab.reporting.wording import listed

MAX_LISTED = 12


def show_checks(section: Section, audit: Audit, left_out_table: str) -> None:
    """Also writes the table of what was left out."""
    left_out = audit.unused()
    write_table(DataFrame(left_out, columns=["file", "reason"]), left_out_table)
    _list_cut_groups(section, audit.items)
    for note in audit.notes:
        section.finding(note)
        section.text(note)
    section.text(_what_was_checked(audit))
    section.text(_describe_groups(audit.items))
    if audit.pixel_range:
        section.text(_describe_depth(audit.items, audit.pixel_range))
    _list_contradictions(section, audit.items)
    _list_left_out(section, left_out, left_out_table)


def _what_was_checked(audit: Audit) -> str:
    images = [item for item in audit.items if item.area]
    patches = sum(item.is_patch for item in images)
    if not audit.near_duplicates or not images:
        return "Samples were checked for identical copies only."
    edits = ["re-encoded", "resized", "mirrored", "brightened"]
    edits += ["turned", "cropped"] if patches < len(images) else []
    sentences = [
        "To keep the test fair, the images were searched for frames of one video, and for copies, "
        f"including {listed(edits)} ones."
    ]
    if patches:
        sentences.append(f"In the {patches:,} under 48 px, turned or cropped copies may be missed.")
    if any(item.is_crop for item in images):
        sentences.append("Training crops with enough detail were traced to their photos.")
    sentences.append(
        "Such images form a group, which hoglab keeps in one set; only a long video is cut, with "
        "a gap. If you gave the sets yourself, a copy is left out of the later one."
    )
    return " ".join(sentences)


def _describe_depth(items: list[Item], pixel_range: PixelRange) -> str:
    deep = sum(item.extent is not None for item in items)
    return (
        f"{deep:,} of the {len(items):,} images have more than 8 bits. In those, "
        f"{pixel_range.black:.7g} is black and {pixel_range.white:.7g} is white. This range was "
        "found on the training set, and the models keep it for new images."
    )


def _describe_groups(items: list[Item]) -> str:
    sizes = Counter((item.split, item.group) for item in items)
    found = "No sample is grouped with another."
    if shared := [size for size in sizes.values() if size > 1]:
        found = (
            f"Groups of two or more: {len(shared):,}. They hold {sum(shared):,} of the "
            f"{len(items):,} files or rows, and the largest holds {max(shared):,}."
        )
    if given := sum(bool(item.given_group) for item in items):
        return f"{found} Your own table gives a group to {given:,} of {len(items):,}."
    return f"{found} Other ties, such as a patient or a site, count only if a table gives them."


def _list_cut_groups(section: Section, items: list[Item]) -> None:
    given = (item for item in items if item.given_group)
    if cut := _differing(given, lambda item: name_key(item.given_group or ""), lambda i: i.split):
        rows = [
            {"Group": members[0].given_group, "Sets": listed(item.split for item in members)}
            for members in cut.values()
        ]
        caption = f"Groups that are in several sets: {len(rows[:MAX_LISTED])} of {len(rows):,}."
        section.finding(
            f"Your own splits cut {len(cut):,} of your groups: '{rows[0]['Group']}', for one, is "
            f"in {rows[0]['Sets']}. That may flatter the models. Keep each group in one set.",
            section.table(rows[:MAX_LISTED], caption),
            warning=True,
        )


def _list_contradictions(section: Section, items: list[Item]) -> None:
    labelled = (item for item in items if not item.has_boxes)
    if clashes := _differing(labelled, lambda item: item.digest, lambda item: str(item.classes)):
        rows = [{"Files": listed(_short(item.source) for item in one)} for one in clashes.values()]
        caption = "Identical samples in different classes. Keep one of each."
        evidence = section.table(rows[:MAX_LISTED], caption)
        section.finding(f"Samples filed under more than one class: {len(clashes)}.", evidence)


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
    in_turn = chain.from_iterable(zip_longest(*by_kind.values()))
    rows = list(filter(None, in_turn))[:MAX_LISTED]
    caption = f"What was left out, and why: {len(rows)} of {len(left_out):,}."
    sentence = f"Files or boxes left out: {len(left_out):,}. The main reasons: {reasons}."
    section.finding(sentence, section.table(rows, caption, table))


def _short(file: str) -> str:
    return str(Path(*Path(file).parts[-3:]))
