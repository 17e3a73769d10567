"""The plan of a classify study: its features, vocabularies and models, by name."""

from typing import Any

from hoglab.component import Component
from hoglab.model_file import load
from hoglab.workflow.config.classify import ClassifyStudy
from hoglab.workflow.config.paths import Places
from hoglab.workflow.digests import digest
from hoglab.workflow.plan import GIVEN, Plan


class ClassifyPlan(Plan):
    def __init__(self, study: ClassifyStudy, places: Places) -> None:
        super().__init__(study, places)
        self.variants = {name: entry.variants(name) for name, entry in study.features.items()}
        """For each feature, the points of its sweep."""
        self.features = {name: entry.component for name, entry in study.features.items()}
        self.features |= {name: f for points in self.variants.values() for _, _, name, f in points}
        vocabularies = filter(None, (feature.vocabulary() for feature in self.features.values()))
        self.vocabularies = {_vocabulary_name(each): each for each in vocabularies}

        pairs = study.pairs()
        self.used_features = list(dict.fromkeys(feature for feature, _ in pairs))
        """Those that some classifier runs on."""
        self.configured_models = [f"{feature}/{classifier}" for feature, classifier in pairs]
        self.swept_models = [f"{f}/{c}" for f, c in pairs if study.is_swept(f, c)]
        swept = (self.swept_features(feature) for feature in self.used_features)
        self.tested_features = [feature for features in swept for feature in features]
        """Those, and the variants that their sweeps try."""
        fused = [f"fusion/{rule}" for rule in study.fusion.rules] if study.fusion else []
        self.models = study.models() + list(dict.fromkeys(fused)) or [GIVEN]
        self.given_model = load(study.model) if study.model else None
        self.is_calibrated = not self.given_model or self.given_model.is_calibrated

        others = {name: entry.compare_with for name, entry in study.classifiers.items()}
        self.level_lines = {f"{f}/{c}": f"{f}/{others[c]}" for f, c in pairs if others[c]}
        """For a swept model, another whose figures are drawn across its sweep."""

    def to_fit(self) -> list[Component]:
        return list(self.features.values())

    def given(self) -> dict[str, Any] | None:
        """What the test data must suit, if the study is given a finished model."""
        if not (model := self.given_model):
            return None
        first = model.models()[0]
        images = {"max_side": first.max_side, "pixel_range": first.pixel_range}
        return {"classes": model.classes, "tables": model.tables()} | images

    def components(self) -> list[Any]:
        """A job that may load any model has these among its settings, for the code's digest."""
        if self.given_model:
            members = self.given_model.models()
            return [part for member in members for part in (member.feature, member.classifier)]
        classifiers = [entry.component for entry in self.study.classifiers.values()]
        return [*self.features.values(), *classifiers]

    def vocabulary_of(self, feature: str) -> list[str]:
        """The name of the feature's vocabulary, if it has one."""
        vocabulary = self.features[feature].vocabulary()
        return [_vocabulary_name(vocabulary)] if vocabulary else []

    def swept_features(self, feature: str) -> list[str]:
        """The feature as configured, then its variants."""
        return list(dict.fromkeys([feature, *(point[2] for point in self.variants[feature])]))


def _vocabulary_name(vocabulary: Any) -> str:
    spec = vocabulary.spec()
    return f"{spec['kind']}-{digest(spec)}"
