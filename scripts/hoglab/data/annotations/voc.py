"""Pascal VOC: an XML file for each photo. Corners are 1-based and inclusive."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from hoglab.data.annotations.records import Mark, Record, from_corners, to_box
from hoglab.data.text import to_number
from hoglab.errors import InputError

MAX_XML_BYTES = 16 * 2**20


def read_voc(path: Path, name: str) -> Record:
    """`name` comes from the XML file's own name, because `<filename>` is often wrong."""
    root = _parse(path)
    width, height = (
        to_number(root.findtext(f"size/{side}", "").strip() or 0, f"{path}, <{side}>")
        for side in ("width", "height")
    )
    marks = [_mark(element, path) for element in root.findall("object")]
    return Record(name, marks, (width, height) if width and height else None)


def _parse(path: Path) -> Element:
    if path.stat().st_size > MAX_XML_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_XML_BYTES >> 20} MiB for one photo's XML. "
            "Export the labels as Pascal VOC, a file for each photo."
        )
    try:
        root = ElementTree.parse(path).getroot()
    except DefusedXmlException as error:
        raise InputError(f"{path} declares XML entities. Remove its <!DOCTYPE>.") from error
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not valid XML ({error}). Export it again.") from error
    if root.tag != "annotation":
        raise InputError(
            f"{path} starts with <{root.tag}>, not <annotation>. Export the labels as Pascal VOC."
        )
    return root


def _mark(element: Element, path: Path) -> Mark:
    corners = (element.findtext(f"bndbox/{tag}") for tag in ("xmin", "ymin", "xmax", "ymax"))
    return Mark(
        from_corners(to_box(corners, f"{path}, <bndbox>"), origin=1),
        label=element.findtext("name", "").strip(),
        ignored=element.findtext("difficult", "").strip().lower() in ("1", "true"),
    )
