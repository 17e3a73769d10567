"""The chosen classifier class by class, its mistakes, and the labels that it casts doubt on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import probability, winning_values
from hoglab.data.images import read_image
from hoglab.data.samples import limit_size
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import Comparison
from hoglab.reporting.charts import MAX_LABELLED_CLASSES, draw_confusion
from hoglab.reporting.opening import subject_of
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import Tile
from hoglab.reporting.viewer import MAX_PHOTOS, Mark, Viewer, describe_extent
from hoglab.reporting.wording import counted, figure_of, percent, shortened

WORST_CLASSES = 20
SHOWN, SIDE = 18, 110


def show_classes(section: Section, comparison: Comparison, table: str) -> None:
    best = comparison.best()
    rows = comparison.class_rows(best)
    caption = f"{subject_of(best)} on {comparison.folds.names['test']}, class by class."
    if len(rows) > MAX_LABELLED_CLASSES:
        caption += f" Of {len(rows)} classes, these are the {WORST_CLASSES} worst."
        rows = sorted(rows, key=lambda row: row["f1"] if row["samples"] else 2)[:WORST_CLASSES]
    cells = [
        {"Class": row["class"], "Samples": f"{row['samples']:,}"}
        | {key.title(): figure_of(key, row[key]) for key in ("precision", "recall", "f1")}
        for row in rows
    ]
    section.table(cells, caption, table)


def show_confusion(section: Section, comparison: Comparison, table: str) -> None:
    best, classes = comparison.best(), comparison.folds.classes
    counts, name = comparison.confusion(best), comparison.folds.names["test"]
    caption = f"The confusion matrix on {name}, shaded by the share of the true class."
    evidence = section.charts("confusion", [draw_confusion(counts, classes)], caption, table)
    mistakes = counts - np.diag(counts.diagonal())
    if len(classes) > 2 and mistakes.any():
        true, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
        section.finding(
            f"No mistake on {name} is commoner than taking {classes[true]} for "
            f"{classes[predicted]}: {mistakes.max()} of {counted(counts[true].sum(), 'sample')}.",
            evidence,
        )


@dataclass
class Review:
    """Galleries of samples. Each mistake opens in the viewer."""

    section: Section
    comparison: Comparison
    viewer: Viewer

    def show_answers(self, tests: Samples, predictions: str, mistakes: str) -> None:
        comparison, section = self.comparison, self.section
        classes, name = comparison.folds.classes, comparison.folds.names["test"]
        decisions = comparison.outcomes[comparison.best()].decisions["test"]
        truth, predicted = comparison.labels(), winning_labels(decisions)
        scores = winning_values(decisions)
        surest_first = np.argsort(-scores, kind="stable")
        wrong = surest_first[(truth != predicted)[surest_first]]
        section.text(
            f"The model gets {len(wrong):,} of the {counted(len(truth), 'sample')} in {name} wrong."
        )
        if not tests.has_images:
            return section.links({"Every mistake, as CSV": mistakes})

        def answer(row: int) -> str:
            chance = f" ({probability(scores[row]):.0%})" if comparison.is_calibrated else ""
            return f"{classes[predicted[row]]}{chance}"

        tiles = [
            self._tile(tests, row, name, f"{classes[truth[row]]}, taken for {answer(row)}")
            for row in wrong[:MAX_PHOTOS]
        ]
        caption = f"Its most confident mistakes. {describe_extent(len(wrong))}"
        if section.gallery("mistakes", tiles[:SHOWN], caption, mistakes, SIDE):
            section.links({"All mistakes, large": self.viewer.page})

        right = surest_first[(truth == predicted)[surest_first]]
        each = max(1, SHOWN // len(classes))
        by_class = [right[truth[right] == label][:each] for label in np.unique(truth)[:SHOWN]]
        in_turn = [rows[at] for at in range(each) for rows in by_class if at < len(rows)]
        tiles = [Tile(tests.image(row), answer(row)) for row in in_turn]
        caption = "For comparison, its most confident right answers."
        section.gallery("right", tiles, caption, predictions, SIDE, is_cover=True)

    def show_suspects(self, samples: Samples, table: str) -> None:
        folds, suspects = self.comparison.folds, self.comparison.suspects()[:SHOWN]
        name = folds.names["train" if folds.fits[folds.fold >= 0].any() else "validation"]
        caption = (
            f"The samples of {name} that are most likely to be mislabelled. A model that had not "
            "seen them gave their labels the least probability. Some are only hard: look before "
            "you change one."
        )
        if samples.has_images:
            doubts = {s.row: f"labelled {s.label}, looks like {s.predicted}" for s in suspects}
            tiles = [self._tile(samples, row, name, doubt) for row, doubt in doubts.items()]
            self.section.gallery("mislabelled", tiles, caption, table, SIDE)
        else:
            rows = [
                {
                    "Sample": Path(samples.sources[one.row]).name,
                    "Label": f"{one.label} ({percent(one.label_probability)})",
                    "Looks like": f"{one.predicted} ({percent(one.predicted_probability)})",
                }
                for one in suspects
            ]
            self.section.table(rows, caption, table)

    def _tile(self, samples: Samples, row: int, set_name: str, words: str) -> Tile:
        """It opens the sample's whole photo. A crop is shown above that, and boxed in it."""
        source, image, window = samples.sources[row], samples.image(row), samples.windows[row]
        is_file = Path(source).is_file()  # Or else a row of a matrix.
        photo = read_image(source, samples.pixel_range) if is_file else image
        marks, crop = ([Mark("crop", window)], image) if window.any() else ([], None)
        link = self.viewer.add(source, f"{set_name}: {words}", photo, marks, crop)
        label = f"{words}\n{shortened(Path(source).name, 14)}"
        return Tile(limit_size(image, 2 * SIDE), label, link=link)
