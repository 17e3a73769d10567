"""The key `dataset`, rewritten as the `train`, `validation` and `test` that its layout gives."""

import re
from pathlib import Path
from typing import Any

from hoglab.data.public_sets import PUBLIC_SETS
from hoglab.datasets.layouts import Layout, Source, expected_layout, find_layout
from hoglab.errors import InputError
from hoglab.workflow.config.checks import take
from hoglab.workflow.config.paths import Places, existing

Settings = dict[str, Any]


def with_dataset(given: Settings, written: str, places: Places) -> tuple[Settings, list[str]]:
    """A study's settings with the data set's splits filled in, and notes for the report.

    A `validation` or `test` of the user's own replaces the data set's. `train` adds keys to it.
    """
    settings, layout = dict(given), _layout_of(written, places)
    if layout.task != settings["task"]:
        labels = "boxes" if layout.task == "detect" else "a class for each image"
        raise InputError(f"dataset: {written} has {labels}. Set `task: {layout.task}`.")
    own = {key: take(settings, key) for key in ("train", "validation", "test")}
    notes, validation, tests = list(layout.notes), layout.validation, layout.tests
    sets: Settings = {}
    if take(dict(settings), "model"):
        tests = [*tests, *filter(None, [validation])] or [layout.train]
    else:
        if not isinstance(own["train"] or {}, dict):
            raise InputError("train: `dataset` gives the training set. Remove one of the two.")
        sets["train"] = _settings_of(layout.train, places) | (own.pop("train") or {})
        if layout.validation and not tests and not own["test"]:
            validation, tests = None, [layout.validation]
            notes.append(f"The data set has no test set, so {tests[0].name} serves as one.")
        sets["validation"] = validation and _settings_of(validation, places)
    named = [_settings_of(test, places) for test in tests]
    if layout.task == "detect":
        sets["test"] = {test["name"]: test for test in named}
    elif named:
        sets["test"] = named[0]
        notes += [f"A classify study has one test set, so {t.name} is not used." for t in tests[1:]]
    return settings | {key: one for key, one in (*sets.items(), *own.items()) if one}, notes


def _layout_of(written: str, places: Places) -> Layout:
    path = places.data_dir / Path(written).expanduser()
    is_public = path.parent == places.data_dir and path.name in PUBLIC_SETS
    if places.download and is_public and not any(path.glob("*")):
        return expected_layout(path)
    return find_layout(existing(path))


def _settings_of(source: Source, places: Places) -> Settings:
    """As a user would write them: with paths from `data_dir`, and a name that can name a file."""

    def from_data_dir(found: str) -> str:
        path, start = Path(found), places.data_dir
        return str(path.relative_to(start) if path.is_relative_to(start) else path.absolute())

    settings = source.settings()
    for key in settings.keys() & {"images", "boxes", "labels"}:
        settings[key] = from_data_dir(settings[key])
    settings["only"] = list(map(from_data_dir, settings.get("only", [])))
    return settings | {"name": re.sub(r"[^\w-]+", "-", source.name).strip("-_")[:60]}
