"""COCO JSON. Boxes are already 0-based x, y, width, height."""

from pathlib import Path
from typing import Any

from hoglab.data.annotations.records import (
    Annotations,
    Box,
    Form,
    Mark,
    Record,
    corners_around,
    is_true,
    is_zero,
    to_box,
    to_size,
)
from hoglab.data.text import to_number
from hoglab.errors import InputError


def read_coco(document: dict[str, Any], path: Path) -> Annotations:
    if "annotations" not in document:
        raise InputError(f"{path} lists `images` but has no `annotations`. Give a labelled set.")
    records = {}
    for image in document["images"]:
        if str(image["id"]) in records:
            raise InputError(f"{path}: two images have the id {image['id']}. Export it again.")
        size = to_size(image.get("width"), image.get("height"), str(path))
        name = image.get("file_name") or image.get("coco_url") or image["file_name"]
        records[str(image["id"])] = Record(str(name), size=size, id=image["id"])
    categories = document.get("categories") or []
    names = {str(category["id"]): str(category["name"]) for category in categories}
    category_ids = {str(category["name"]): category["id"] for category in categories}
    for index, annotation in enumerate(document["annotations"], start=1):
        place = f"{path}, annotation {index}"
        if (record := records.get(str(annotation["image_id"]))) is None:
            raise InputError(
                f"{place} belongs to image {annotation['image_id']}, which `images` does not "
                "list. Export the file again."
            )
        label = None
        if (category := annotation.get("category_id")) is not None:
            label = names.get(str(category), str(category))
            category_ids[label] = category  # Roboflow may list a name twice, and use one id.
        record.marks.append(_mark(annotation, label, place))
    return Annotations("COCO", list(records.values()), list(names.values()), category_ids)


def _mark(annotation: dict[str, Any], label: str | None, place: str) -> Mark:
    attributes = annotation.get("attributes")  # CVAT's.
    details = annotation | (attributes if isinstance(attributes, dict) else {})
    values, form = _extent(annotation, place)
    is_turned_box = form is Form.CORNER_AND_SIZE
    return Mark(
        values,
        form,
        label,
        is_difficult=is_true(details.get("difficult")) or is_zero(details.get("visibility")),
        is_crowd=is_true(annotation.get("iscrowd")) or is_true(details.get("ignore")),
        rotation=to_number(details.get("rotation") or 0, place) if is_turned_box else 0,
    )


def _extent(annotation: dict[str, Any], place: str) -> tuple[Box, Form]:
    """The `bbox`; or, where that is missing or all zeros, the box round the outline."""
    bbox, outlines = annotation.get("bbox"), annotation.get("segmentation") or []
    if bbox and any(box := to_box(bbox, f"{place}, `bbox`")):
        return box, Form.CORNER_AND_SIZE
    if isinstance(outlines, dict):
        raise InputError(f"{place} has a run-length mask but no `bbox`. Export it with boxes.")
    is_nested = all(isinstance(outline, list) for outline in outlines)
    coordinates = [value for outline in outlines for value in outline] if is_nested else outlines
    return corners_around(coordinates, place), Form.CORNERS
