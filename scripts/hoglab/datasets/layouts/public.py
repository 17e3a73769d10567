"""The layouts of the public sets, which a config needs before they have been downloaded."""

from pathlib import Path

from hoglab.datasets.layouts.layout import Layout, Source
from hoglab.errors import InputError


def expected_layout(folder: Path) -> Layout:
    """What `find_layout` will say once the set of this folder's name has arrived in it."""
    match folder.name:
        case "bccd":
            photos, boxes = folder / "JPEGImages", folder / "Annotations"
            train, validation, test = (
                Source(photos, boxes, only=(folder / f"ImageSets/Main/{name}.txt",), name=name)
                for name in ("train", "val", "test")
            )
            return Layout("a list of photos for each split", train, validation, [test])
        case "aquarium":
            train, validation, test = (
                Source(folder / name / "images", folder / "data.yaml", unlisted="empty", name=name)
                for name in ("train", "valid", "test")
            )
            return Layout("YOLO data.yaml", train, validation, [test])
        case "inria":
            train, test = (
                Source(folder / name / "images", folder / name / "annotations", name=name)
                for name in ("train", "test")
            )
            return Layout("a folder for each split", train, tests=[test])
        case "cbcl" | "scenes15":
            train, test = (Source(folder / name, name=name) for name in ("train", "test"))
            return Layout("a folder for each split", train, tests=[test])
        case "tud-campus":
            return Layout("photos with their labels", Source(folder / "img1", folder / "gt/gt.txt"))
    raise InputError(f"{folder} has no layout of its own. Give `train` in place of `dataset`.")
