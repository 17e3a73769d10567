"""The report's section on a detect study's data."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from hoglab.data.images import read_image
from hoglab.data.photos import Photo
from hoglab.data.tables import from_text
from hoglab.datasets.photo_sets import GENERATED
from hoglab.datasets.stored_photos import Sets
from hoglab.datasets.training_set import TrainingSet
from hoglab.reporting.frames import draw_outcomes
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet
from hoglab.reporting.style import panels

MOST_LISTED = 12

Item = TypeVar("Item")


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` of the items, evenly spaced."""
    return [items[int(at)] for at in np.linspace(0, len(items) - 1, min(count, len(items)))]


def show_photos(
    section: Section,
    training: TrainingSet | None,
    sets: Sets,
    titles: dict[str, str],
    left_out: str,
) -> None:
    """`left_out` is the table of what is not used."""
    parts = ({"training": training.photos} if training else {}) | {
        titles[split] + " (generated)" * (one.format == GENERATED): one.photos
        for split, one in sets.items()
    }
    crops = training.crops if training else []
    if training:
        shape = training.shape
        section.text(
            f"The object is typically {shape.typical_size:.0f} px tall and {shape.aspect:.2f} "
            f"times as wide. Scans look for it from {shape.min_size:g} px tall upwards."
        )
    if any(one.format == GENERATED for one in sets.values()):
        section.text(
            "The training data has no photos with boxes, so held-out crops were pasted on held-out "
            "backgrounds. Figures on these generated scenes need not hold for real photos."
        )
    section.table(
        (
            _counts(title, photos, len(crops) * (title == "training"))
            for title, photos in parts.items()
        ),
        "The data. An ignored box counts neither as an object nor as background.",
    )
    _show_sizes(section, parts, training.shape.min_size if training else None)
    for index, (title, photos) in enumerate(parts.items()):
        if some := spread([photo for photo in photos if len(photo.boxes)], 8 if index == 0 else 4):
            tiles = [_with_boxes(photo) for photo in some]
            sheet = draw_sheet(tiles, [photo.path.name for photo in some], side=240)
            caption = f"{title}: photos with their boxes in green, and ignored ones dashed."
            section.picture(f"samples{index}", sheet, caption, photo=True)
    if crops:
        sheet = draw_sheet([read_image(path) for path in spread(crops, 36)], side=72)
        section.picture("crops", sheet, "Training crops.")
    _list_left_out(section, left_out)


def _counts(title: str, photos: list[Photo], crops: int) -> dict[str, object]:
    return {
        "Set": title,
        "Photos": len(photos),
        "Without objects": sum(not len(photo.boxes) for photo in photos),
        "Boxes": sum(len(photo.boxes) for photo in photos),
        "Ignored boxes": sum(len(photo.ignored) for photo in photos),
        "Crops": crops,
    }


def _with_boxes(photo: Photo) -> np.ndarray:
    image = photo.read()
    return draw_outcomes(image, hits=photo.boxes, ignored=photo.ignored, longest_side=240)


def _show_sizes(section: Section, parts: dict[str, list[Photo]], min_size: float | None) -> None:
    figure, (axes,) = panels(size=(6.4, 3.8))
    for title, photos in parts.items():
        if len(boxes := np.vstack([photo.boxes for photo in photos])):
            axes.plot(*boxes[:, 2:].T, ".", markersize=3, alpha=0.5, label=title)
    if min_size:
        axes.axhline(min_size, color="black", linewidth=1, label="least size scanned")
    axes.set(xlabel="Width (px)", ylabel="Height (px)", xlim=(0, None), ylim=(0, None))
    axes.legend(markerscale=3)
    section.figure(
        "sizes",
        figure,
        "Box sizes; training boxes are shown after any fixed aspect has reshaped them. "
        "Objects well under the least size scanned are missed.",
    )


def _list_left_out(section: Section, path: str) -> None:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    if table.empty:
        section.text("Nothing was left out, and no training image is identical to a test image.")
        return
    kinds = table["reason"].str.replace(r"^the box at .* is ", "a box is ", regex=True)
    counts = Counter(kinds.str.replace("[:;].*", "", regex=True))
    reasons = "; ".join(f"{reason} ({count})" for reason, count in counts.most_common(4))
    section.finding(f"{len(table)} photos or boxes were left out: {reasons}.")
    rows = [
        {"File": Path(from_text(file)).name, "Reason": reason}
        for file, reason in spread(table.to_numpy().tolist(), MOST_LISTED)
    ]
    section.table(rows, f"What was left out, and why: {len(rows)} of {len(table)}.", path)
