"""The report's section that compares a study's detectors."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from hoglab.evaluation.detectors import MIN_GROUPS
from hoglab.evaluation.scans import Choice
from hoglab.reporting import detector_figures
from hoglab.reporting.detector_figures import read_table
from hoglab.reporting.section import Section
from hoglab.reporting.wording import listed, percent


@dataclass
class Comparison:
    section: Section
    choice: Choice
    iou: float
    varied: list[dict[str, str]]
    """A `model`, its `family`, and a `setting` that varies there, with its `value`."""
    tables: Any
    """The paths `metrics`, `classes`, `confusion`, `curves` and `remedies`."""

    def __post_init__(self) -> None:
        metrics = read_table(self.tables.metrics).set_index(["split", "model", "metric"])["value"]
        self.value = metrics.to_dict()
        self.models, self.best = list(self.choice.postprocessors), self.choice.best
        self.metric, self.several = self.choice.metric, len(self.choice.classes) > 1
        self.splits = list(metrics.index.unique("split"))
        self.tests = [split for split in self.splits if split != self.choice.validation]
        self.shown = self.tests or self.splits
        ap = f"mAP{100 * self.iou:g}" if self.several else "AP"
        self.names = {"ap": ap, "coco_ap": "mAP50-95", "miss_rate": "log-average miss rate"}
        second = "coco_ap" if self.several else "miss_rate"
        self.metrics = list(dict.fromkeys([self.metric, "ap", second]))

    def show(self) -> None:
        section, tables = self.section, self.tables
        self._state_result()
        self._state_rival()
        self._state_threshold()
        self._state_effects()
        section.text(self._explanation())
        caption = (
            "Every model. Brackets hold 95% intervals, from resampling groups of related photos. "
            f"A set of under {MIN_GROUPS} groups, such as one clip, has none."
        )
        section.table(map(self._row, self.models), caption, tables.metrics)
        for split in self.shown:
            if self.several:
                detector_figures.show_classes(section, tables, split, self.best)
                detector_figures.show_confusion(section, tables.confusion, split, self.best)
                detector_figures.show_class_curves(section, tables, split, self.best)
            else:
                detector_figures.show_curves(section, tables.curves, split, self.best)
        threshold = self.choice.postprocessors[self.best].thresholds[0]
        at = "thresholds, over all objects" if self.several else f"threshold, {threshold:.3g}"
        rows = map(self._operating_point, self.splits)
        section.table(rows, f"{self.best} at its default {at}.", tables.metrics)
        detector_figures.show_filters(section, tables.remedies)

    def _explanation(self) -> str:
        sentences = [
            "A hit overlaps a true box of its class by an IoU (intersection over union) of "
            f"{self.iou:g} or more.",
            "AP (average precision) is the area under the curve of precision against recall.",
        ]
        if self.several:
            sentences.append(
                f"{self.names['ap']} is its mean over the classes that have objects in the set. "
                "mAP50-95 is also a mean over IoUs from 0.5 to 0.95, so it rewards exact boxes."
            )
        if "miss_rate" in self.metrics:
            sentences.append("The log-average miss rate is over 0.01 to 1 false alarms an image.")
        return " ".join(sentences)

    def _state_result(self) -> None:
        results = "; ".join(
            f"{self._title(split)}: "
            + ", ".join(
                f"{self.names[key]} {self._figure(split, self.best, key)}" for key in self.metrics
            )
            for split in self.shown
        )
        opening = f"The detector is {self.best}"
        if len(self.models) > 1:
            photos = f"the {self._title(self.splits[0])} photos"
            opening = f"{self.best} has the best {self.names[self.metric]} on {photos}"
        caveat = "" if self.tests else " There is no test set, and these photos set the thresholds."
        self.section.finding(f"{opening}. On {results}.{caveat}", headline=True)

    def _state_rival(self) -> None:
        split, metric = self.shown[0], self.metric
        if not (others := [model for model in self.models if model != self.best]):
            return
        sign = -1 if metric == "miss_rate" else 1
        rival = max(others, key=lambda model: sign * self.value[split, model, metric])
        wins = sign * (self.value[split, rival, metric] - self.value[split, self.best, metric]) > 0
        sentence = (
            f"On {self._title(split)}, {rival} {'does better' if wins else 'comes next'}: "
            f"{self.names[metric]} {self._figure(split, rival, metric)} against "
            f"{self._figure(split, self.best, metric)}."
        )
        if (split, rival, f"{metric}_gap_low") in self.value:
            low, high = (self.value[split, rival, f"{metric}_gap_{end}"] for end in ("low", "high"))
            verdict = "within the noise" if low <= 0 <= high else "more than noise"
            sentence += f" The difference is {verdict}."
        self.section.finding(sentence)

    def _state_threshold(self) -> None:
        split, rate, validation = self.shown[0], self.choice.false_alarms, self.choice.validation
        aim = f"{rate:g} false alarms an image" if rate else "the best F1"
        origin = f", set for {aim} on the {self._title(validation)} photos" if validation else ""
        self.section.finding(
            f"At its default threshold{'s' * self.several}{origin}, {self.best} finds "
            f"{percent(self.value[split, self.best, 'recall'])} of the objects in "
            f"{self._title(split)}, with "
            f"{self.value[split, self.best, 'false_alarms_per_image']:.2f} false alarms an image."
        )

    def _state_effects(self) -> None:
        split = self.shown[0]
        varied = pd.DataFrame(self.varied, columns=["model", "family", "setting", "value"])
        varied["figure"] = [self.value[split, model, self.metric] for model in varied["model"]]
        for (family, setting), rows in varied.groupby(["family", "setting"], sort=False):
            means = rows.groupby("value", sort=False)["figure"].mean()
            effects = (
                f"{_worded(self.metric, mean)} with {value}" for value, mean in means.items()
            )
            self.section.finding(
                f"The effect of {setting} on {family}: its {self.names[self.metric]} on "
                f"{self._title(split)} averages {listed(effects)}."
            )

    def _title(self, split: str) -> str:
        is_generated = self.choice.generated and split == self.choice.validation
        return f"generated {split}" if is_generated else split

    def _figure(self, split: str, model: str, metric: str) -> str:
        return _worded(metric, self.value[split, model, metric])

    def _row(self, model: str) -> dict[str, str]:
        row = {"Model": model + " (chosen)" * (model == self.best)}
        for split in self.splits:
            for metric in self.metrics if split in self.shown else [self.metric]:
                cell = self._figure(split, model, metric)
                if split in self.shown and (split, model, f"{metric}_low") in self.value:
                    ends = (
                        self._figure(split, model, f"{metric}_{end}") for end in ("low", "high")
                    )
                    cell += " [{}, {}]".format(*ends)
                row[f"{self._title(split)} {self.names[metric]}"] = cell
        return row

    def _operating_point(self, split: str) -> dict[str, str]:
        rate = self.value[split, self.best, "false_alarms_per_image"]
        return {
            "Photos": self._title(split),
            "Recall": percent(self.value[split, self.best, "recall"]),
            "Precision": percent(self.value[split, self.best, "precision"]),
            "False alarms an image": f"{rate:.2f}",
        }


def _worded(metric: str, value: float) -> str:
    return percent(value) if metric.startswith("miss_rate") else f"{value:.3f}"
