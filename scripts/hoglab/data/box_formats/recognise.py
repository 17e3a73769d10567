"""Telling annotation formats apart."""

from pathlib import Path

from hoglab.data.box_formats import mot
from hoglab.data.box_formats.corner_list import read_corner_list
from hoglab.data.box_formats.records import Record
from hoglab.data.box_formats.voc import read_voc
from hoglab.data.files import list_files
from hoglab.data.text import read_lines


def read_records(boxes: Path, photo_names: list[str]) -> tuple[str, list[Record]]:
    if boxes.is_dir():
        files = list_files(boxes, [".xml"])
        return "Pascal VOC", [read_voc(f, str(f.relative_to(boxes).with_suffix(""))) for f in files]
    if mot.ROW.fullmatch(read_lines(boxes)[0][1]):
        return "MOTChallenge", mot.read_mot(boxes, mot.number_frames(photo_names))
    return "corner list", read_corner_list(boxes)
