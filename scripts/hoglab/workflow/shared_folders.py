"""Telling test data from training data, where the two share a folder or a table of labels."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hoglab.data.files import list_images
from hoglab.datasets.label_tables import rows_seen_by
from hoglab.errors import InputError
from hoglab.workflow.config.classify import Source
from hoglab.workflow.config.sources import LabelledSet
from hoglab.workflow.config.study import Study
from hoglab.workflow.digests import digest


def stems_only_tested(study: Study) -> set[str]:
    """Of the files that a test set names and no training set does. Training need not watch them.

    Any doubt leaves a file out of this set, and so watched.
    """
    training_folders = {path for one in study.training_sets() for path in one.paths()}
    shared = {getattr(one, "images", None) for one in study.test_sets()} & training_folders
    if not shared or not all(map(_listings, study.training_sets())):
        return set()
    # A crop or a background, in a folder of its own, may be called as a test photo is.
    unshared = training_folders - {path for one in study.test_sets() for path in one.paths()}
    images = (image for path in unshared if Path(path).is_dir() for image in list_images(path))
    trained = _stems_named(study.training_sets()) | {image.stem.lower() for image in images}
    return _stems_named(study.test_sets()) - trained


def training_excerpts(study: Study) -> dict[str, str]:
    """For a table that also labels the test set, a digest of what training reads of it.

    Any doubt leaves a table out, and so watched whole.
    """
    excerpts = {}
    for table in {one.labels for one in study.test_sets() if isinstance(one, Source)}:
        readers = [one for one in study.training_sets() if table in one.paths()]
        by_split = [one for one in readers if isinstance(one, Source) and not one.vectors]
        if table and readers and all(one in by_split and one.labels == table for one in readers):
            with suppress(InputError, OSError):  # The job that reads the table will say why.
                seen = [rows_seen_by(table, dict(one.columns), one.split) for one in by_split]
                excerpts[table] = digest(seen)
    return excerpts


def _listings(one: LabelledSet) -> list[Path]:
    """The files and subfolders that alone say which images the set has, if any do."""
    if one.only:
        return list(map(Path, one.only))
    tables = getattr(one, "labels", None) or getattr(one, "boxes", None) or []
    paths = [Path(table) for table in ([tables] if isinstance(tables, str) else tables)]
    return paths if one.unlisted == "skip" and all(map(Path.is_file, paths)) else []


def _stems_named(sets: Iterable[LabelledSet]) -> set[str]:
    names: list[str] = []
    for path in (path for one in sets for path in _listings(one)):
        if path.is_dir():
            names += [image.name for image in list_images(path)]
        elif path.is_file():
            names += re.split(r'[\n",;\t/\\]', path.read_text(encoding="utf-8", errors="replace"))
    plain = {name.strip().lower() for name in names}
    return plain | {name.rpartition(".")[0] for name in plain}
