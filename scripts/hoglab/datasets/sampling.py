"""From a classify study's sources to its samples: checked, split, and with copies added."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.data.files import natural_key
from hoglab.data.text import name_key
from hoglab.datasets.folds import TEST, Folds
from hoglab.datasets.samples import PIXELS_FILE, Samples, map_pixels, stored_image
from hoglab.datasets.sources import BACKGROUND, Entry, SourceReader
from hoglab.datasets.splits import deal, join_groups, look_alikes, thumbnail
from hoglab.datasets.vector_sources import check_column_order
from hoglab.errors import InputError, nearest_hint

_SOUNDS_NEGATIVE = re.compile(r"(no[nt]?[-_ ]|non|neg|without|garb|other|false$|no$|-1$|0$)")


def gather_samples(study: dict[str, Any], folder: Path) -> Samples:
    """`study` holds the data keys of a classify study. The pixels are written into `folder`."""
    check_column_order(filter(None, [study["train"], study["test"]]))
    with (folder / PIXELS_FILE).open("wb") as store:
        reader = SourceReader(store, study["max_side"])
        train, test = _read_both(reader, study)
    pixels = map_pixels(folder)

    classes = _ordered_classes(train, study["positive"])
    train = _without_test_twins(train, test, reader.left_out)
    entries = train + test
    _check_widths(entries)
    labels = _labels(entries, classes)
    training_labels = labels[: len(train)]
    _check_class_sizes(classes, training_labels, np.arange(len(train)))
    groups = _groups(train, training_labels, pixels, study["near_duplicates"])
    fold = np.full(len(entries), TEST)
    fold[: len(train)] = _split(groups, training_labels, study)
    _check_class_sizes(classes, labels[fold != TEST], fold[fold != TEST])

    rows, distortions, folds = _with_copies(Folds.plain(classes, labels, fold), study)
    audit = {
        "left_out": reader.left_out,
        "contradictions": _contradictions(entries),
        "groups": len(np.unique(groups)),
        "grouped": len(groups),
        "seeded_test": not test,
    }
    return Samples(
        folds=folds,
        sources=np.array([entry.source for entry in entries])[rows],
        places=np.array([entry.place for entry in entries])[rows],
        distortions=distortions,
        pixels=pixels,
        may_mirror=study["mirror"],
        tables={key: np.stack([entries[r].vectors[key] for r in rows]) for key in train[0].vectors},
        pixel_layout=study["train"]["pixels"],
        audit=audit,
    )


def _read_both(reader: SourceReader, study: dict[str, Any]) -> list[list[Entry]]:
    """The training and the test entries, or one error that names the faults of both."""
    both, faults = [], []
    for number, key in enumerate(("train", "test")):
        rng, source = np.random.default_rng([study["seed"], number]), study[key]
        may_mirror = study["mirror"] and key == "train"
        try:
            both.append(reader.read(source, may_mirror, rng) if source else [])
        except InputError as error:
            faults.append(f"{key}: {error}")
    if faults:
        raise InputError("\n".join(faults))
    return both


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
    for entry in entries:
        if name_key(entry.class_name) not in label_of:
            raise InputError(
                f"test: {entry.source} is of class '{entry.class_name}', which has no training "
                f"samples. Rename it, or list `classes`. {nearest_hint(entry.class_name, classes)}"
            )
    return np.array([label_of[name_key(entry.class_name)] for entry in entries], int)


def _without_test_twins(
    train: list[Entry], test: list[Entry], left_out: list[tuple[str, str]]
) -> list[Entry]:
    twins = {entry.digest: entry.source for entry in test}
    dropped = {entry.source: twins[entry.digest] for entry in train if entry.digest in twins}
    left_out += [(source, f"identical to the test's {twin}") for source, twin in dropped.items()]
    kept = [entry for entry in train if entry.digest not in twins]
    if not kept:
        raise InputError(
            "test: every training sample is in the test set too. "
            "Remove `test` to get a seeded split, or point it at other data."
        )
    return kept


def _contradictions(entries: list[Entry]) -> list[list[str]]:
    """Identical files that are filed under different classes."""
    by_content: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in entries:
        by_content[entry.digest].setdefault(entry.source, name_key(entry.class_name))
    return [list(files) for files in by_content.values() if len(set(files.values())) > 1]


def _check_widths(entries: list[Entry]) -> None:
    first, last = (
        {key: len(row) for key, row in e.vectors.items()} for e in (entries[0], entries[-1])
    )
    if first != last:
        raise InputError(
            f"vectors: the training features have the widths {first}, and the test's {last}. "
            "Give both the same features."
        )


def _groups(entries: list[Entry], labels: Array, pixels: Array, correlation: float | None) -> Array:
    groupings = [np.array([getattr(e, key) for e in entries]) for key in ("group", "digest")]
    whole_images = len({entry.source for entry in entries}) == len(entries)
    if correlation and whole_images and len(pixels):
        thumbnails = np.array([thumbnail(stored_image(pixels, entry.place)) for entry in entries])
        alike = np.empty(len(entries), int)
        for label in np.unique(labels):
            own = labels == label
            alike[own] = label * len(entries) + look_alikes(thumbnails[own], correlation)
        groupings.append(alike)
    return join_groups(*groupings)


def _split(groups: Array, labels: Array, study: dict[str, Any]) -> Array:
    rng = np.random.default_rng([study["seed"], 2])
    fold = np.full(len(groups), TEST)
    training = np.ones(len(groups), bool)
    if not study["test"]:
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


def _with_copies(plain: Folds, study: dict[str, Any]) -> tuple[Array, Array, Folds]:
    """Rows for the originals, then for distorted copies to train on, then to validate on."""
    count, training = len(plain.labels), plain.fitting()
    extra = np.tile(training, study["augment"])
    checks = training if study["validate_on"] == "distorted" else training[:0]
    rows = np.concatenate([np.arange(count), extra, checks])
    number = np.arange(len(rows))
    is_copy, is_check = number >= count, number >= count + len(extra)
    folds = Folds(
        plain.classes,
        plain.labels[rows],
        plain.fold[rows],
        fits=plain.fits[rows] & ~is_check,
        validates=is_check if len(checks) else plain.validates[rows] & ~is_copy,
        is_copy=is_copy,
    )
    # The seeds do not depend on the size of the test set.
    return rows, np.where(is_copy, (study["seed"] << 32) + number - count + 1, 0), folds
