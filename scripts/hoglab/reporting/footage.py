"""The report on unlabelled inputs: counts, a sample of the annotated frames, and the videos."""

from pathlib import Path
from typing import Any

import numpy as np

from hoglab.data.files import list_images
from hoglab.data.images import read_image
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import draw_sheet

SHOWN_FRAMES = 6
SHOWN_VIDEOS = 4


def show_footage(section: Section, name: str, summary: dict[str, Any]) -> None:
    sentence = _describe(name, summary)
    section.finding(sentence)
    section.text(f"{sentence} These frames have no labels, so this is no measure of accuracy.")
    for video in summary["videos"][:SHOWN_VIDEOS]:
        section.video(video, f"{name}: each detection with its score.", summary["table"])
    if pictures := list_images(summary["folder"]):
        spread = np.linspace(0, len(pictures) - 1, min(len(pictures), SHOWN_FRAMES))
        shown = [pictures[round(index)] for index in spread]
        labels = [path.stem for path in shown]
        sheet = draw_sheet([read_image(path) for path in shown], labels, min(len(shown), 3), 420)
        folder = "/".join(Path(summary["folder"]).parts[-2:])
        caption = f"{name}: {len(shown)} of the {len(pictures):,} annotated frames in {folder}."
        section.picture(name, sheet, caption, summary["table"], photo=True)


def _describe(name: str, summary: dict[str, Any]) -> str:
    settings = summary["settings"]
    sentence = (
        f"In {name}, the best model makes {_count(summary['detections'], 'detection')} in "
        f"{summary['frames_with_detections']:,} of {_count(summary['frames'], 'frame')}"
    )
    if len(summary["by_class"]) > 1:
        counts = (f"{label}: {count:,}" for label, count in summary["by_class"].items())
        sentence += f" ({', '.join(counts)})"
    filters = []
    if settings["confirm"]:
        sentence += f", on {_count(summary['tracks'], 'track')}"
        filters.append(f"confirmation over {_count(settings['confirm'], 'frame')}")
    if settings["feet"]:
        filters.append("a feet band from {:.0%} to {:.0%} of the height".format(*settings["feet"]))
    if filters:
        sentence += f"; {' and '.join(filters)} removed {summary['removed']:,} more"
    return f"{sentence}."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
