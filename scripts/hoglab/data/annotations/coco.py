"""COCO JSON. Boxes are already 0-based x, y, width, height."""

import json
from pathlib import Path
from typing import Any

from hoglab.data.annotations.records import Mark, Record, to_box
from hoglab.data.text import read_text, to_number
from hoglab.errors import InputError


def read_coco(path: Path) -> list[Record]:
    try:
        return _records(json.loads(read_text(path)), path)
    except InputError:
        raise
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again.") from error
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path} is not COCO JSON ({error!r}). It needs `images` with `id` and `file_name`, "
            "and `annotations` with `image_id` and a `bbox` of four numbers."
        ) from error


def _records(document: dict[str, Any], path: Path) -> list[Record]:
    records = {}
    for image in document["images"]:
        if str(image["id"]) in records:
            raise InputError(f"{path}: two images have the id {image['id']}. Export it again.")
        width, height = (to_number(image.get(side) or 0, str(path)) for side in ("width", "height"))
        size = (width, height) if width and height else None
        records[str(image["id"])] = Record(str(image["file_name"]), size=size, id=image["id"])
    names = {str(item["id"]): str(item["name"]) for item in document.get("categories") or []}
    for index, annotation in enumerate(document["annotations"], start=1):
        place = f"{path}, annotation {index}"
        if (record := records.get(str(annotation["image_id"]))) is None:
            raise InputError(
                f"{place} belongs to image {annotation['image_id']}, which `images` does not "
                "list. Export the file again."
            )
        category = annotation.get("category_id")
        flags = (str(annotation.get(key)).lower() for key in ("iscrowd", "ignore"))
        is_crowd = any(flag in ("1", "1.0", "true") for flag in flags)
        mark = Mark(
            to_box(annotation["bbox"], place),
            label=None if category is None else names.get(str(category), str(category)),
            ignored=is_crowd,
            is_crowd=is_crowd,
            label_id=category,
        )
        record.marks.append(mark)
    return list(records.values())
