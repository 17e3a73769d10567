"""Label Studio's own JSON: a list of tasks, with regions in percent of the photo's size."""

import cmath
import math
from pathlib import Path
from typing import Any

from hoglab.data.annotations.records import Annotations, Form, Mark, Record, corners_around, to_size
from hoglab.errors import InputError


def read_label_studio(tasks: list[dict[str, Any]], path: Path) -> Annotations:
    """Of several annotations of a task, the one marked as ground truth counts; else the last."""
    records = []
    for number, task in enumerate(tasks, start=1):
        done = [one for one in task["annotations"] if not one.get("was_cancelled")]
        if done:
            chosen = next((one for one in done if one.get("ground_truth")), done[-1])
            name = task["data"].get("image") or next(iter(task["data"].values()), "")
            records.append(_record(str(name), chosen["result"], f"{path}, task {number}"))
    return Annotations("Label Studio", records)


def _record(name: str, results: list[dict[str, Any]], place: str) -> Record:
    """A region's shape and its label are in one result, or in two with the same id."""
    regions: dict[Any, dict[str, Any]] = {}
    record = Record(name)
    for index, result in enumerate(results):
        if "original_width" in result:
            regions.setdefault(result.get("id", index), {}).update(result["value"])
            record.size = to_size(result["original_width"], result["original_height"], place)
    for region in regions.values():
        if "rle" in region or "radiusX" in region:
            raise InputError(f"{place} has a brush mask or an ellipse. Label it with a rectangle.")
        if "height" in region or "points" in region:  # Not a keypoint.
            outline = _outline(region, record.size or (1, 1))
            corners = corners_around([percent / 100 for percent in outline], place)
            labels = [names[0] for key, names in region.items() if key.endswith("labels") and names]
            record.marks.append(Mark(corners, Form.CORNERS, labels[0] if labels else None))
    return record


def _outline(region: dict[str, Any], size: tuple[float, float]) -> list[float]:
    """A rectangle turns clockwise about its top left corner."""
    if "points" in region:
        return [value for x, y in region["points"] for value in (x, y)]
    aspect, turn = size[0] / size[1], cmath.rect(1, math.radians(region.get("rotation") or 0))
    width, height = region["width"] * aspect, region["height"] * 1j
    offsets = [corner * turn for corner in (0, width, height, width + height)]
    return [
        value
        for offset in offsets
        for value in (region["x"] + offset.real / aspect, region["y"] + offset.imag)
    ]
