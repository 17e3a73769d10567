"""The detector that a study delivers: what it is, how it does, and what it costs."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from hoglab.arrays import Array, Image
from hoglab.datasets.items import Item
from hoglab.detection.detector import Detector
from hoglab.evaluation.costs import Cost, cpu_seconds
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.previous_run import Answers, Change
from hoglab.reporting.detect.scorers import scorer_of
from hoglab.reporting.detect.study import Study
from hoglab.reporting.opening import (
    Result,
    classes_in_words,
    kind_in_words,
    show_results,
    show_use,
    subject_of,
)
from hoglab.reporting.section import Section
from hoglab.reporting.wording import counted


def show_model(
    section: Section,
    name: str,
    detector: Detector,
    path: str,
    cost: Cost,
    results: Sequence[Result],
    timed: Sequence[Image],
) -> None:
    sought, kind = classes_in_words(detector.classes), kind_in_words(scorer_of(detector))
    lead = f"{subject_of(name)} detects {sought}. It is {kind}."
    section.text(" ".join([lead, *(result.sentence for result in results)]), is_lead=True)
    show_results(section, results, "photo")
    if results:
        section.text("Precision, recall and false alarms count every box at the default threshold.")
    shapes = sorted((image.shape[1::-1] for image in timed), key=math.prod)
    size = " of {}x{} px".format(*shapes[len(shapes) // 2]) if shapes else ""
    show_use(section, cost, detector, path, "detect", size)


def explain_names(section: Section, detectors: Mapping[str, Detector]) -> None:
    by_kind = defaultdict(list)
    for name, detector in detectors.items():
        by_kind[kind_in_words(scorer_of(detector))].append(name)
    if len(by_kind) > 1:
        rows = ({"Model": ", ".join(names), "Is": kind} for kind, names in by_kind.items())
        section.table(rows, "The kinds of model.")


def result_of(study: Study, split: str, change: Change | None) -> Result:
    photos, best, metric = study.sets[split].photos, study.choice.best, study.choice.metric
    objects = sum(len(photo.boxes) for photo in photos)
    extent = f"{counted(len(photos), 'photo')} with {counted(objects, 'object')}"
    value, precision, recall, rate = (
        study.value[split, best, key]
        for key in (metric, "precision", "recall", "false_alarms_per_image")
    )
    precision = precision if recall or rate else math.nan  # It claims nothing.
    details = {"False alarms per image": f"{rate:.2f}"}
    title, name = study.title(split), study.metric_names[metric]
    figures = metric, name, value, precision, recall
    return Result(title, extent, *figures, details, change, is_test=split in study.tests)


def compare_runs(
    study: Study, items: Sequence[Item], previous: Answers | None
) -> tuple[Answers, dict[str, Change | None]]:
    """This run's answers, and for each set the change since the previous run's."""
    of_files = {item.source: item.digest for item in items}
    digests = {
        # A generated scene has no item, and is another picture in each run.
        split: [of_files.get(str(photo.path), "") for photo in study.sets[split].photos]
        for split in study.shown
    }
    by_sample = {
        digest: found
        for split in study.shown
        for digest, found in zip(digests[split], study.detections[split], strict=True)
        if digest
    }
    answers = Answers("detect", study.choice.best, study.choice.classes, by_sample)

    def change(split: str) -> Change | None:
        def score(rows: list[int], found: list[Array]) -> float | None:
            photos = [study.sets[split].photos[row] for row in rows]
            has_objects = any(len(photo.boxes) for photo in photos)
            return (
                measure(found, photos, study.protocol)[study.choice.metric] if has_objects else None
            )

        return answers.change_from(previous, digests[split], score)

    return answers, {split: change(split) for split in study.shown}


def cost_of(detector: Detector, path: str, images: Sequence[Image]) -> Cost:
    return Cost(cpu_seconds(detector.detect, images), Path(path).stat().st_size)
