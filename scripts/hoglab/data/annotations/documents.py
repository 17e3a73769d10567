"""JSON and XML files: parsing them safely, and telling which tool wrote them."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from hoglab.data.annotations.coco import read_coco
from hoglab.data.annotations.create_ml import read_create_ml
from hoglab.data.annotations.cvat import read_cvat
from hoglab.data.annotations.label_studio import read_label_studio
from hoglab.data.annotations.labelme import read_labelme
from hoglab.data.annotations.records import Annotations
from hoglab.data.annotations.voc import read_voc
from hoglab.data.text import read_text
from hoglab.errors import InputError

MAX_XML_BYTES = 16 * 2**20


def read_json(path: Path, name: str) -> Annotations:
    """`name` is the photo's, if the file proves to be about one photo."""
    try:
        document = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again.") from error
    format_name, read = _json_reader(document, path, name)
    try:
        return read(document, path)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        fault = f"an entry lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not valid {format_name} ({fault}). Export it anew.") from error


def read_xml(path: Path, name: str) -> Annotations:
    if path.stat().st_size > MAX_XML_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_XML_BYTES >> 20} MiB for XML. "
            "Export the labels as Pascal VOC or COCO."
        )
    try:
        root = ElementTree.parse(path).getroot()
    except DefusedXmlException as error:
        raise InputError(f"{path} declares XML entities. Remove its <!DOCTYPE>.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not valid XML ({error}). Export it again.") from error
    if root.tag == "annotation":
        return read_voc(root, path, name)
    if root.find("track") is not None:
        raise InputError(f"{path} holds CVAT's tracks. Export it as MOT, or as 'CVAT for images'.")
    if root.tag == "annotations" and root.find("image") is not None:
        return read_cvat(root, path)
    raise InputError(
        f"{path} starts with <{root.tag}>, not <annotation>. Export the labels as Pascal VOC."
    )


def _json_reader(
    document: Any, path: Path, name: str
) -> tuple[str, Callable[[Any, Path], Annotations]]:
    is_list = isinstance(document, list)
    first = document[0] if is_list and document else document
    keys = set(first) if isinstance(first, dict) else set()
    if not is_list and "images" in keys:
        return "COCO JSON", read_coco
    if not is_list and "shapes" in keys:
        return "LabelMe JSON", partial(read_labelme, name=name)
    if is_list and {"data", "annotations"} <= keys:
        return "Label Studio JSON", read_label_studio
    if is_list and {"image", "annotations"} <= keys:
        return "Create ML JSON", read_create_ml
    if {"image_id", "bbox"} <= keys:
        raise InputError(
            f"{path} holds COCO results, which name no photos. Give the annotation file, "
            "or save the detections as CSV."
        )
    if "annotation_id" in keys:
        raise InputError(f"{path} is Label Studio's JSON-MIN. Export it as JSON or COCO.")
    raise InputError(
        f"{path} is not COCO JSON, which has `images` and `annotations`, nor LabelMe's, Label "
        "Studio's or Create ML's. Export the labels as one of these."
    )
