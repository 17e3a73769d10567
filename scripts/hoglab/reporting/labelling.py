"""What a classifier made of a folder of unlabelled images."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hoglab.data.images import read_image
from hoglab.data.pixel_range import PixelRange
from hoglab.data.samples import limit_size
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet
from hoglab.reporting.wording import percent

SHOWN = 16
TILE_SIDE = 120


def show_labels(
    section: Section,
    name: str,
    rows: Sequence[Sequence],
    table: str,
    pixel_range: PixelRange | None,
) -> None:
    """Each row has an image's path, its label, its score and its probability."""
    counts = Counter(label for _, label, _, _ in rows).most_common()
    section.finding(
        f"{name}: of {len(rows):,} images, most ({counts[0][1]:,}) were labelled {counts[0][0]}."
    )
    shares = [
        {"Label": label, "Images": f"{count:,}", "Share": percent(count / len(rows))}
        for label, count in counts
    ]
    section.table(shares, f"{name}: how many images got each label.", table)
    least_sure = sorted(rows, key=lambda row: row[2])[:SHOWN]
    tiles = [limit_size(read_image(row[0], pixel_range), 2 * TILE_SIDE) for row in least_sure]
    labels = [
        f"{Path(image).name}\n{label} {'' if chance is None else percent(chance)}"
        for image, label, _, chance in least_sure
    ]
    caption = f"{name}: the labels that the model is least sure of, which are the ones to check."
    section.picture(name, draw_sheet(tiles, labels, 8, TILE_SIDE), caption, table, photo=True)
