"""Create ML JSON, as labelImg and Roboflow write it: each box's centre and size, in pixels."""

from pathlib import Path
from typing import Any

from hoglab.data.annotations.records import Annotations, Form, Mark, Record, to_box


def read_create_ml(photos: list[dict[str, Any]], path: Path) -> Annotations:
    def mark(annotation: dict[str, Any]) -> Mark:
        values = (annotation["coordinates"][key] for key in ("x", "y", "width", "height"))
        return Mark(to_box(values, str(path)), Form.CENTRE_AND_SIZE, str(annotation["label"]))

    records = [Record(str(one["image"]), list(map(mark, one["annotations"]))) for one in photos]
    return Annotations("Create ML", records)
