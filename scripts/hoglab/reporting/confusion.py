"""The best model class by class: its confusion matrix, and what it got right and wrong."""

import numpy as np

from hoglab.arrays import Image
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.image_classifier import confidence
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import Comparison
from hoglab.reporting.matrix import MAX_LABELLED_CLASSES, draw_confusion
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet
from hoglab.reporting.wording import percent

EXAMPLES = 2


def show_confusion(section: Section, comparison: Comparison, table: str) -> None:
    best, classes = comparison.best(), comparison.folds.classes
    counts = comparison.confusion(best)
    caption = f"{best} on the test set: counts, shaded by their share of the true class."
    section.figure("confusion", draw_confusion(counts, classes), caption, table)

    mistakes = counts - np.diag(counts.diagonal())
    if len(classes) > 2 and mistakes.any():
        true, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
        section.finding(
            f"The best model's commonest mistake is to take {classes[true]} for "
            f"{classes[predicted]}: {mistakes.max()} of {counts[true].sum()} test samples."
        )


def show_examples(
    section: Section, comparison: Comparison, samples: Samples, tests: Samples, table: str
) -> None:
    folds, best = comparison.folds, comparison.best()
    decisions = comparison.outcomes[best].decisions["test"]
    surest_first = np.argsort(-confidence(decisions), kind="stable")
    rows, predicted = folds.rows("test")[surest_first], winning_labels(decisions)[surest_first]
    truth, training = folds.labels[rows], folds.rows("train")
    prediction_of = dict(zip(rows, predicted, strict=True))
    tiles: list[Image | None] = []
    labels = []
    for label, name in enumerate(folds.classes[:MAX_LABELLED_CLASSES]):
        own, claimed = truth == label, predicted == label
        kinds = {
            "training": training[folds.labels[training] == label],
            "true positive": rows[own & claimed],
            "false positive": rows[~own & claimed],
            "false negative": rows[own & ~claimed],
        }
        tiles.append(None)
        labels.append(f"{name}\n{percent(claimed[own].mean()) if own.any() else 'not tested'}")
        for kind, members in kinds.items():
            for row in members[:EXAMPLES]:
                detail = {
                    "false positive": f"is {folds.classes[folds.labels[row]]}",
                    "false negative": f"as {folds.classes[prediction_of.get(row, label)]}",
                }
                test_row = row - len(samples.sources)
                tiles.append(samples.image(row) if test_row < 0 else tests.image(test_row))
                labels.append(f"{kind}\n{detail.get(kind, '')}")
            missing = EXAMPLES - len(members[:EXAMPLES])
            tiles, labels = tiles + [None] * missing, labels + [""] * missing
    caption = (
        f"A row for each class, with {best}'s accuracy on it. False positives show their true "
        "class, and false negatives the class predicted. The most confident come first."
    )
    sheet = draw_sheet(tiles, labels, 1 + 4 * EXAMPLES, side=100)
    section.picture("examples", sheet, caption, table, photo=True)
