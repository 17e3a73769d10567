"""Tables that compare a study's detectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import labels_of, with_label
from hoglab.data.photos import Photo
from hoglab.detection.detections import Detections
from hoglab.detection.postprocessing import Postprocessor
from hoglab.detection.tracking import try_filters
from hoglab.evaluation import detection_metrics as metrics
from hoglab.evaluation.detection_metrics import Curve
from hoglab.evaluation.matching import Protocol, match, rank, split_by_outcome
from hoglab.evaluation.mistakes import mistakes_at_threshold
from hoglab.evaluation.scans import Scans

Row = dict[str, Any]

MIN_GROUPS = 5
"""Resampling fewer would give an interval that is far too narrow."""
MISTAKE_COLUMNS = ["image", "mistake", "label", "x", "y", "width", "height", "score"]
BACKGROUND = "(background)"
"""In a confusion matrix: what a false alarm really is, and what a miss was taken for."""


def best_model(scans: Scans, photos: Sequence[Photo], protocol: Protocol, metric: str) -> str:
    """The best by `metric`. The other metric breaks ties."""

    def merit(model: str) -> tuple[float, float]:
        figures = metrics.measure(scans[model], photos, protocol)
        merits = {"ap": figures["ap"], "miss_rate": -figures["miss_rate"]}
        return merits[metric], sum(merits.values())

    return max(scans, key=merit)


@dataclass
class Evaluation:
    """One model on one set of photos. A class with no true box there has no AP, and no recall."""

    detections: Sequence[Boxes]
    """In each photo, whatever their scores."""
    photos: Sequence[Photo]
    classes: Sequence[str]
    protocol: Protocol
    postprocessor: Postprocessor
    metric: str
    """The one that gets an interval."""

    @cached_property
    def reported(self) -> list[Boxes]:
        """The detections at the default thresholds."""
        return [self.postprocessor.above_threshold(found) for found in self.detections]

    @cached_property
    def by_class(self) -> dict[str, dict[int, float]]:
        figures = metrics.measure_classes(self.detections, self.photos, self.protocol)
        return figures | {"coco_ap": metrics.coco_average_precisions(self.detections, self.photos)}

    @cached_property
    def resampled(self) -> Array:
        return metrics.resample(self.detections, self.photos, self.protocol, self.metric)

    def figures(self, best: "Evaluation") -> dict[str, float]:
        """Means over the classes, then figures of all objects together at the default thresholds.

        `metric` also gets a 95% interval, and so does its gap from the best model's, unless the
        photos are in too few groups.
        """
        figures = {name: fmean(values.values()) for name, values in self.by_class.items()}
        curve = Curve.of(rank(self.reported, self.photos, self.protocol))
        figures |= {
            "recall": curve.recall[-1],
            "precision": curve.precision[-1],
            "f1": curve.f1[-1],
        }
        figures["false_alarms_per_image"] = curve.false_alarm_rate[-1]
        if metrics.group_numbers(self.photos).max() + 1 >= MIN_GROUPS:
            gaps = self.resampled - best.resampled
            for name, values in ((self.metric, self.resampled), (f"{self.metric}_gap", gaps)):
                figures[f"{name}_low"], figures[f"{name}_high"] = np.quantile(
                    values, [0.025, 0.975]
                )
        return figures

    def class_rows(self) -> Iterator[Row]:
        ranking = rank(self.reported, self.photos, self.protocol)
        thresholds = np.broadcast_to(self.postprocessor.thresholds, len(self.classes))
        for label, name in enumerate(self.classes):
            curve = Curve.of(ranking.of_class(label))
            hits, false_alarms = curve.hits[-1], curve.false_alarms[-1]
            yield {
                "class": name,
                "objects": curve.objects,
                **{key: self.by_class[key].get(label) for key in ("ap", "coco_ap", "miss_rate")},
                "threshold": thresholds[label],
                "precision": curve.precision[-1] if hits + false_alarms else None,
                "recall": curve.recall[-1] if curve.objects else None,
                "f1": curve.f1[-1] if curve.objects else None,
                "hits": hits,
                "false_alarms": false_alarms,
            }

    def curve_rows(self) -> Iterator[Row]:
        """For each class, the points at which another object is found, and the curve's ends."""
        for label, ranking in rank(self.detections, self.photos, self.protocol).by_class().items():
            curve = Curve.of(ranking)
            columns = {
                "threshold": curve.thresholds,
                "false_alarms": curve.false_alarms,
                "false_alarms_per_image": curve.false_alarm_rate,
                "recall": curve.recall,
                "precision": curve.precision,
            }
            rises = np.flatnonzero(np.diff(curve.hits)) + 1
            for point in np.union1d(rises, [0, len(curve.hits) - 1]):
                row = {key: values[point] for key, values in columns.items()}
                yield row | {"class": self.classes[label]}

    def confusion(self) -> Array:
        """Counts at the default thresholds, with a row for each true class. Background is last.

        The diagonal holds the hits. A false alarm on a missed object is a wrong label.
        """
        background = len(self.classes)
        counts = np.zeros((background + 1, background + 1), int)
        for found, photo in zip(self.reported, self.photos, strict=True):
            hits, wrong, misses = split_by_outcome(found, photo, self.protocol).values()
            taken = match(
                with_label(wrong, 0), Photo(photo.path, photo.size, misses[:, :4]), self.protocol
            )
            truth = np.append(labels_of(misses), background)  # FALSE_ALARM indexes the last.
            np.add.at(counts, (labels_of(hits), labels_of(hits)), 1)
            np.add.at(counts, (truth[taken], labels_of(wrong)), 1)
            np.add.at(counts[:, background], np.delete(truth[:-1], taken[taken >= 0]), 1)
        return counts

    def mistake_rows(self) -> Iterator[list[Any]]:
        """With the `MISTAKE_COLUMNS`. A miss has the score that fell short, if it got any."""
        scanned = self.detections, self.photos, self.protocol, self.postprocessor
        for kind, mistakes in mistakes_at_threshold(*scanned).items():
            for photo, box, score, label in mistakes:
                shown = round(score, 4) if np.isfinite(score) else None
                yield [str(photo.path), kind, self.classes[label], *box.round(1), shown]

    def filter_rows(self) -> Iterator[Row]:
        """What confirmation and the band for feet do, if the photos are a sequence's frames."""
        frames = [Detections.of(found, self.classes) for found in self.reported]
        for name, kept in try_filters(frames, self.photos[0].size[1]).items():
            curve = Curve.of(rank(list(map(np.asarray, kept)), self.photos, self.protocol))
            hits, false_alarms = curve.hits[-1], curve.false_alarms[-1]
            misses = curve.objects - hits
            yield {"remedy": name, "hits": hits, "false_alarms": false_alarms, "misses": misses}
