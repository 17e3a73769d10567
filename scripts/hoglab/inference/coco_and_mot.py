"""Writers set up so that other tools can score their output against the user's annotations."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from hoglab.arrays import Boxes
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.annotations.mot import number_frames
from hoglab.data.clips import Clip
from hoglab.data.photos import LabelledPhotos, Photo
from hoglab.detection.detections import Detections
from hoglab.detection.detector import Detector
from hoglab.errors import InputError
from hoglab.inference.writers import CocoWriter, CsvWriter, MotWriter, open_table


def export_detections(stem: str, labelled: LabelledPhotos, found: Sequence[Boxes]) -> None:
    """A test set's detections as `STEM.csv`, `STEM.coco.json` and `STEM.mot.txt`."""
    photos = labelled.photos
    positions: dict[Path, int | str] = {photo.path: at for at, photo in enumerate(photos, 1)}
    frame_numbers = _image_ids(photos) if labelled.is_sequence else positions
    with (
        open_table(f"{stem}.csv") as table,
        open_table(f"{stem}.coco.json") as coco,
        open_table(f"{stem}.mot.txt") as mot,
    ):
        for writer in (
            CsvWriter(table),
            CocoWriter(coco, _image_ids(photos), labelled.class_ids),
            MotWriter(mot, frame_numbers),
        ):
            for frame, (photo, rows) in enumerate(zip(photos, found, strict=True)):
                writer.write(photo.path, frame, Detections.of(rows, labelled.classes))
            writer.finish()


def coco_writer(
    file: TextIO, clip: Clip, detector: Detector, annotations: Path | None
) -> CocoWriter:
    """With the ids of the annotations. Else, images go by name and classes as in training."""
    photos = [Photo(path, (0, 0)) for path in clip.paths]
    labelled = LabelledPhotos(photos, classes=detector.classes, category_ids=detector.category_ids)
    if annotations:
        labelled = _read(clip, annotations)
        if len(labelled.classes) > 1 or len(detector.classes) > 1:  # Else names do not matter.
            labelled = labelled.with_classes(detector.classes)
    return CocoWriter(file, _image_ids(labelled.photos), labelled.class_ids)


def mot_writer(file: TextIO, clip: Clip, annotations: Path | None) -> MotWriter:
    """With the frame numbers that reading MOTChallenge annotations gives these images."""
    if annotations and (labelled := _read(clip, annotations)).is_sequence:
        return MotWriter(file, _image_ids(labelled.photos))
    if clip.is_video:
        return MotWriter(file, {})
    names = number_frames([path.name for path in clip.paths], last=len(clip.paths))
    return MotWriter(file, {clip.paths[0].with_name(name): at for at, name in names.items()})


def find_coco_annotations(clip: Clip) -> Path | None:
    """The COCO file that lists these images, from where such files are usually kept."""
    if clip.is_video:
        return None
    folder = clip.paths[0].absolute().parent
    places = folder.parent, folder.parent / "annotations", folder.parent.parent / "annotations"
    near = sorted(path for place in places for path in place.glob("*.json"))
    namesakes = [path for path in near if folder.name in path.stem]
    for files in (sorted(folder.glob("*.json")), namesakes, near):
        fitting = {path: ids for path in files if (ids := _coco_ids(clip, path))}
        first = next(iter(fitting), None)
        if others := [path for path in fitting if first and fitting[path] != fitting[first]]:
            raise InputError(
                f"{first} and {others[0]} give these images different ids. "
                "Choose one with --annotations."
            )
        if first:
            return first
    return None


def _read(clip: Clip, annotations: Path) -> LabelledPhotos:
    if clip.is_video:
        raise InputError("--annotations is for images, since a video's frames go by their number.")
    return read_labelled_photos(clip.paths[0].parent, annotations)


def _coco_ids(clip: Clip, path: Path) -> tuple[dict[Path, int | str], dict[str, int]] | None:
    """None if the file is not COCO annotations of any of these images."""
    with suppress(InputError, OSError):
        if b'"annotations"' not in path.read_bytes().replace(b"\0", b""):
            return None  # A folder may hold a JSON file for each image, so this must be quick.
        labelled = _read(clip, path)
        ids = {photo.path: photo.id for photo in labelled.photos if photo.id is not None}
        if not ids.keys().isdisjoint(clip.paths):
            return ids, labelled.category_ids
    return None


def _image_ids(photos: Sequence[Photo]) -> dict[Path, int | str]:
    """The annotations' ids. If they give none, each image's name, as a number if it is one."""
    stems = {photo.path: photo.path.stem for photo in photos}
    named = {path: int(stem) if stem.isdecimal() else stem for path, stem in stems.items()}
    return {photo.path: photo.id for photo in photos if photo.id is not None} or named
