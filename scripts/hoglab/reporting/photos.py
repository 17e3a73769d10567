"""The report's section on a detect study's data."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from hoglab.arrays import Image
from hoglab.data.images import read_image
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape, out_of_reach
from hoglab.datasets.photo_sets import GENERATED
from hoglab.datasets.photo_sources import count_boxes
from hoglab.datasets.stored_photos import Sets
from hoglab.datasets.training_set import TrainingSet
from hoglab.reporting.frames import draw_outcomes
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet
from hoglab.reporting.style import panels
from hoglab.reporting.wording import listed, percent

MAX_PANELS = 12
NOTABLE_SHARE = 0.05
"""Of boxes that are out of reach, for the top of the page to say so."""

Parts = dict[str, list[Photo]]
Item = TypeVar("Item")


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` of the items, evenly spaced."""
    return [items[int(at)] for at in np.linspace(0, len(items) - 1, min(count, len(items)))]


def show_photos(section: Section, training: dict[str, TrainingSet], sets: Sets, table: str) -> None:
    """`training` holds the training set under its name, if there is one."""
    parts = {name: one.photos for name, one in training.items()} | {
        name + " (generated)" * (one.format == GENERATED): one.photos for name, one in sets.items()
    }
    classes = next(iter(sets.values())).classes
    shapes = [shape for one in training.values() for shape in one.shapes]
    crops = {name: one.crops for name, one in training.items() if one.crops}
    if any(one.format == GENERATED for one in sets.values()):
        section.text(
            "The training data has no photos with boxes, so held-out crops were pasted on held-out "
            "backgrounds. Figures on these generated scenes need not hold for real photos."
        )
    rows = [
        _counts(name, photos) | ({"Crops": len(crops.get(name, []))} if crops else {})
        for name, photos in parts.items()
    ]
    caption = "The sets. An ignored box counts neither as an object nor as background."
    section.table(rows, caption, table)
    held_out = [photo for one in sets.values() for photo in one.photos]
    _show_classes(section, classes, parts, shapes, held_out)
    _show_sizes(section, classes, parts, shapes)
    for index, (name, photos) in enumerate(parts.items()):
        if some := spread([photo for photo in photos if len(photo.boxes)], 8 if index == 0 else 4):
            sheet = draw_sheet(list(map(_with_boxes, some)), [p.path.name for p in some], side=240)
            caption = f"{name}: photos with their boxes in green, and ignored ones dashed."
            section.picture(f"samples{index}", sheet, caption, photo=True)
    for name, paths in crops.items():
        shown = [read_image(path, training[name].pixel_range) for path in spread(paths, 36)]
        section.picture("crops", draw_sheet(shown, side=72), "Training crops.")


def _counts(name: str, photos: list[Photo]) -> dict[str, object]:
    return {
        "Set": name,
        "Photos": len(photos),
        "Without objects": sum(not len(photo.boxes) for photo in photos),
        "Boxes": sum(len(photo.boxes) for photo in photos),
        "Ignored boxes": sum(len(photo.ignored) for photo in photos),
    }


def _show_classes(
    section: Section,
    classes: list[str],
    parts: Parts,
    shapes: list[ObjectShape],
    held_out: list[Photo],
) -> None:
    counts = {name: count_boxes(photos) for name, photos in parts.items()}
    rows = [
        {"Class": class_name} | {name: f"{count[label]:,}" for name, count in counts.items()}
        for label, class_name in enumerate(classes)
    ]
    caption = "The boxes of each class."
    if shapes:
        total = count_boxes(held_out)
        missed = count_boxes(photo.select(out_of_reach(photo, shapes)) for photo in held_out)
        for label, row in enumerate(rows):
            own = [shape for shape in shapes if shape.label == label]
            row["Width over height"] = ", ".join(f"{shape.aspect:.2f}" for shape in own)
            row["Minimum height (px)"] = ", ".join(f"{shape.min_size:g}" for shape in own)
            row["Out of reach"] = percent(missed[label] / total[label]) if total[label] else "n/a"
        caption += (
            " Scans look for each of its shapes from a minimum height upwards. Out of reach is the "
            "share of validation and test boxes that are too small for that."
        )
        if (share := missed.total() / total.total()) >= NOTABLE_SHARE:
            section.finding(
                f"{percent(share)} of the validation and test boxes are too small for the scan to "
                "reach. A lower `min_size` reaches more of them, and takes longer."
            )
    section.table(rows, caption)
    for name, count in counts.items():
        if count and (absent := [classes[at] for at in range(len(classes)) if not count[at]]):
            section.finding(f"The {name} set has no box of {listed(absent)}.")


def _with_boxes(photo: Photo) -> Image:
    return draw_outcomes(photo.read(), hits=photo.boxes, ignored=photo.ignored, longest_side=240)


def _show_sizes(
    section: Section, classes: list[str], parts: Parts, shapes: list[ObjectShape]
) -> None:
    shown = classes[:MAX_PANELS]
    figure, all_axes = panels(len(shown), size=(6.4, 3.8) if len(shown) == 1 else (3.3, 2.9))
    for label, axes in enumerate(all_axes):
        for name, photos in parts.items():
            boxes = np.vstack([photo.boxes[photo.labels == label] for photo in photos])
            axes.plot(*boxes[:, 2:].T, ".", markersize=3, alpha=0.5, label=name)
        own = [shape for shape in shapes if shape.label == label]
        smallest = [shape.aspect * shape.min_size for shape in own], [s.min_size for s in own]
        axes.plot(*smallest, "k+", markersize=9, label="smallest window" if shapes else None)
        axes.set(title=shown[label], xlabel="Width (px)", ylabel="Height (px)")
        axes.set(xlim=(0, None), ylim=(0, None))
    legend = all_axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=5, markerscale=1.5)
    caption = "Box sizes. Training boxes are shown after any fixed `aspect` has reshaped them."
    section.figure("sizes", figure, caption)
