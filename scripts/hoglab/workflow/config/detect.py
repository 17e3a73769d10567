"""The keys of a detect study."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self

from annotated_types import Ge, Gt, Le, Lt
from pydantic import Field, ValidationInfo, field_validator, model_validator

from hoglab.component import Positive
from hoglab.detection.detector import Detector
from hoglab.errors import InputError
from hoglab.model_file import SHIPPED, SHIPPED_FOLDER, load
from hoglab.workflow.config.apply import ApplyEntries
from hoglab.workflow.config.checks import (
    Name,
    as_mapping,
    changed_component,
    check_distinct,
    checked_component,
    checked_name,
    take,
)
from hoglab.workflow.config.components import MAX_SWEEP_POINTS, Entry, checked_sweep
from hoglab.workflow.config.paths import DataPath, Places
from hoglab.workflow.config.sources import ClassNames, DataPaths, LabelledSet
from hoglab.workflow.config.study import Study

DEFAULT_SCORERS = ["channels"]

HeldOut = Annotated[float, Gt(0), Le(0.5)]


class Photos(LabelledSet):
    images: DataPath | None = None
    """A folder of photos."""
    boxes: DataPaths = Field(default_factory=list)
    """Their annotations, in any format. In a list, later files add boxes to the first."""
    class_name: ClassNames | None = Field(None, alias="class")
    """The classes of box to read, if this set has other names for them than the study."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.images) != bool(self.boxes) or not self.paths():
            raise InputError("give both `images` and `boxes`.")
        return self

    def paths(self) -> list[str]:
        return [self.images, *self.boxes, *super().paths()] if self.images else []


class TrainingData(Photos):
    positives: DataPaths = Field(default_factory=list)
    """A folder of pictures that are cropped to the object, or a list of such folders."""
    negatives: DataPaths = Field(default_factory=list)
    """A folder of photos or crops without the object, or a list of such folders."""

    @model_validator(mode="after")
    def _has_both_classes(self) -> Self:
        if not self.images and not (self.positives and self.negatives):
            raise InputError("give `images` and `boxes`, or `positives` and `negatives`.")
        return self

    def paths(self) -> list[str]:
        return super().paths() + self.positives + self.negatives


@dataclass
class ScorerEntry(Entry):
    family: str
    """The name in the config, which all the combinations of one `vary` share."""
    varied: dict[str, Any]


class DetectStudy(Study):
    train: TrainingData | None = None
    """What to learn from: photos with boxes, crops, or both."""
    validation: Photos | None = None
    """Photos with boxes, on which the model and its thresholds are chosen. By default some of
    `train` are set aside."""
    model: str = ""
    """In place of `train`: `pedestrian`, `face` or a model's path, only to test and to apply."""
    test: dict[Name, Photos] = Field(default_factory=dict)
    """Photos with boxes, or several such sets by name. If `validation` is missing too, some of
    `train` are set aside."""
    apply: ApplyEntries = Field(default_factory=list)
    """Unlabelled images, folders and videos to run the best model on."""
    class_name: ClassNames | None = Field(None, alias="class")
    """The class of box to find, or a list of them. By default all."""
    upright: bool = True
    """False if objects can lie at any angle, as cells do. Training then adds rotated copies."""
    scorers: dict[str, Any] = Field(default_factory=dict, validate_default=True)
    """The scorers to compare, each as `name: {settings}`; by default `channels`. `kind` picks the
    method, and is by default the name. `sweep` lists values to try for the scorer's classifier.
    `vary` lists values for its own settings, and trains a model for each combination."""
    min_size: Annotated[float, Ge(4)] | None = None
    """The minimum object height to scan for, in pixels. By default the training boxes decide."""
    aspect: Annotated[float, Ge(0.05), Le(20)] | None = None
    """Give every box this ratio of width to height, in training and in evaluation. Pedestrian
    benchmarks use 0.41."""
    iou: Annotated[float, Gt(0), Lt(1)] = 0.5
    """The intersection over union (IoU) with a true box that a detection needs to be a hit."""
    metric: Literal["miss_rate", "ap"] = "ap"
    """What the best model is chosen by, on the validation photos."""
    false_alarms: Positive | None = None
    """Set the default threshold for this many false alarms per image on the validation photos.
    Without it, each class gets the threshold of its best F1 there."""
    validation_share: HeldOut = 0.2
    """The share of `train`, less any test share, that validates when there is no `validation`."""
    test_share: HeldOut = 0.2
    """The share of `train` that becomes the test set when there is no `test`."""

    @field_validator("model")
    @classmethod
    def _model_path(cls, given: str, info: ValidationInfo) -> str:
        assert isinstance(info.context, Places)
        shipped = SHIPPED_FOLDER / f"{given.lower()}.npz"
        path = shipped.as_posix() if given.lower() in SHIPPED else info.context.resolve(given)
        if not isinstance(load(path), Detector):
            raise InputError(f"{path} is not a detector. Give the model.npz of a detect study.")
        return path

    @field_validator("test", mode="before")
    @classmethod
    def _named_tests(cls, given: Any) -> Any:
        sets = as_mapping(given)
        return sets if all(isinstance(one, dict) for one in sets.values()) else {"test": sets}

    @field_validator("scorers", mode="before")
    @classmethod
    def _checked_scorers(cls, given: Any, info: ValidationInfo) -> dict[str, ScorerEntry]:
        given = given or (DEFAULT_SCORERS if info.data.get("train") else [])
        named = dict.fromkeys(given) if isinstance(given, list) else as_mapping(given)
        entries: list[tuple[str, ScorerEntry]] = []
        for name, settings in named.items():
            try:
                entries += _entries(str(name), settings)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        check_distinct((name for name, _ in entries), "scorers")
        return dict(entries)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.train) == bool(self.model) or (self.model and self.scorers):
            raise InputError("give either `train`, with any `scorers`, or a finished `model`.")
        if self.model and self.validation:
            raise InputError("validation: a finished `model` is not tuned. Give this as `test`.")
        # Other sets are matched with the training set's classes, and may lack some.
        for source in [self.train] if self.train else self.test.values():
            source.class_name = source.class_name or self.class_name
        self.name_sets(self.train, self.test or {"test": None})
        return self

    def training_sets(self) -> list[Photos]:
        return [source for source in (self.train, self.validation) if source]

    def test_sets(self) -> list[Photos]:
        return list(self.test.values())


def _entries(name: str, given: Any) -> Iterator[tuple[str, ScorerEntry]]:
    """A scorer, or one for each combination of the values in `vary`."""
    settings = dict(as_mapping(given))
    sweep, vary = take(settings, "sweep"), take(settings, "vary")
    scorer = checked_component("detection", settings, name)
    if sweep and not hasattr(scorer, "classifier"):
        raise InputError("sweep: this scorer has no classifier to tune. Use `vary`.")
    sweep = checked_sweep(scorer.classifier, sweep) if sweep else {}
    try:
        vary = checked_sweep(scorer, vary)
    except InputError as error:
        raise InputError(str(error).replace("sweep", "vary", 1)) from None
    if prod(map(len, vary.values())) > MAX_SWEEP_POINTS:
        raise InputError(f"vary: that makes over {MAX_SWEEP_POINTS} models. List fewer values.")
    for values in product(*vary.values()):
        variant, words, varied = scorer, [name], dict(zip(vary, values, strict=True))
        for setting, value in varied.items():
            variant = changed_component(variant, setting, value)[2]
            words.append(_word(setting.rpartition(".")[2], value))
        yield checked_name("-".join(words)), ScorerEntry(variant, sweep, name, varied)


def _word(setting: str, value: Any) -> str:
    if isinstance(value, bool):
        return setting if value else f"no_{setting}"
    return setting + re.sub(r"\W+", "_", str(value))
