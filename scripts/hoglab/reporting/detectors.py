"""The report's section that compares a study's detectors."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from hoglab.reporting.section import Section
from hoglab.reporting.style import log_x, panels
from hoglab.reporting.wording import listed, percent

NAMES = {"miss_rate": "log-average miss rate", "ap": "average precision"}


@dataclass
class Comparison:
    section: Section
    choice: dict[str, Any]
    validation: str
    """The validation set's name."""
    iou: float
    varied: list[dict[str, str]]
    """A `model`, its `family`, and a `setting` that varies there, with its `value`."""
    tables: Any
    """The paths `metrics`, `curves` and `remedies`."""

    def show(self) -> None:
        metrics = _read(self.tables.metrics).set_index(["split", "model", "metric"])["value"]
        self.value = metrics.to_dict()
        self.models = list(metrics.index.unique("model"))
        self.best, self.metric = self.choice["best"], self.choice["metric"]
        self.chosen_on = "generated " * self.choice.get("generated", False) + self.validation
        splits = list(metrics.index.unique("split"))
        tests = [split for split in splits if split != self.validation] or splits
        self.test = tests[0]
        self._state_findings(tests)
        if self.varied:
            self._state_effects()
        self.section.text(
            f"A hit overlaps a true box by an IoU of {self.iou:g} or more. The miss rate is "
            "averaged from 0.01 to 1 false alarms an image. The test photos decide nothing."
        )
        self.section.table(
            (self._row(model, tests) for model in self.models),
            "Every model. Brackets hold 95% intervals, from resampling the photos.",
            self.tables.metrics,
        )
        curves = _read(self.tables.curves)
        for split in tests:
            self._draw_curves(split, curves[curves["split"] == split])
        self.section.table(
            (self._operating_point(split) for split in splits),
            f"{self.best} at its default threshold, {self.choice['thresholds'][self.best]:.3g}.",
            self.tables.metrics,
        )
        for split, rows in _read(self.tables.remedies).groupby("split"):
            self._show_remedies(split, rows.drop(columns="split"))

    def _state_findings(self, tests: list[str]) -> None:
        best, value = self.best, self.value
        results = "; ".join(
            f"{split}: miss rate {percent(value[split, best, 'miss_rate'])}, "
            f"AP {value[split, best, 'ap']:.3f}"
            for split in tests
        )
        name = NAMES[self.metric]
        opening = f"{best} has the best {name} on {self.chosen_on} photos"
        opening = opening if len(self.models) > 1 else f"The detector is {best}"
        self.section.finding(f"{opening}. On {results}.", headline=True)
        if others := [model for model in self.models if model != best]:
            pick = min if self.metric == "miss_rate" else max
            rival = pick(others, key=lambda model: value[self.test, model, self.metric])
            low, high = (
                value[self.test, rival, f"{self.metric}_gap_{end}"] for end in ("low", "high")
            )
            verdict = "within the noise" if low <= 0 <= high else "more than noise"
            self.section.finding(
                f"On {self.test}, the best of the rest is {rival}: {name} "
                f"{self._figure(self.test, rival, self.metric)} against "
                f"{self._figure(self.test, best, self.metric)}. The difference is {verdict}."
            )
        rate = self.choice["false_alarms"]
        photos = f"{self.chosen_on} photos"
        origin = f", set for {rate:g} false alarms an image on {photos}," if rate else ""
        self.section.finding(
            f"On {self.test}, the default threshold{origin} finds "
            f"{percent(value[self.test, best, 'recall'])} of the objects with "
            f"{value[self.test, best, 'false_alarms_per_image']:.2f} false alarms an image."
        )

    def _state_effects(self) -> None:
        varied = pd.DataFrame(self.varied)
        varied["figure"] = [self.value[self.test, model, self.metric] for model in varied["model"]]
        for (family, setting), rows in varied.groupby(["family", "setting"], sort=False):
            means = rows.groupby("value", sort=False)["figure"].mean()
            effects = (
                f"{_worded(self.metric, mean)} with {value}" for value, mean in means.items()
            )
            self.section.finding(
                f"The effect of {setting} on {family}: its mean {NAMES[self.metric]} on "
                f"{self.test} is {listed(effects)}."
            )

    def _figure(self, split: str, model: str, metric: str) -> str:
        return _worded(metric, self.value[split, model, metric])

    def _row(self, model: str, tests: list[str]) -> dict[str, str]:
        short = {"miss_rate": "miss rate", "ap": "AP"}
        row = {"Model": model + " (chosen)" * (model == self.best)}
        if (self.validation, model, self.metric) in self.value:
            heading = f"{self.chosen_on} {short[self.metric]}"
            row[heading] = self._figure(self.validation, model, self.metric)
        for split in tests:
            for metric, name in short.items():
                cell = self._figure(split, model, metric)
                if metric == self.metric:
                    ends = (
                        self._figure(split, model, f"{metric}_{end}") for end in ("low", "high")
                    )
                    cell += " [{}, {}]".format(*ends)
                row[f"{split} {name}"] = cell
        return row

    def _operating_point(self, split: str) -> dict[str, str]:
        rate = self.value[split, self.best, "false_alarms_per_image"]
        return {
            "Photos": split,
            "Recall": percent(self.value[split, self.best, "recall"]),
            "Precision": percent(self.value[split, self.best, "precision"]),
            "False alarms an image": f"{rate:.2f}",
        }

    def _draw_curves(self, split: str, curves: pd.DataFrame) -> None:
        figure, (misses, precision, counts) = panels(3, size=(3.4, 3.7 + 0.06 * len(self.models)))
        for model, curve in curves.groupby("model", sort=False):
            style = {"linewidth": 2.2 if model == self.best else 1.2, "drawstyle": "steps-post"}
            misses.plot(curve["false_alarms_per_image"], 1 - curve["recall"], **style)
            counts.plot(curve["false_alarms"], curve["recall"], **style)
            envelope = curve["precision"][::-1].cummax()[::-1]
            precision.plot(curve["recall"], envelope, label=model, **style | {"drawstyle": "steps"})
        log_x(misses)
        misses.set(xlabel="False alarms an image", ylabel="Miss rate", xlim=(0.005, 5), ylim=(0, 1))
        precision.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
        counts.set(xlabel="False alarms in all", ylabel="Recall", xlim=(0, 300), ylim=(0, 1.02))
        figure.legend(loc="outside lower center", ncols=4)
        caption = (
            f"{split}: the miss rate against false alarms an image, precision against "
            "recall, and recall against the count of false alarms. The chosen model is drawn bold."
        )
        self.section.figure(f"curves-{split}", figure, caption, self.tables.curves)

    def _show_remedies(self, split: str, rows: pd.DataFrame) -> None:
        self.section.table(
            rows.rename(columns=lambda name: name.replace("_", " ").capitalize()).to_dict(
                "records"
            ),
            f"{split}: the remedies for sequences, at their default settings.",
            self.tables.remedies,
        )
        before, after = (rows.set_index("remedy").loc[name] for name in ("none", "both"))
        self.section.finding(
            f"On {split}, confirmation over frames and a band for the feet take the "
            f"false alarms from {before['false_alarms']} to {after['false_alarms']}, and the hits "
            f"from {before['hits']} to {after['hits']}."
        )


def _worded(metric: str, value: float) -> str:
    return percent(value) if metric.startswith("miss_rate") else f"{value:.3f}"


def _read(path: str) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"model": str}, keep_default_na=False)
