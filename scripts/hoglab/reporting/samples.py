"""A classify study's audit: what came in, how it was split, and what was left out."""

from pathlib import Path

import numpy as np

from hoglab.datasets.folds import TEST
from hoglab.datasets.samples import Samples
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet
from hoglab.reporting.wording import listed

MAX_LISTED = 20
MAX_CLASSES_SHOWN = 40


def describe_samples(section: Section, samples: Samples, table: str, left_out_table: str) -> None:
    folds, audit = samples.folds, samples.audit
    train, test = (
        np.bincount(folds.labels[folds.rows(split)], minlength=len(folds.classes))
        for split in ("train", "test")
    )
    test_kind = "set aside at random" if audit["seeded_test"] else "given separately"
    copies = int((folds.is_copy & folds.fits).sum())
    section.text(
        f"There are {train.sum():,} training samples, and {test.sum():,} test samples {test_kind}. "
        f"Validation uses {folds.fold.max() + 1} folds of the training samples. Copies, "
        f"look-alikes and crops of one photo are never split up: {audit['grouped']:,} samples "
        f"form {audit['groups']:,} such groups."
        + (f" Models also learn from {copies:,} distorted copies." if copies else "")
        + (
            " Validation scores distorted copies."
            if (folds.is_copy & folds.validates).any()
            else ""
        )
        + (f" The positive class is {folds.classes[1]}." if len(folds.classes) == 2 else "")
    )
    rows = [
        {"Class": name, "Training": f"{n:,}", "Share": f"{n / train.sum():.0%}", "Test": f"{m:,}"}
        for name, n, m in zip(folds.classes, train, test, strict=True)
    ]
    section.table(rows, "Samples of each class.", table)
    if untested := [name for name, count in zip(folds.classes, test, strict=True) if not count]:
        section.finding(f"The test set has no sample of {listed(untested)}.")
    if samples.has_images:
        _show_samples(section, samples)
    if left_out := audit["left_out"]:
        section.finding(
            f"Files or boxes left out: {len(left_out):,}. The samples section says why."
        )
        rows = [{"File": _short(file), "Why": why} for file, why in left_out[:MAX_LISTED]]
        section.table(rows, f"Left out: {len(rows)} shown of {len(left_out):,}.", left_out_table)
    if clashes := audit["contradictions"]:
        section.finding(f"Images that are filed under more than one class: {len(clashes)}.")
        rows = [{"Files": listed(map(_short, files))} for files in clashes[:MAX_LISTED]]
        section.table(rows, "Identical images in different classes. Keep one of each.")


def sample_columns(samples: Samples) -> dict[str, object]:
    folds, originals = samples.folds, ~samples.folds.is_copy
    fold = folds.fold[originals]
    return {
        "image": samples.sources[originals],
        "label": np.array(folds.classes)[folds.labels[originals]],
        "split": np.where(fold == TEST, "test", "train"),
        "fold": np.where(fold == TEST, "", fold.astype(str)),
    }


def _show_samples(section: Section, samples: Samples) -> None:
    folds, rng = samples.folds, np.random.default_rng(0)
    training = folds.rows("train")
    height, width = np.median(samples.places[training, 1:3], axis=0)
    columns = 16 if height > 1.5 * width else 10
    each = 2 * columns if len(folds.classes) == 2 else columns
    tiles, labels = [], []
    for label, name in enumerate(folds.classes[:MAX_CLASSES_SHOWN]):
        rows = rng.permutation(training[folds.labels[training] == label])[:each]
        tiles += [samples.image(row) for row in rows] + [None] * (each - len(rows))
        labels += [name] * len(rows) + [""] * (each - len(rows))
    caption = f"Training samples, chosen at random. The median size is {width:.0f}x{height:.0f} px."
    section.picture("samples", draw_sheet(tiles, labels, columns, side=90), caption, photo=True)


def _short(file: str) -> str:
    return str(Path(*Path(file).parts[-3:]))
