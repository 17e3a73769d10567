"""What the model made of unlabelled inputs: counts, a sample of the images, and the videos."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hoglab.data.files import list_images
from hoglab.data.images import read_image
from hoglab.data.pixel_range import PixelRange
from hoglab.data.samples import limit_size
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import Tile, spread
from hoglab.reporting.wording import counted, listed, percent

SHOWN_FRAMES, FRAME_SIDE = 6, 330
SHOWN_VIDEOS = 4
SHOWN_LABELS, LABELLED_SIDE = 18, 110


def show_footage(
    section: Section, name: str, summary: dict[str, Any], is_lead: bool = False
) -> None:
    """`is_lead` says that the study has no better result for the front page."""
    section.text(describe_footage(name, summary), is_lead)
    section.text("These frames have no labels, so this is no measure of accuracy.")
    for video in summary["videos"][:SHOWN_VIDEOS]:
        section.video(
            video, f"{name}: each detection with its label and probability.", summary["table"]
        )
    pictures = list_images(summary["folder"])
    tiles = [Tile(read_image(path), path.stem) for path in spread(pictures, SHOWN_FRAMES)]
    folder = section.link(summary["folder"])
    caption = (
        f"{name}: {len(tiles)} of the {counted(len(pictures), 'annotated frame')} in {folder}."
    )
    section.gallery(f"apply-{name}", tiles, caption, summary["table"], FRAME_SIDE, is_cover=True)


def describe_footage(name: str, summary: dict[str, Any]) -> str:
    settings = summary["settings"]
    sentence = (
        f"In {name}, the model makes {counted(summary['detections'], 'detection')} in "
        f"{summary['frames_with_detections']:,} of {counted(summary['frames'], 'frame')}"
    )
    if len(summary["by_class"]) > 1:
        counts = (f"{label}: {count:,}" for label, count in summary["by_class"].items())
        sentence += f" ({', '.join(counts)})"
    filters = []
    if settings["confirm"]:
        sentence += f", on {counted(summary['tracks'], 'track')}"
        filters.append(f"confirmation over {counted(settings['confirm'], 'frame')}")
    if settings["feet"]:
        filters.append("a feet band from {:.0%} to {:.0%} of the height".format(*settings["feet"]))
    if filters:  # Their removals are counted together, so neither can be given the credit.
        removed = f"{summary['removed']:,} more" if summary["removed"] else "none"
        sentence += f". Filtering removed {removed}; it was set to {listed(filters)}"
    return f"{sentence}."


def show_labels(
    section: Section,
    name: str,
    rows: Sequence[Sequence],
    table: str,
    pixel_range: PixelRange | None,
    is_lead: bool = False,
) -> None:
    """Each row has an image's path, its label, its score and its probability."""
    counts = Counter(label for _, label, _, _ in rows).most_common()
    section.text(
        f"In {name}, the commonest label is {counts[0][0]}, for {counts[0][1]:,} of "
        f"{counted(len(rows), 'image')}.",
        is_lead,
    )
    shares = [
        {"Label": label, "Images": f"{count:,}", "Share": percent(count / len(rows))}
        for label, count in counts
    ]
    section.table(shares, f"{name}: how many images got each label.", table)
    tiles = [
        Tile(
            limit_size(read_image(image, pixel_range), 2 * LABELLED_SIDE),
            f"{label} {'' if chance is None else percent(chance)}\n{Path(image).name}",
        )
        for image, label, _, chance in sorted(rows, key=lambda row: row[2])[:SHOWN_LABELS]
    ]
    caption = f"{name}: the labels that the model is least sure of, which are the ones to check."
    section.gallery(f"apply-{name}", tiles, caption, table, LABELLED_SIDE, is_cover=True)
