"""The report's section on a detect study's data."""

import numpy as np

from hoglab.data.images import read_image
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape, out_of_reach
from hoglab.datasets.photo_sets import GENERATED
from hoglab.datasets.photo_sources import count_boxes
from hoglab.datasets.stored_photos import Sets
from hoglab.datasets.training_set import TrainingSet
from hoglab.reporting.charts import new_chart
from hoglab.reporting.frames import draw_labelled_boxes
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import Tile, spread
from hoglab.reporting.wording import listed, percent, shortened

MAX_CHARTS = 12
PHOTO_SIDE = 330
NOTABLE_SHARE = 0.05
"""Of boxes that are out of reach, for the top of the page to say so."""

Parts = dict[str, list[Photo]]


def show_photos(
    section: Section, training: dict[str, TrainingSet], sets: Sets, table: str, has_windows: bool
) -> None:
    """`training` holds the training set under its name, if there is one.

    Shapes and minimum sizes are shown only if some scorer `has_windows`, and so keeps to them.
    """
    parts = {name: one.photos for name, one in training.items()} | {
        name + " (generated)" * (one.format == GENERATED): one.photos for name, one in sets.items()
    }
    classes = next(iter(sets.values())).classes
    shapes = [shape for one in training.values() for shape in one.shapes if has_windows]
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
        some = spread([photo for photo in photos if len(photo.boxes)], 6 if index == 0 else 3)
        caption = f"{name}: photos with their boxes, a colour for each class."
        if any(len(photo.ignored) for photo in some):
            caption += " Ignored ones are dashed."
        tiles = [_with_boxes(photo, classes) for photo in some]
        section.gallery(f"samples{index}", tiles, caption, side=PHOTO_SIDE)
    for name, paths in crops.items():
        tiles = [Tile(read_image(path, training[name].pixel_range)) for path in spread(paths, 36)]
        section.gallery("crops", tiles, "Training crops.", side=72)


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
    caption, share = "The boxes of each class.", 0.0
    if shapes:
        total = count_boxes(held_out)
        missed = count_boxes(photo.select(out_of_reach(photo, shapes)) for photo in held_out)
        for label, row in enumerate(rows):
            own = [shape for shape in shapes if shape.label == label]
            row["Width over height"] = ", ".join(f"{shape.aspect:.2f}" for shape in own)
            row["Minimum height (px)"] = ", ".join(f"{shape.min_size:g}" for shape in own)
            row["Out of reach"] = percent(missed[label] / total[label]) if total[label] else "n/a"
        caption += (
            " A sliding window looks for each shape from a minimum height upwards. Out of reach is "
            "the share of validation and test boxes that are too small for that."
        )
        share = missed.total() / total.total()
    evidence = section.table(rows, caption)
    if share >= NOTABLE_SHARE:
        section.finding(
            f"{percent(share)} of the validation and test boxes are too small for a sliding window "
            "to reach. A lower `min_size` reaches more of them, and takes longer.",
            evidence,
        )
    for name, count in counts.items():
        if count and (absent := [classes[at] for at in range(len(classes)) if not count[at]]):
            section.finding(f"The {name} set has no box of {listed(absent)}.", evidence)


def _with_boxes(photo: Photo, classes: list[str]) -> Tile:
    drawn = draw_labelled_boxes(photo.read(), photo, classes, PHOTO_SIDE)
    return Tile(drawn, shortened(photo.path.name, 44))


def _show_sizes(
    section: Section, classes: list[str], parts: Parts, shapes: list[ObjectShape]
) -> None:
    charts = []
    for label, class_name in enumerate(classes[:MAX_CHARTS]):
        charts.append(axes := new_chart("Width (px)", "Height (px)", class_name))
        for name, photos in parts.items():
            boxes = np.vstack([photo.boxes[photo.labels == label] for photo in photos])
            axes.plot(*boxes[:, 2:].T, ".", markersize=3, alpha=0.5, label=name, rasterized=True)
        own = [shape for shape in shapes if shape.label == label]
        smallest = [shape.aspect * shape.min_size for shape in own], [s.min_size for s in own]
        axes.plot(*smallest, "k+", markersize=9, label="smallest window" if shapes else None)
        axes.set(xlim=(0, None), ylim=(0, None))
    caption = "Box sizes."
    if shapes:
        caption += " Training boxes are shown after any fixed `aspect` has reshaped them."
    section.charts("sizes", charts, caption)
