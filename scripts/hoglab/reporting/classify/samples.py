"""The report's section on a classify study's data."""

import numpy as np

from hoglab.data.samples import limit_size
from hoglab.datasets.folds import NEVER_HELD_OUT, TEST, Folds
from hoglab.datasets.samples import Samples
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import Tile
from hoglab.reporting.wording import listed

MAX_CLASSES_SHOWN = 40
SIDE = 80


def describe_samples(section: Section, samples: Samples, folds: Folds, table: str) -> None:
    """`samples` are the training ones, if there are any, and `folds` has the test rows too."""
    cross_validates = folds.fits.any() and NEVER_HELD_OUT not in folds.fold
    counts = {
        name: np.bincount(folds.labels[folds.rows(split)], minlength=len(folds.classes))
        for name, split in folds.splits().items()
        if split != "validation" or not cross_validates
    }
    sizes = listed(f"{count.sum():,} in {name}" for name, count in counts.items())
    sentences = [f"Samples: {sizes}."]
    if cross_validates:
        used, made = len(list(folds.held_out())), len(np.unique(folds.fold[folds.fits]))
        some = f"{used} of " * (used < made)
        sentences.append(f"Validation uses {some}{made} folds of the training samples.")
    if copies := (folds.is_copy & folds.fits).sum():
        sentences.append(f"Models also learn from {copies:,} distorted copies.")
    if (folds.is_copy & folds.validates).any():
        sentences.append("Validation scores distorted copies.")
    if len(folds.classes) == 2:
        sentences.append(f"The positive class is {folds.classes[1]}.")
    section.text(" ".join(sentences))

    first, first_counts = next(iter(counts.items()))
    shares = first_counts / first_counts.sum()
    rows = [
        {"Class": name, "Share": f"{shares[label]:.0%}"}
        | {split: f"{count[label]:,}" for split, count in counts.items()}
        for label, name in enumerate(folds.classes)
    ]
    caption = f"Each class's share of {first}, and its samples in each set."
    evidence = section.table(rows, caption, table)
    for split, count in counts.items():
        if missing := [folds.classes[label] for label in np.flatnonzero(count == 0)]:
            section.finding(f"The {split} set has no sample of {listed(missing)}.", evidence)
    if samples.has_images and folds.fits.any():
        _show_samples(section, samples)


def sample_columns(samples: Samples) -> dict[str, object]:
    folds, originals = samples.folds, ~samples.folds.is_copy
    fold, fits, names = folds.fold[originals], folds.fits[originals], folds.names
    split = np.select([fits, fold == TEST], [names["train"], names["test"]], names["validation"])
    return {
        "image": samples.sources[originals],
        "label": np.array(folds.classes)[folds.labels[originals]],
        "split": split,
        "fold": np.where(fits & (fold >= 0), fold.astype(str), ""),
    }


def _show_samples(section: Section, samples: Samples) -> None:
    folds, rng = samples.folds, np.random.default_rng(0)
    training = folds.rows("train")
    height, width = np.median(samples.places[training, 1:3], axis=0)
    each = 16 if len(folds.classes) == 2 else 8 if len(folds.classes) <= 15 else 4
    tiles = [
        Tile(limit_size(samples.image(row), 2 * SIDE), group=name)
        for label, name in enumerate(folds.classes[:MAX_CLASSES_SHOWN])
        for row in rng.permutation(training[folds.labels[training] == label])[:each]
    ]
    caption = f"Training samples, chosen at random. The median size is {width:.0f}x{height:.0f} px."
    section.gallery("samples", tiles, caption, side=SIDE)
