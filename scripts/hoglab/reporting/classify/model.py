"""The classifier that a study delivers: what it is, how it does, and what it costs."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.image_classifier import ImageClassifier, Labeller
from hoglab.data.samples import DecodedFiles, ImageFiles
from hoglab.datasets.folds import TEST, Folds
from hoglab.datasets.items import Item
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.confusion import precision_and_recall
from hoglab.evaluation.costs import TIMED_IMAGES, Cost, cpu_seconds
from hoglab.evaluation.outcome import measure
from hoglab.evaluation.previous_run import Answers, Change
from hoglab.features.base import Feature
from hoglab.model_file import load
from hoglab.reporting.opening import (
    Result,
    classes_in_words,
    kind_in_words,
    show_results,
    show_use,
    subject_of,
)
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import spread
from hoglab.reporting.wording import METRIC_NAMES, counted, listed, percent


def show_model(
    section: Section, name: str, path: str, cost: Cost, results: Sequence[Result]
) -> None:
    model = load(path)
    classes = model.classes
    lead = f"{subject_of(name)} tells {classes_in_words(classes)} apart. It is {_in_words(model)}."
    section.text(" ".join([lead, *(result.sentence for result in results)]), is_lead=True)
    show_results(section, results, "sample")
    if results:
        whose = f"those of {classes[1]}" if len(classes) == 2 else "means over the classes"
        section.text(
            f"Precision and recall are {whose}, with each sample given its likeliest class."
        )
    show_use(section, cost, model, path, None if model.tables() else "classify")


def explain_names(section: Section, paths: Mapping[str, str]) -> None:
    """What the two halves of a name such as `hog/svm` stand for."""
    features, classifiers = {}, {}
    for name, path in paths.items():
        if "." not in name and isinstance(model := load(path), ImageClassifier):
            feature, _, classifier = name.partition("/")
            features[feature] = listed(_feature_words(model.feature))
            classifiers[classifier] = kind_in_words(model.classifier)
    if len(features) > 1 or len(classifiers) > 1:
        parts = [*features.items(), *classifiers.items()]
        caption = "A model is named after its feature, which makes vectors, and its classifier."
        section.table(({"Name": name, "Stands for": words} for name, words in parts), caption)


def result_of(comparison: Comparison, change: Change | None) -> Result:
    best, metric = comparison.best(), comparison.test_metric
    metrics, confusion = comparison.metrics(best), comparison.confusion(best)
    precision, recall, _ = precision_and_recall(confusion)
    if len(confusion) == 2:
        rates = precision[1], recall[1]
    else:  # A class that is present but never predicted has a precision of 0.
        present = confusion.any(axis=1)
        rates = np.nan_to_num(precision[present]).mean(), recall[present].mean()
    name, extent = comparison.folds.names["test"], counted(confusion.sum(), "sample")
    details = {"Error": percent(metrics["error"])}
    figure, is_test = (metric, METRIC_NAMES[metric], metrics[metric]), comparison.folds.has_test
    return Result(name, extent, *figure, *rates, details, change, is_test)


def compare_runs(
    comparison: Comparison, tests: Samples, items: Sequence[Item], previous: Answers | None
) -> tuple[Answers, Change | None]:
    """This run's answers, and the change since the previous run's."""
    classes, labels, best = comparison.folds.classes, comparison.labels(), comparison.best()
    decisions, digests = comparison.outcomes[best].decisions["test"], _digests(tests, items)
    by_sample = dict(zip(digests, decisions.reshape(len(labels), -1), strict=True))

    def score(rows: list[int], answers: list[Array]) -> float | None:
        folds = Folds.plain(classes, labels[rows], np.full(len(rows), TEST))
        log_odds = np.reshape(answers, (-1, *decisions.shape[1:]))
        return measure(log_odds, folds, "test").get(comparison.test_metric)

    answers = Answers("classify", best, classes, by_sample)
    return answers, answers.change_from(previous, digests, score)


def cost_of(path: str, images: DecodedFiles) -> Cost:
    model = load(path)
    singly = [] if model.tables() else [images[at : at + 1] for at in range(len(images))]
    return Cost(cpu_seconds(model.decide, singly), Path(path).stat().st_size)


def images_to_time(images: ImageFiles) -> DecodedFiles:
    """They keep their paths, since some features read what lies beside their files."""
    rows = spread(range(len(images)), TIMED_IMAGES)
    return DecodedFiles([images.paths[row] for row in rows], None, [images[row] for row in rows])


def _digests(tests: Samples, items: Sequence[Item]) -> list[str]:
    """Of its file's content; or of its own pixels, for a crop or a distorted copy."""
    of_files = {item.source: item.digest for item in items if not item.has_boxes}
    return [
        of_files[source]
        if source in of_files and not tests.distortions[row]
        else sha256(tests.image(row).tobytes()).hexdigest()
        for row, source in enumerate(tests.sources)
    ]


def _in_words(model: Labeller) -> str:
    if isinstance(model, ImageClassifier):
        return f"{kind_in_words(model.classifier)} on {listed(_feature_words(model.feature))}"
    return f"a fusion of these models: {'; '.join(map(_in_words, model.models()))}"


def _feature_words(feature: Feature) -> list[str]:
    if parts := getattr(feature, "features_", None):
        return list(dict.fromkeys(words for part in parts for words in _feature_words(part)))
    return [kind_in_words(feature)]
