"""The keys of a classify study."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from annotated_types import Ge, Gt, Le, Lt, MinLen
from pydantic import Field, ValidationInfo, field_validator, model_validator

from hoglab.classifiers.image_classifier import Labeller
from hoglab.component import Count, Size
from hoglab.errors import InputError, nearest_hint
from hoglab.model_file import load
from hoglab.workflow.config.apply import Proposals, UnlabelledEntries
from hoglab.workflow.config.checks import (
    Name,
    Strict,
    as_mapping,
    check_distinct,
    checked_name,
    choice,
    take,
)
from hoglab.workflow.config.components import Entry, checked_entry
from hoglab.workflow.config.defaults import (
    DEFAULT_CLASSIFIERS,
    compared_features,
    default_features,
    with_classical_listed,
)
from hoglab.workflow.config.paths import DataPath, Places
from hoglab.workflow.config.sources import ClassNames, LabelledSet
from hoglab.workflow.config.study import Study
from hoglab.workflow.config.vectors import Matrices, Pixels, VectorSource

TUNED = ".tuned"
USUAL_ASPECT = 4 / 3
TRAINING_KEYS = {
    *("validation", "features", "classifiers", "fusion", "proposals", "positive", "folds"),
    *("extend_sweeps", "test_share", "max_side", "mirror", "augment", "validate_on"),
}


class Source(VectorSource, LabelledSet):
    """Where samples come from: class folders, a table of labels, crops of boxes, or vectors."""

    images: DataPath | None = None
    """A folder with a folder for each class; or, with `labels` or `boxes`, any folder of images."""
    labels: DataPath | None = None
    """A table with the columns `file`, `label` and, optionally, `group`."""
    split: str | None = None
    """If `labels` has a column `split`: the value that marks this set's rows, or `all`."""
    boxes: DataPath | None = None
    """Annotations from which to cut crops. The two classes are then objects and background."""
    crop: Size | None = None
    """With `boxes`: the width and height of a crop."""
    class_name: str | None = Field(None, alias="class")
    """With `boxes`: which class of box to cut, where there are several."""
    vectors: dict[Name, Matrices] = Field(default_factory=dict)
    """Precomputed features by name: each is one table with labels, or a matrix for each class.
    Together with `images`, each is a table that names the file of every row."""
    classes: list[str] | None = None
    """The classes to use; all by default."""
    per_class: Count | None = None
    """The maximum number of samples in a class: the first files by name, or random crops."""
    exclude: list[str] = Field(default_factory=list)
    """Patterns of image files to leave out, such as `*_resized.jpg`."""

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, given: Any) -> Any:
        return {"images": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if not self.images and not self.vectors:
            raise InputError("give `images`, `vectors` or both.")
        if not self.images and (self.labels or self.groups or self.only):
            raise InputError("`labels`, `groups` and `only` go with `images`. Remove the key.")
        if self.split and not self.labels:
            raise InputError("`split` chooses rows of `labels`. Remove the key.")
        if self.labels and self.boxes:
            raise InputError("give either `labels` or `boxes`.")
        by_class = any(isinstance(table, dict) for table in self.vectors.values())
        if self.images and (by_class or self.pixels):
            raise InputError(
                "beside `images`, give one table for each of `vectors`, and no `pixels`."
            )
        if (self.boxes is None) != (self.crop is None) or (self.boxes and self.vectors):
            raise InputError("`boxes` goes with `images` and `crop: [width, height]`.")
        if self.boxes and self.classes:
            raise InputError("`classes` chooses among folders. Name one class of box with `class`.")
        if self.class_name and not self.boxes:
            raise InputError("`class` goes with `boxes`. List the classes to use under `classes`.")
        if self.exclude and not self.images:
            raise InputError("`exclude` leaves out image files, not vectors. Remove the key.")
        return self

    def paths(self) -> list[str]:
        own = (self.images, self.labels, self.boxes, self.groups, *self.only)
        return [path for path in own if path] + super().paths()


class Fusion(Strict):
    members: Annotated[list[str], MinLen(2)]
    """Models as `feature/classifier`, or `feature/classifier.tuned` for the swept one."""
    rules: Annotated[list[Literal["mean", "max"]], MinLen(1)] = Field(["mean", "max"])
    """How their calibrated log-odds are combined. Each rule makes one model."""
    raw: bool = False
    """Whether to combine raw decision values instead. That suits only members on the same scale."""


@dataclass
class ClassifierEntry(Entry):
    features: list[str]
    compare_with: str | None


class ClassifyStudy(Study):
    train: Source | None = None
    """The samples to learn from."""
    model: str = ""
    """In place of `train`: the path of a saved classifier, only to test and to apply."""
    apply: UnlabelledEntries = Field(default_factory=list)
    """Unlabelled images and folders for the best model to label."""
    validation: Source | None = None
    """The samples on which models are chosen. Without it, `train` is cross-validated."""
    test: Source | None = None
    """The samples to test on. If `validation` is missing too, a share of `train` is set aside."""
    class_name: ClassNames | None = Field(None, alias="class")
    """The classes to use, as `classes` in `train`. By default all."""
    features: dict[str, Any] = Field(default_factory=dict, validate_default=True)
    """The features to compare, each as `name: {settings}`. `kind` picks the method, and is by
    default the name. `sweep` lists values to try. `classical: {}` stands for the default
    features."""
    classifiers: dict[str, Any] = Field(default_factory=dict, validate_default=True)
    """The classifiers to compare, written like `features`. In one, `features` lists those that it
    runs on, and `compare_with` names a classifier to draw as a baseline in its sweep's charts."""
    fusion: Fusion | None = None
    """Models to combine into an ensemble."""
    proposals: Proposals | None = None
    """Precomputed region proposals (candidate boxes) for the best model to score."""
    metric: Literal["error", "mean_class_accuracy", "auc"] | None = None
    """What the best model is chosen by: `error`, `mean_class_accuracy` or `auc`. The default is
    `error` for two classes of about equal size, and otherwise `mean_class_accuracy`."""
    extend_sweeps: bool = True
    """Whether a classifier's sweep tries up to 3 more values if its best is the first or last."""
    positive: str | None = None
    """With two classes, the positive one. By default, a name such as `non-face` is the negative."""
    folds: Annotated[int, Ge(2), Le(20)] | None = None
    """Folds of cross-validation. By default 5, of which only one is used from 10,000 samples on."""
    test_share: Annotated[float, Gt(0), Lt(1)] = 0.25
    """The share of `train` that becomes the test set when there is no `test`."""
    max_side: Annotated[int, Ge(8)] | None = 320
    """Larger images are shrunk to this many pixels on their longer side. The default grows with
    the `side` of a `pretrained` feature."""
    mirror: bool = True
    """Whether `augment` and `per_class` may add mirrored images. Turn it off for letters, say."""
    augment: Annotated[int, Ge(0), Le(50)] = 0
    """Data augmentation: how many blurred, shifted, rotated and rescaled copies of each training
    image to add."""
    validate_on: Literal["originals", "distorted"] = "originals"
    """`distorted` validates on augmented copies, for samples that are cleaner than real images."""
    roc_convention: Literal["usual", "antiface"] = "usual"
    """`antiface` also draws the ROC curve as negatives rejected against positives found."""

    @field_validator("model")
    @classmethod
    def _model_path(cls, given: str, info: ValidationInfo) -> str:
        assert isinstance(info.context, Places)
        path = info.context.resolve(given)
        if not isinstance(load(path), Labeller):
            raise InputError(f"{path} is not a classifier. Give the model.npz of a classify study.")
        return path

    @field_validator("features", mode="before")
    @classmethod
    def _checked_features(cls, given: Any, info: ValidationInfo) -> dict[str, Entry]:
        source = info.data.get("train")
        tables = list(source.vectors) if source and source.vectors else []
        has_images = not source or bool(source.images)
        given = _named(given or default_features(has_images, tables), "features")
        given = with_classical_listed(given)
        if any(name.lower() == "fusion" for name in given):
            raise InputError("'fusion' names the fused models. Give this feature another name.")
        features = {
            name: checked_entry(
                "features", name, settings, "precomputed" if name in tables else name
            )
            for name, settings in given.items()
        }
        for name, entry in features.items():
            feature = entry.component
            if feature.takes_vectors and source:
                table = choice(feature.table or name, tables, "table of vectors")
                entry.component = replace(feature, table=table)
            elif source and not (source.images or source.pixels or hasattr(feature, "parts")):
                raise InputError(
                    f"{name}: this feature needs images, and `train` has only vectors. "
                    f"{nearest_hint(name, tables)}"
                )
            for variant in [feature, *(point[3] for point in entry.variants(name))]:
                earlier = list(features)[: list(features).index(name)]
                for part in getattr(variant, "parts", []):
                    if part not in earlier:
                        raise InputError(f"{name}: parts: define '{part}' above it, or correct it.")
        return features

    @field_validator("classifiers", mode="before")
    @classmethod
    def _checked_classifiers(cls, given: Any, info: ValidationInfo) -> dict[str, ClassifierEntry]:
        if "features" not in info.data:
            return {}
        known = list(info.data["features"])
        usual = compared_features(known)
        given = _named(given or DEFAULT_CLASSIFIERS, "classifiers")
        classifiers = {}
        for name, written in given.items():
            settings = dict(as_mapping(written))
            features, other = take(settings, "features") or usual, take(settings, "compare_with")
            features = features if isinstance(features, list) else [features]
            entry = checked_entry("classifiers", name, settings)
            classifiers[name] = ClassifierEntry(
                entry.component,
                entry.sweep,
                list(dict.fromkeys(choice(feature, known, "feature") for feature in features)),
                other and choice(other, given, "classifier"),
            )
        return classifiers

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.train) == bool(self.model):
            raise InputError("give either `train` or a finished `model`.")
        if not self.train:
            return self._with_finished_model()
        if self.apply and self.train.vectors:
            raise InputError("apply: a model on `vectors` cannot label images. Use it from Python.")
        if self.fusion:
            models = self.models()
            self.fusion.members = [choice(m, models, "fusion member") for m in self.fusion.members]
        if self.proposals and len(self.train.vectors) != 1:
            raise InputError("proposals: train on `vectors` of the one feature that they have.")
        if self.train.vectors and (self.augment or self.validate_on == "distorted"):
            raise InputError("augment, validate_on: precomputed vectors cannot be distorted.")
        sifts = [getattr(entry.component, "sift", None) for entry in self.features.values()]
        alters = self.augment or self.validate_on == "distorted" or self.train.boxes
        if alters and any(sift and sift.at == "files" for sift in sifts):
            raise InputError(
                "SIFT files describe whole, unchanged photos. With augment, validate_on or boxes, "
                "set `sift: {at: keypoints}`."
            )
        if self.class_name and self.train.boxes:
            raise InputError("class: name the class of box in each set, beside its `boxes`.")
        self.train.classes = self.train.classes or self.class_name
        for key in ("validation", "test"):
            if source := getattr(self, key):
                self._match_training(key, source)
        self._keep_enough_pixels()
        self.name_sets(self.train, {"test": self.test})
        return self

    def _keep_enough_pixels(self) -> None:
        """Shrinking must not take away pixels that a network would look at."""
        entries = self.features.items()
        features = [entry.component for _, entry in entries]
        features += [point[3] for name, entry in entries for point in entry.variants(name)]
        side = max(feature.input_side() for feature in features)
        if self.max_side and "max_side" not in self.model_fields_set:
            self.max_side = max(self.max_side, round(side * USUAL_ASPECT))
        elif self.max_side and self.max_side < side:
            raise InputError(
                f"max_side: {self.max_side} would shrink the images, and a feature would enlarge "
                f"them again to {side} px. Raise or remove `max_side`, or lower its `side`."
            )

    def _with_finished_model(self) -> Self:
        if unused := sorted(self.model_fields_set & TRAINING_KEYS):
            raise InputError(f"{unused[0]}: a finished `model` is not trained. Remove the key.")
        if not self.test and not self.apply:
            raise InputError("model: give it data, under `test` or `apply`.")
        self.features, self.classifiers = {}, {}
        if self.test:
            self.test.classes = self.test.classes or self.class_name
            self.test.pixels = self.test.pixels or _pixels_of(load(self.model))
        self.name_sets(None, {"test": self.test})
        return self

    def _match_training(self, key: str, source: Source) -> None:
        """Its vectors must be read just as the training ones are."""
        assert self.train
        lacks_images = self.train.images and not source.images
        if lacks_images or set(source.vectors) != set(self.train.vectors):
            forms = ["`images`"] * bool(self.train.images)
            form = " and ".join(forms + [f"`vectors` for {name}" for name in self.train.vectors])
            raise InputError(f"{key}: give it {form}, as `train` has.")
        source.pixels = source.pixels or self.train.pixels
        ours, theirs = (
            s.pixels and (s.pixels.feature, s.pixels.size) for s in (self.train, source)
        )
        if ours != theirs:
            raise InputError(f"{key}: `pixels` differs from that of `train`. Give both the same.")

    def training_sets(self) -> list[Source]:
        return [source for source in (self.train, self.validation) if source]

    def test_sets(self) -> list[Source]:
        return [self.test] if self.test else []

    def pairs(self) -> list[tuple[str, str]]:
        """Each feature and classifier that go together."""
        return [
            (feature, name)
            for feature in self.features
            for name, entry in self.classifiers.items()
            if feature in entry.features
        ]

    def is_swept(self, feature: str, classifier: str) -> bool:
        return bool(self.features[feature].sweep or self.classifiers[classifier].sweep)

    def models(self) -> list[str]:
        """The name of every model but the fused ones."""
        return [
            f"{feature}/{classifier}{suffix}"
            for feature, classifier in self.pairs()
            for suffix in (("", TUNED) if self.is_swept(feature, classifier) else ("",))
        ]


def _pixels_of(model: Labeller) -> Pixels | None:
    """How the model's training vectors held images, if they did."""
    features = [member.feature for member in model.models()]
    features += [part for feature in features for part in getattr(feature, "parts", [])]
    layouts = filter(None, (getattr(feature, "layout_", None) for feature in features))
    return next((Pixels(**layout) for layout in layouts), None)


def _named(given: Any, what: str) -> dict[str, Any]:
    """A list of names is short for those kinds with their defaults."""
    named = dict.fromkeys(map(str, given)) if isinstance(given, list) else as_mapping(given)
    check_distinct(map(str, named), what)
    return {checked_name(str(name)): settings for name, settings in named.items()}
