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
from hoglab.data.pixel_range import PixelRange
from hoglab.data.text import name_key
from hoglab.datasets.audit import Audit, explain_groups
from hoglab.datasets.folds import NEVER_HELD_OUT, SPLITS, TEST, Folds
from hoglab.datasets.items import Item
from hoglab.datasets.samples import Samples
from hoglab.datasets.shrunk_photos import ShrunkPhotos
from hoglab.datasets.sources import BACKGROUND, Entry, SourceReader
from hoglab.datasets.splits import GAP
from hoglab.datasets.vector_sources import check_column_order
from hoglab.errors import InputError, nearest_hint

Study = dict[str, Any]

PIXEL_FILE = "pixels.bin"
SET_ASIDE = "set-aside"
"""The folder, among the training samples, of those that stand in where there is no `test`."""
USUAL_FOLDS = 5
ENOUGH_FOR_ONE_FOLD = 10_000
"""Of this many training samples, one fold validates well enough, in a fifth of the time."""
_SOUNDS_NEGATIVE = re.compile(r"(no[nt]?[-_ ]|non|neg|without|garb|other|false$|no$|-1$|0$)")


def load_training_samples(study: Study, folder: Path) -> Samples:
    """It knows nothing of a given test set, so that editing one retrains nothing."""
    audit = Audit(study["near_duplicates"], study["seed"])
    train, validation = _read(study, ("train", "validation"), audit, folder)
    classes = _ordered_classes(train, study["positive"])
    names = {
        "train": study["train"]["name"],
        "validation": study["validation_name"],
        "test": "test",
    }
    items = _items_of(train)
    audit.group(items)
    if validation:
        names["test"] = names["validation"]
        audit.assign(items, names["train"])
        set_aside = _admit(validation, study["validation"], classes, audit, study)
        _check_widths(set_aside, {key: len(row) for key, row in train[0].vectors.items()})
        fold_of = dict.fromkeys(items, NEVER_HELD_OUT) | dict.fromkeys(_items_of(set_aside), 0)
    else:
        kept = (
            _without_test(items, study["test_share"], audit) if study["sets_test_aside"] else items
        )
        set_aside = [entry for entry in train if entry.item.split]
        folds = study["folds"] or USUAL_FOLDS
        parts = audit.split(kept, [1 / folds] * folds, "folds")
        fold_of = {item: part for item, part in zip(kept, parts, strict=True) if part != GAP}
        audit.assign(list(fold_of), names["train"])
        _check_class_sizes(classes, fold_of, items)

    audit.choose_pixel_range(item for item in items if item in fold_of)
    if audit.pixel_range:
        _store_again(train + validation, study, audit.pixel_range, folder)
    entries = [entry for entry in train + validation if entry.item in fold_of]
    fold = np.array([fold_of[entry.item] for entry in entries])
    if set_aside:
        _as_samples(set_aside, TEST, classes, names, study, audit, folder).save(folder / SET_ASIDE)
    samples = _as_samples(entries, fold, classes, names, study, audit, folder)
    if not study["folds"] and len(entries) >= ENOUGH_FOR_ONE_FOLD:
        samples.folds.validates &= fold == 0
    samples = _with_copies(samples, study)
    samples.save(folder)
    audit.save(folder)
    return samples


def load_test_samples(study: Study, training: Path, folder: Path) -> Samples:
    """`training` is the folder that `load_training_samples` filled."""
    audit = Audit.load(training)
    if study["test"]:
        trained = Samples.load(training)
        widths = {key: table.shape[1] for key, table in trained.tables.items()}
        return load_new_samples(
            study, trained.folds.classes, widths, folder, audit, trained.folds.names
        )
    samples = Samples.load(training / SET_ASIDE)
    samples.save(folder)
    audit.save(folder, with_signatures=False)
    return samples


def load_new_samples(
    study: Study,
    classes: list[str],
    widths: dict[str, int],
    folder: Path,
    audit: Audit,
    names: dict[str, str] | None = None,
) -> Samples:
    """The study's `test`, for models with these classes and these widths of precomputed vectors.

    A finished model has no `names` of its splits.
    """
    source = study["test"]
    names = (names or {split: split for split in SPLITS}) | {"test": source["name"]}
    entries = _admit(_read(study, ["test"], audit, folder)[0], source, classes, audit, study)
    _check_widths(entries, widths)
    samples = _as_samples(entries, TEST, classes, names, study, audit, folder)
    samples.save(folder)
    audit.save(folder, with_signatures=False)
    return samples


def _read(study: Study, keys: Iterable[str], audit: Audit, folder: Path) -> list[list[Entry]]:
    """The entries of each of these sources, or one error that names the faults of all."""
    check_column_order(filter(None, (study[key] for key in dict.fromkeys(["train", *keys]))))
    folder.mkdir(parents=True, exist_ok=True)
    entries, faults = [], []
    with (folder / PIXEL_FILE).open("wb") as store:
        shrunk = ShrunkPhotos(folder, study["max_side"], audit.pixel_range)
        reader = SourceReader(audit, store, shrunk, study["max_side"])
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


def _store_again(entries: list[Entry], study: Study, pixel_range: PixelRange, folder: Path) -> None:
    """Deep images were first stored each in its own range, as the study's follows the split."""
    audit = Audit(None, pixel_range=pixel_range)
    train, validation = _read(study, ("train", "validation"), audit, folder)
    for entry, again in zip(entries, train + validation, strict=True):
        entry.place = again.place


def _admit(
    entries: list[Entry], source: dict[str, Any], classes: list[str], audit: Audit, study: Study
) -> list[Entry]:
    """The entries of a given validation or test set that can judge a model."""
    known = set(map(name_key, classes))
    if study["train"] and study["train"]["classes"]:
        entries = [entry for entry in entries if name_key(entry.class_name) in known] or entries
    for entry in entries:
        if name_key(entry.class_name) not in known:
            raise InputError(
                f"{source['name']}: {entry.item.source} is of class '{entry.class_name}', which "
                "has no training samples. Rename it, or list the classes to use under `class`. "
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


def _without_test(items: list[Item], share: float, audit: Audit) -> list[Item]:
    """A class of only two groups keeps both: one to train on, and one to validate on."""
    groups = Counter(name for name, _ in {(name, i.group) for i in items for name in i.classes})
    needed = {item.group for item in items if min(groups[name] for name in item.classes) <= 2}
    # A clip with boxes is one group, but can be cut.
    spare = [item for item in items if item.group not in needed or item.has_boxes]
    kept, held = audit.hold_out(spare, share, "test")
    if not held:
        scarce = min(sorted(groups), key=groups.__getitem__)
        raise InputError(
            "train: too few distinct samples to set some aside for the test. Add samples."
            + explain_groups(item for item in items if scarce in item.classes)
        )
    gone = set(spare) - set(kept)
    return [item for item in items if item not in gone]


def _check_class_sizes(classes: list[str], fold_of: dict[Item, int], items: list[Item]) -> None:
    """Whichever fold is held out, every class must be left to learn from."""
    present = {(name, fold) for item, fold in fold_of.items() for name in item.classes}
    spread = Counter(name for name, _ in present)
    if small := [name for name in classes if spread[name_key(name)] < 2]:
        raise InputError(
            f"train: too few distinct samples of {', '.join(small)} to train and to validate. "
            "A class needs two. Add samples, or list the other classes under `class`."
            + explain_groups(item for item in items if name_key(small[0]) in item.classes)
        )


def _as_samples(
    entries: list[Entry],
    fold: Array | int,
    classes: list[str],
    names: dict[str, str],
    study: Study,
    audit: Audit,
    folder: Path,
) -> Samples:
    folds = Folds.plain(classes, _labels(entries, classes), np.full(len(entries), fold))
    return Samples(
        folds=replace(folds, groups=_groups(entries), names=names),
        sources=np.array([entry.item.source for entry in entries]),
        places=np.array([entry.place for entry in entries]),
        windows=np.array([entry.window for entry in entries]),
        distortions=np.zeros(len(entries), int),
        pixel_file=folder / PIXEL_FILE,
        max_side=study["max_side"],
        pixel_range=audit.pixel_range,
        tables={key: np.stack([e.vectors[key] for e in entries]) for key in entries[0].vectors},
        pixel_layout=(study["train"] or study["test"])["pixels"],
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
        windows=samples.windows[rows],
        distortions=np.where(is_copy, (study["seed"] << 32) + number - count + 1, 0),
        may_mirror=study["mirror"],
        tables={key: table[rows] for key, table in samples.tables.items()},
    )
