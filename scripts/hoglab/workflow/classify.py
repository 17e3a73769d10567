"""The jobs of a classify study. Methods take a rule's wildcards, and give its files or settings."""

from typing import Any

from hoglab.workflow.apply import proposal_results, proposal_sections
from hoglab.workflow.config.classify import TUNED, ClassifyStudy
from hoglab.workflow.config.paths import Places
from hoglab.workflow.digests import digest
from hoglab.workflow.jobs import Sources
from hoglab.workflow.plan import Plan

Files = dict[str, Any]
Settings = dict[str, Any]

DATA_KEYS = (
    *("train", "test", "seed", "positive", "folds", "test_share", "max_side"),
    *("near_duplicates", "mirror", "augment", "validate_on"),
)


class ClassifyPlan(Plan):
    study: ClassifyStudy

    def __init__(self, study: ClassifyStudy, places: Places) -> None:
        super().__init__(study, places)
        self.sources = Sources(
            places, study.train.paths() + (study.test.paths() if study.test else [])
        )
        self.variants = {name: entry.variants(name) for name, entry in study.features.items()}
        self.features = {name: entry.component for name, entry in study.features.items()}
        self.features |= {name: f for points in self.variants.values() for _, _, name, f in points}
        vocabularies = filter(None, (feature.vocabulary() for feature in self.features.values()))
        self.vocabularies = {_vocabulary_name(each): each for each in vocabularies}
        self.used = list(dict.fromkeys(feature for feature, _ in study.pairs()))
        self.swept = [f"{f}/{c}" for f, c in study.pairs() if study.is_swept(f, c)]
        fused = [f"fusion/{rule}" for rule in study.fusion.rules] if study.fusion else []
        self.models = study.models() + list(dict.fromkeys(fused))

    # Data and features

    def source_inputs(self) -> list[str]:
        return self.sources.inputs()

    def data_paths(self) -> list[str]:
        return list(self.sources.paths)

    def sample_settings(self) -> Settings:
        settings = {key: getattr(self.study, key) for key in DATA_KEYS}
        return settings | {"files": self.sources.fingerprints()}

    def vocabulary_settings(self, vocabulary: str) -> Settings:
        return {"vocabulary": self.vocabularies[vocabulary]}

    def vocabulary_file(self, feature: str) -> list[str]:
        vocabulary = self.features[feature].vocabulary()
        names = [_vocabulary_name(vocabulary)] if vocabulary else []
        return [f"{self.folder}/work/vocabularies/{name}.npz" for name in names]

    def feature_settings(self, feature: str) -> Settings:
        return {
            "feature": self.features[feature],
            "sweep_point": feature not in self.study.features,
        }

    def shard_settings(self, feature: str, shard: str) -> Settings:
        """The feature is here for the digest of its code."""
        return {"feature": self.features[feature], "shards": self.study.shards}

    def part_files(self, feature: str, shard: str = "") -> Files:
        """What a combined feature is made from: it describes no image a second time."""
        parts = getattr(self.features[feature], "parts", [])
        return {"parts": self.feature_files(parts), "part_vectors": self.vector_files(parts)}

    def feature_files(self, features: list[str]) -> list[str]:
        return [f"{self.folder}/work/features/{feature}.npz" for feature in features]

    def vector_files(self, features: list[str]) -> list[str]:
        """The shards of the first feature, then of the second, and so on."""
        shards = self.study.shards
        return [
            f"{self.folder}/work/vectors/{feature}/{shard}.npy"
            for feature in features
            for shard in range(shards)
        ]

    def vectors(self, feature: str) -> list[str]:
        return self.vector_files([feature])

    def pca_files(self, features: list[str]) -> list[str]:
        return [f"{self.folder}/work/pca/{feature}.npz" for feature in features]

    # Classifiers

    def training_files(self, feature: str, classifier: str) -> Files:
        reduced = self.study.classifiers[classifier].component.pca
        return {
            "vectors": self.vectors(feature),
            "pca": self.pca_files([feature] if reduced else []),
        }

    def training_settings(self, feature: str, classifier: str) -> Settings:
        component = self.study.classifiers[classifier].component
        return {"classifier": component, "max_side": self.study.max_side}

    def sweep_files(self, feature: str, classifier: str) -> Files:
        features = self._swept_features(feature)
        return {"features": self.feature_files(features), "vectors": self.vector_files(features)}

    def sweep_settings(self, feature: str, classifier: str) -> Settings:
        return self.training_settings(feature, classifier) | {
            "sweep": self.study.classifiers[classifier].sweep,
            "features": self._swept_features(feature),
            "feature_points": [point[:3] for point in self.variants[feature]],
            "metric": self.study.metric,
        }

    def member_files(self, fusion: str) -> Files:
        assert self.study.fusion
        return self._model_files(self.study.fusion.members)

    def fusion_settings(self, fusion: str) -> Settings:
        assert self.study.fusion
        return {"members": self.study.fusion.members}

    # Evaluation and figures

    def model_files(self) -> Files:
        return self._model_files(self.models)

    def comparison_settings(self) -> Settings:
        return {"models": self.models, "metric": self.study.metric}

    def classifier_figure_settings(self) -> Settings:
        return self.comparison_settings() | self.used_settings()

    def roc_settings(self) -> Settings:
        return self.comparison_settings() | {"convention": self.study.roc_convention}

    def used_files(self) -> Files:
        """Of the features that some classifier runs on."""
        return {"features": self.feature_files(self.used), "vectors": self.vector_files(self.used)}

    def used_vectors(self) -> list[str]:
        return self.vector_files(self.used)

    def used_pca_files(self) -> list[str]:
        return self.pca_files(self.used)

    def used_settings(self) -> Settings:
        return {"features": self.used}

    def sweep_tables(self) -> list[str]:
        return [f"{self.folder}/tables/sweeps/{model}.csv" for model in self.swept]

    def sweep_figure_settings(self) -> Settings:
        others = {c: entry.compare_with for c, entry in self.study.classifiers.items()}
        level_lines = {f"{f}/{c}": f"{f}/{others[c]}" for f, c in self.study.pairs() if others[c]}
        return {"swept": self.swept, "level_lines": level_lines}

    def sections(self) -> list[str]:
        sweeps = ["sweeps"] if self.swept else []
        own = self.figures("samples", "features", "classifiers", *sweeps, "comparison")
        return own + proposal_sections(self)

    def results(self) -> list[str]:
        return super().results() + proposal_results(self)

    def stages(self) -> dict[str, list[str]]:
        untuned = [model for model in self.study.models() if not model.endswith(TUNED)]
        return {
            "data": self.figures("samples"),
            "features": self.vector_files(self.used),
            "pca": self.figures("features"),
            "train": self._model_files(untuned)["models"],
            "sweeps": self.sweep_tables(),
            "evaluate": super().results(),
            "detect": proposal_results(self),
        }

    def _model_files(self, models: list[str]) -> Files:
        return {
            "models": [f"{self.folder}/models/{model}.npz" for model in models],
            "outcomes": [f"{self.folder}/work/outcomes/{model}.npz" for model in models],
        }

    def _swept_features(self, feature: str) -> list[str]:
        return list(dict.fromkeys([feature, *(point[2] for point in self.variants[feature])]))


def _vocabulary_name(vocabulary: Any) -> str:
    spec = vocabulary.spec()
    return f"{spec['kind']}-{digest(spec)}"
