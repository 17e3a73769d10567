"""What data sets call their folders and files. The Snakefile uses this module, so it is light."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml

from hoglab.data.files import is_junk, natural_key
from hoglab.data.text import read_text
from hoglab.errors import InputError

Role = Literal["train", "validation", "test"]

IMAGE_FOLDERS = ("images", "jpegimages", "pngimages", "image", "imgs", "img", "img1", "photos")
LABEL_FOLDERS = ("labels", "annotations", "label", "annotation", "annots", "anns", "ann", "xmls")
LABEL_HEADINGS = ("label", "labels", "class", "classname", "category")
YAML_SUFFIXES = (".yaml", ".yml")
CLASS_LISTS = ("classes.txt", "labels.txt", "names.txt", "class_names.txt", "_darknet.labels")
"""Files with a class's name on each line, besides any that ends in `.names`."""

_ROLES: dict[str, Role] = {
    **dict.fromkeys(["train", "training", "trainval"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "validate", "dev"], "validation"),
    **dict.fromkeys(["test", "testing", "testdev", "eval", "evaluation", "holdout"], "test"),
}
_FILLERS = "set|data|dataset|split|images?|imgs?|photos|seg|obj|[0-9]+"
_SPLIT_NAME = re.compile(f"(?:{_FILLERS})*({'|'.join(_ROLES)})(?:{_FILLERS})*")
_HAS_NAMES = re.compile(rb"^(\xef\xbb\xbf)?names *:", re.MULTILINE)


@cache
def split_role(name: str) -> Role | None:
    """What a name such as `training_set`, `val2017` or `seg_test` says. `test tube` says none."""
    found = _SPLIT_NAME.fullmatch(re.sub(r"\d+", "0", re.sub(r"[\W_]", "", name.casefold())))
    return _ROLES[found[1]] if found else None


def entries(folder: Path) -> list[Path]:
    """What lies directly in a folder, in natural order and without junk."""
    found = (path for path in folder.iterdir() if not is_junk(path.name))
    return sorted(found, key=lambda path: natural_key(path.name))


def subfolders(folder: Path) -> list[Path]:
    """In natural order and without junk. Quick even among 100,000 files."""
    with os.scandir(folder) as scan:
        names = [entry.name for entry in scan if entry.is_dir() and not is_junk(entry.name)]
    return [folder / name for name in sorted(names, key=natural_key)]


def subfolder(folder: Path, names: tuple[str, ...]) -> Path | None:
    """The first of these lower-case names that a subfolder has, in any letter case."""
    by_name = {path.name.lower(): path for path in subfolders(folder)}
    return next((by_name[name] for name in names if name in by_name), None)


def is_data_yaml(path: Path) -> bool:
    """Whether this file describes a YOLO data set. Its own name may be anything."""
    is_yaml = path.suffix.lower() in YAML_SUFFIXES and path.is_file()
    return is_yaml and bool(_HAS_NAMES.search(path.read_bytes()))


def find_data_yaml(folder: Path) -> Path | None:
    found = [path for path in folder.glob("[!.]*.[yY]*[lL]") if is_data_yaml(path)]
    usual = [path for path in found if path.stem.lower() in ("data", "dataset")]
    return min(usual or found, key=natural_key, default=None)


def read_data_yaml(path: Path) -> dict[str, Any]:
    """Every scalar stays text, so that a class may be called `no` or `007`."""
    try:
        content = yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Correct it: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a YOLO data.yaml, with `train` and `names`. Check it.")
    return content


def find_class_list(labels: Path) -> Path | None:
    """The nearest file of class names, in a folder of YOLO labels or up to two above it."""
    for folder in (labels, *labels.absolute().parents[:2]):
        lists = [*(folder / name for name in CLASS_LISTS), *sorted(folder.glob("[!.]*.names"))]
        if found := find_data_yaml(folder) or next(filter(Path.is_file, lists), None):
            return found
    return None


def label_folder(images: Path) -> Path:
    """YOLO's rule: the path's last `images` becomes `labels`. Else labels lie beside the photos."""
    absolute = images.absolute()
    for folder in (absolute, *absolute.parents):
        if folder.name.lower() in IMAGE_FOLDERS:
            labels = subfolder(folder.parent, ("labels", "label"))
            twin = labels and labels / absolute.relative_to(folder)
            return twin if twin and twin.is_dir() else images
    return images


def companion_files(paths: list[Path]) -> list[Path]:
    """What reading these photos and annotations opens besides them, to be watched for changes."""
    found: list[Path | None] = []
    has_data_yaml = any(path.suffix.lower() in YAML_SUFFIXES for path in paths)
    for path in paths:
        if path.is_dir():
            found += [label_folder(path)] if has_data_yaml else []
            if any(path.rglob("*.txt")):
                found += [find_class_list(path), path.parent / "seqinfo.ini"]
        elif path.suffix.lower() == ".txt":
            found += [path.with_name("labels.txt"), path.parent.parent / "seqinfo.ini"]
    return sorted({path for path in found if path and path.exists()} - set(paths))
