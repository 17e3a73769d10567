"""From a classify study's sources to its samples: checked, split, and with copies added.

`study` holds the data keys of the study's config. Each function fills a folder for later jobs.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.data.files import natural_key
from hoglab.data.text import name_key
from hoglab.datasets.audit import Audit
from hoglab.datasets.folds import NEVER_HELD_OUT, TEST, Folds
from hoglab.datasets.groups import assign_groups
from hoglab.datasets.items import Item
from hoglab.datasets.samples import Samples
from hoglab.datasets.sources import BACKGROUND, Entry, SourceReader
from hoglab.datasets.splits import deal
from hoglab.datasets.vector_sources import check_column_order
from hoglab.errors import InputError, nearest_hint

Study = dict[str, Any]

PIXEL_FILE = "pixels.bin"
SET_ASIDE = "set-aside"
"""The folder, among the training samples, of those that stand in where there is no `test`."""
_SOUNDS_NEGATIVE = re.compile(r"(no[nt]?[-_ ]|non|neg|without|garb|other|false$|no$|-1$|0$)")


def load_training_samples(study: Study, folder: Path) -> Samples:
    """Of the test set, this knows only whether there is one: `study["has_test"]`."""
    audit = Audit(study["near_duplicates"])
    train, validation = _read(study, ("train", "validation"), audit, folder)
    classes = _ordered_classes(train, study["positive"])
    names = {"train": study["train"]["name"], "validation": "validation", "test": "test"}
    items = _items_of(train)
    assign_groups(items, audit.near_duplicates)
    if validation:
        names["validation"] = names["test"] = study["validation"]["name"]
        audit.assign(items, names["train"])
        validation = _admit(validation, study["validation"], classes, audit)
        _check_widths(validation, {key: len(row) for key, row in train[0].vectors.items()})
        entries = train + validation
        fold = np.repeat([NEVER_HELD_OUT, 0], [len(train), len(validation)])
        set_aside = validation
    else:
        fold = _split(train, _labels(train, classes), study)
        set_aside = [entry for entry, part in zip(train, fold, strict=True) if part == TEST]
        entries = [entry for entry, part in zip(train, fold, strict=True) if part != TEST]
        fold = fold[fold != TEST]
        audit.assign(_items_of(entries), names["train"])
        audit.assign(_items_of(set_aside), names["test"])
        _check_class_sizes(classes, _labels(entries, classes), fold)

    if not study["has_test"]:
        _as_samples(set_aside, TEST, classes, names, study, folder).save(folder / SET_ASIDE)
    samples = _with_copies(_as_samples(entries, fold, classes, names, study, folder), study)
    samples.save(folder)
    audit.save(folder)
    return samples


def load_test_samples(study: Study, training: Path, folder: Path) -> Samples:
    """`training` is the folder that `load_training_samples` filled."""
    audit = Audit.load(training)
    if source := study["test"]:
        trained = Samples.load(training)
        classes, names = trained.folds.classes, trained.folds.names | {"test": source["name"]}
        entries = _admit(_read(study, ["test"], audit, folder)[0], source, classes, audit)
        _check_widths(entries, {key: table.shape[1] for key, table in trained.tables.items()})
        samples = _as_samples(entries, TEST, classes, names, study, folder)
    else:
        samples = Samples.load(training / SET_ASIDE)
    samples.save(folder)
    audit.save(folder)
    return samples


def _read(study: Study, keys: Iterable[str], audit: Audit, folder: Path) -> list[list[Entry]]:
    """The entries of each of these sources, or one error that names the faults of all."""
    check_column_order(filter(None, (study[key] for key in dict.fromkeys(["train", *keys]))))
    folder.mkdir(parents=True, exist_ok=True)
    entries, faults = [], []
    with (folder / PIXEL_FILE).open("wb") as store:
        reader = SourceReader(audit, store, study["max_side"])
        for key in keys:
            rng = np.random.default_rng([study["seed"], ("train", "test", "validation").index(key)])
            may_mirror = key == "train" and study["mirror"]
            try:
                entries.append(reader.read(study[key], may_mirror, rng) if study[key] else [])
            except InputError as error:
                faults.append(f"{key}: {error}")
    if faults:
        raise InputError("\n".join(faults))
    return entries


def _admit(
    entries: list[Entry], source: dict[str, Any], classes: list[str], audit: Audit
) -> list[Entry]:
    """The entries of a given validation or test set that can judge a model."""
    known = set(map(name_key, classes))
    for entry in entries:
        if name_key(entry.class_name) not in known:
            raise InputError(
                f"{source['name']}: {entry.item.source} is of class '{entry.class_name}', which "
                "has no training samples. Rename it, or list `classes`. "
                f"{nearest_hint(entry.class_name, classes)}"
            )
    audit.admit(_items_of(entries), audit.items, source["name"])
    return [entry for entry in entries if entry.item.split]


def _items_of(entries: Sequence[Entry]) -> list[Item]:
    return list(dict.fromkeys(entry.item for entry in entries))


def _ordered_classes(entries: list[Entry], positive: str | None) -> list[str]:
    """In natural order, except that of two classes the positive one comes second."""
    spellings = {name_key(entry.class_name): entry.class_name for entry in entries}
    classes = sorted(spellings.values(), key=natural_key)
    if len(classes) < 2:
        raise InputError(f"train: the only class is '{classes[0]}'. Add another to tell it from.")
    if positive is None and len(classes) == 2:
        return sorted(classes, key=_sounds_positive)
    if positive is None:
        return classes
    if len(classes) > 2:
        raise InputError(f"positive: this is for two classes, not {len(classes)}. Remove the key.")
    if name_key(positive) not in spellings:
        raise InputError(f"positive: no class is '{positive}'. {nearest_hint(positive, classes)}")
    return sorted(classes, key=lambda name: name_key(name) == name_key(positive))


def _sounds_positive(name: str) -> tuple[bool, bool]:
    """Background comes before all, as the objects' class may be called `0` or `no_helmet`."""
    key = name_key(name)
    return not key.startswith(BACKGROUND), not _SOUNDS_NEGATIVE.match(key)


def _labels(entries: list[Entry], classes: list[str]) -> Array:
    label_of = {name_key(name): label for label, name in enumerate(classes)}
    return np.array([label_of[name_key(entry.class_name)] for entry in entries], int)


def _groups(entries: list[Entry]) -> Array:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(entry.item.group, len(numbers)) for entry in entries], int)


def _check_widths(entries: list[Entry], trained: dict[str, int]) -> None:
    widths = {key: len(row) for key, row in entries[0].vectors.items()}
    if widths != trained:
        raise InputError(
            f"vectors: the training features have the widths {trained}, and those of "
            f"{entries[0].item.split} have {widths}. Give both the same features."
        )


def _split(entries: list[Entry], labels: Array, study: Study) -> Array:
    rng, groups = np.random.default_rng([study["seed"], 2]), _groups(entries)
    fold = np.full(len(groups), TEST)
    training = np.ones(len(groups), bool)
    if not study["has_test"]:
        training = deal(groups, labels, [1 - study["test_share"], study["test_share"]], rng) == 0
    fold[training] = deal(groups[training], labels[training], [1] * study["folds"], rng)
    return fold


def _check_class_sizes(classes: list[str], labels: Array, parts: Array) -> None:
    """Whichever fold is held out, every class must be left to learn from."""
    spread = Counter(label for label, _ in set(zip(labels.tolist(), parts.tolist(), strict=True)))
    if small := [name for label, name in enumerate(classes) if spread[label] < 2]:
        raise InputError(
            f"train: too few distinct samples of {', '.join(small)} to train and to validate. "
            "A class needs two, and a third if there is no `test`; copies count as one. "
            "Add samples, or leave the class out with `classes`."
        )


def _as_samples(
    entries: list[Entry],
    fold: Array | int,
    classes: list[str],
    names: dict[str, str],
    study: Study,
    folder: Path,
) -> Samples:
    folds = Folds.plain(classes, _labels(entries, classes), np.full(len(entries), fold))
    return Samples(
        folds=replace(folds, groups=_groups(entries), names=names),
        sources=np.array([entry.item.source for entry in entries]),
        places=np.array([entry.place for entry in entries]),
        distortions=np.zeros(len(entries), int),
        pixel_file=folder / PIXEL_FILE,
        max_side=study["max_side"],
        tables={key: np.stack([e.vectors[key] for e in entries]) for key in entries[0].vectors},
        pixel_layout=study["train"]["pixels"],
    )


def _with_copies(samples: Samples, study: Study) -> Samples:
    """The originals, then distorted copies to train on, then any to validate on."""
    plain, count = samples.folds, len(samples.sources)
    extra = np.tile(plain.fitting(), study["augment"])
    checks = plain.rows("validation") if study["validate_on"] == "distorted" else extra[:0]
    if not len(extra) and not len(checks):
        return samples
    rows = np.concatenate([np.arange(count), extra, checks])
    number = np.arange(len(rows))
    is_copy, is_check = number >= count, number >= count + len(extra)
    folds = replace(
        plain,
        labels=plain.labels[rows],
        fold=plain.fold[rows],
        groups=plain.groups[rows],
        fits=plain.fits[rows] & ~is_check,
        validates=is_check if len(checks) else plain.validates[rows] & ~is_copy,
        is_copy=is_copy,
    )
    return replace(
        samples,
        folds=folds,
        sources=samples.sources[rows],
        places=samples.places[rows],
        distortions=np.where(is_copy, (study["seed"] << 32) + number - count + 1, 0),
        may_mirror=study["mirror"],
        tables={key: table[rows] for key, table in samples.tables.items()},
    )
