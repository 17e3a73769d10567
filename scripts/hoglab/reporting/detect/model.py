"""The detector that a study delivers: what it is, how it does, and what it costs."""

import math
from collections.abc import Sequence
from pathlib import Path

from hoglab.arrays import Array, Image
from hoglab.datasets.items import Item
from hoglab.detection.detector import Detector
from hoglab.detection.window_scorer import WindowBank
from hoglab.evaluation.costs import Cost, cpu_seconds
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.previous_run import Answers, Change
from hoglab.model_file import load
from hoglab.reporting.detect.study import Study
from hoglab.reporting.opening import Result, kind_in_words, show_results, show_use, subject_of
from hoglab.reporting.section import Section
from hoglab.reporting.wording import counted, listed

MAX_NAMED_CLASSES = 8


def show_model(
    section: Section,
    name: str,
    path: str,
    cost: Cost,
    results: Sequence[Result],
    timed: Sequence[Image],
) -> None:
    detector = load(path)
    scorer, classes = detector.scorer, detector.classes
    kind = kind_in_words(scorer.members[0] if isinstance(scorer, WindowBank) else scorer)
    sought = f"the class{'es' * (len(classes) > 1)} {listed(classes)}"
    sought = sought if len(classes) <= MAX_NAMED_CLASSES else f"{len(classes):,} classes"
    lead = f"{subject_of(name)} detects {sought}. It is {kind}."
    section.text(" ".join([lead, *(result.sentence for result in results)]), is_lead=True)
    show_results(section, results, "photo")
    if results:
        section.text("Precision, recall and false alarms count every box at the default threshold.")
    shapes = sorted((image.shape[1::-1] for image in timed), key=math.prod)
    size = " of {}x{} px".format(*shapes[len(shapes) // 2]) if shapes else ""
    show_use(section, cost, detector, path, "detect", size)


def result_of(study: Study, split: str, change: Change | None) -> Result:
    photos, best, metric = study.sets[split].photos, study.choice.best, study.choice.metric
    objects = sum(len(photo.boxes) for photo in photos)
    extent = f"{counted(len(photos), 'photo')} with {counted(objects, 'object')}"
    value, precision, recall, rate = (
        study.value[split, best, key]
        for key in (metric, "precision", "recall", "false_alarms_per_image")
    )
    precision = precision if recall or rate else math.nan  # It claims nothing.
    details = {"False alarms an image": f"{rate:.2f}"}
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
