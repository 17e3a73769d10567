"""The best model class by class: its confusion matrix, and what it got right and wrong."""

import numpy as np

from hoglab.arrays import Image
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import winning_values
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import Comparison
from hoglab.reporting.matrix import MAX_LABELLED_CLASSES, draw_confusion
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet
from hoglab.reporting.wording import figure_of, percent

EXAMPLES = 2
WORST_CLASSES = 20


def show_classes(section: Section, comparison: Comparison, table: str) -> None:
    best, name = comparison.best(), comparison.folds.names["test"]
    rows = comparison.class_rows(best)
    caption = (
        f"{best} on the {name} set. Precision is the share of its answers for a class that are "
        "right, and recall the share of the class that it finds. F1 is their harmonic mean."
    )
    if len(rows) > MAX_LABELLED_CLASSES:
        rows = sorted(rows, key=lambda row: row["f1"] if row["samples"] else 2)
        caption += f" Of {len(rows)} classes, these are the {WORST_CLASSES} worst."
        rows = rows[:WORST_CLASSES]
    cells = [
        {"Class": row["class"], "Samples": f"{row['samples']:,}"}
        | {key.title(): figure_of(key, row[key]) for key in ("precision", "recall", "f1")}
        for row in rows
    ]
    section.table(cells, caption, table)


def show_confusion(section: Section, comparison: Comparison, table: str) -> None:
    best, classes = comparison.best(), comparison.folds.classes
    counts = comparison.confusion(best)
    name = comparison.folds.names["test"]
    caption = f"{best} on the {name} set: counts, shaded by their share of the true class."
    section.figure("confusion", draw_confusion(counts, classes), caption, table)

    mistakes = counts - np.diag(counts.diagonal())
    if len(classes) > 2 and mistakes.any():
        true, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
        section.finding(
            f"The commonest mistake is to take {classes[true]} for "
            f"{classes[predicted]}: {mistakes.max()} of {counts[true].sum()} {name} samples."
        )


def show_examples(
    section: Section, comparison: Comparison, sets: list[Samples], table: str
) -> None:
    """`sets` are the training samples, if there are any, and then the test samples."""
    best, classes, tests = comparison.best(), comparison.folds.classes, sets[-1]
    decisions = comparison.outcomes[best].decisions["test"]
    surest_first = np.argsort(-winning_values(decisions), kind="stable")
    truth, predicted = comparison.labels(), winning_labels(decisions)
    cells: list[tuple[Image | None, str]] = []
    for label, name in enumerate(classes[:MAX_LABELLED_CLASSES]):
        own, claimed = truth == label, predicted == label
        recall = percent(claimed[own].mean()) if own.any() else "not tested"
        cells.append((None, f"{name}\n{recall}"))
        for training in sets[:-1]:
            rows = np.flatnonzero(training.folds.labels == label)[:EXAMPLES]
            cells += _padded([(training.image(row), "training") for row in rows])
        for kind, wording in (
            (own & claimed, "right"),
            (own & ~claimed, "missed:\ntaken for {1}"),
            (~own & claimed, "wrongly included:\nis {0}"),
        ):
            rows = surest_first[kind[surest_first]][:EXAMPLES]
            labels = [wording.format(classes[truth[row]], classes[predicted[row]]) for row in rows]
            cells += _padded(list(zip(map(tests.image, rows), labels, strict=True)))
    tiles, texts = zip(*cells, strict=True)
    sheet = draw_sheet(tiles, texts, 1 + (2 + len(sets)) * EXAMPLES, side=100)
    caption = f"A row for each class, with {best}'s recall. Its most confident answers come first."
    section.picture("examples", sheet, caption, table, photo=True)


def _padded(cells: list[tuple[Image, str]]) -> list[tuple[Image | None, str]]:
    return [*cells, *[(None, "")] * (EXAMPLES - len(cells))]
