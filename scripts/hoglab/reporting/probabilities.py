"""Whether the best model's probabilities hold, and which training labels they cast doubt on."""

import numpy as np

from hoglab.datasets.samples import Samples
from hoglab.evaluation.calibrating import Reliability
from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.intervals import wilson_interval
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet
from hoglab.reporting.style import SPLIT_COLOURS, panels
from hoglab.reporting.wording import percent

SUSPECTS_SHOWN = 16


def show_reliability(section: Section, comparison: Comparison, table: str) -> None:
    best = comparison.best()
    figure, (curves, counts) = panels(2, size=(4.6, 3.9))
    curves.plot([0, 1], [0, 1], ":", color="#999999", label="perfect")
    held_out = {
        name: split for name, split in comparison.folds.splits().items() if split != "train"
    }
    for name, split in held_out.items():
        bins = Reliability.of(comparison.outcomes[best].decisions[split], comparison.labels(split))
        low, high = np.transpose(list(map(wilson_interval, bins.accuracies, bins.counts)))
        style = {"color": SPLIT_COLOURS[split], "marker": "o", "linestyle": "-"}
        label = f"{name} (ECE {bins.calibration_error:.3f})"
        curves.plot(bins.probabilities, bins.accuracies, label=label, **style)
        curves.fill_between(bins.probabilities, low, high, color=style["color"], alpha=0.12, lw=0)
        counts.plot(bins.probabilities, bins.counts, **style)
    for axes in (curves, counts):
        axes.set(xlabel="Probability given to the predicted class", xlim=(0, 1.02))
    curves.set(ylabel="Share that is right", ylim=(0, 1.02))
    counts.set(ylabel="Samples", ylim=(0, None))
    curves.legend(loc="upper left")
    caption = (
        f"The reliability of {best}'s probabilities, with 95% bands. Of the labels given 80%, "
        "about 80% should be right. The expected calibration error (ECE) is the mean distance "
        "from that diagonal; with few samples, most of it is noise."
    )
    section.figure("reliability", figure, caption, table)


def show_suspects(section: Section, comparison: Comparison, samples: Samples, table: str) -> None:
    suspects = comparison.suspects()[:SUSPECTS_SHOWN]
    if not suspects:
        return
    folds = comparison.folds
    name = folds.names["train" if folds.fits[folds.fold >= 0].any() else "validation"]
    caption = (
        f"The samples of the {name} set that are most likely to be mislabelled. A model that had "
        "not seen them gave their labels the least probability. Some are only hard: look before "
        "you change one."
    )
    if samples.has_images:
        tiles = [samples.image(suspect.row) for suspect in suspects]
        labels = [
            f"{number}. {suspect.label}\nlooks like {suspect.predicted}"
            for number, suspect in enumerate(suspects, 1)
        ]
        section.picture(
            "mislabelled", draw_sheet(tiles, labels, 8, 120), caption, table, photo=True
        )
        caption = "Their files."
    rows = [
        {
            "File": f"{number}. {samples.sources[suspect.row]}",
            "Label": f"{suspect.label} ({percent(suspect.label_probability)})",
            "Looks like": f"{suspect.predicted} ({percent(suspect.predicted_probability)})",
        }
        for number, suspect in enumerate(suspects, 1)
    ]
    section.table(rows, caption, table)
