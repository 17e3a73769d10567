"""Tables that compare a study's detectors."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hoglab.arrays import Boxes
from hoglab.data.photos import Photo
from hoglab.detection.tracking import try_remedies
from hoglab.evaluation.detection_metrics import Curve, coco_average_precision, measure, resample
from hoglab.evaluation.matching import Protocol, rank

Row = dict[str, Any]
Scans = Mapping[str, Sequence[Boxes]]
"""By model, the detections in each photo of one split."""


def best_model(scans: Scans, photos: Sequence[Photo], protocol: Protocol, metric: str) -> str:
    """The best by `metric`. The other metric breaks ties."""

    def merit(model: str) -> tuple[float, float]:
        figures = measure(scans[model], photos, protocol)
        merits = {"ap": figures["ap"], "miss_rate": -figures["miss_rate"]}
        return merits[metric], sum(merits.values())

    return max(scans, key=merit)


def metric_rows(
    scans: Scans, photos: Sequence[Photo], protocol: Protocol, choice: dict[str, Any]
) -> Iterator[Row]:
    """Each model's figures. `choice` holds the `best` model, its `metric` and the `thresholds`.

    That metric also gets a 95% interval, and so does its gap from the best model's.
    """
    metric = choice["metric"]
    samples = {model: resample(found, photos, protocol, metric) for model, found in scans.items()}
    for model, found in scans.items():
        figures = measure(found, photos, protocol)
        figures["coco_ap"] = coco_average_precision(found, photos)
        curve = Curve.of(rank(found, photos, protocol))
        point = curve.point_at(choice["thresholds"][model])
        figures["recall"], figures["precision"] = curve.recall[point], curve.precision[point]
        figures["false_alarms_per_image"] = curve.false_alarm_rate[point]
        gaps = samples[model] - samples[choice["best"]]
        for name, values in ((metric, samples[model]), (f"{metric}_gap", gaps)):
            figures[f"{name}_low"], figures[f"{name}_high"] = np.quantile(values, [0.025, 0.975])
        for name, value in figures.items():
            yield {"model": model, "metric": name, "value": round(float(value), 6)}


def curve_rows(scans: Scans, photos: Sequence[Photo], protocol: Protocol) -> Iterator[Row]:
    """The points at which a model finds another object, and the ends of its curve."""
    for model, found in scans.items():
        curve = Curve.of(rank(found, photos, protocol))
        columns = {
            "threshold": curve.thresholds,
            "false_alarms": curve.false_alarms,
            "false_alarms_per_image": curve.false_alarm_rate,
            "recall": curve.recall,
            "precision": curve.precision,
        }
        for point in np.union1d(np.flatnonzero(np.diff(curve.hits)) + 1, [0, len(curve.hits) - 1]):
            yield {"model": model} | {
                key: values[point].round(6) for key, values in columns.items()
            }


def remedy_rows(
    found: Sequence[Boxes], frames: Sequence[Photo], protocol: Protocol, threshold: float
) -> Iterator[Row]:
    """What confirmation and the band for feet do to a sequence's detections."""
    kept = [boxes[boxes[:, 4] >= threshold] for boxes in found]
    for remedy, remaining in try_remedies(kept, frames[0].size[1]).items():
        ranking = rank(remaining, frames, protocol)
        hits = int(ranking.hits.sum())
        counts = {"false_alarms": len(ranking.hits) - hits, "misses": ranking.objects.sum() - hits}
        yield {"remedy": remedy, "hits": hits, **counts}
