"""Sweeps as curves: a figure for each setting, and a panel for each model."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hoglab.datasets.folds import Folds
from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.outcome import higher_is_better
from hoglab.evaluation.sweeps import COMBINED
from hoglab.reporting.charts import SPLIT_COLOURS, log_x, new_chart
from hoglab.reporting.section import Section
from hoglab.reporting.wording import (
    METRIC_NAMES,
    capitalised,
    figure_of,
    listed,
    on_an_axis,
    settings_text,
)

LevelLines = dict[str, tuple[str, dict[str, float]]]
"""For a swept model: another model's name, and its figure on each split."""

SWEEP_COLUMNS = ["model", "setting", "point", "split", "metric", "value", "problem"]
CAPACITY = ("C", "K", "pca", "gamma")
"""Settings that fit the training data more tightly as they grow."""
COMBINED_LABEL = "best values combined"


def read_sweeps(models: list[str], files: list[str], tested: str, folds: Folds) -> pd.DataFrame:
    """The tables that `Sweep` wrote, and that of their points on the test set, as one."""
    options: dict[str, Any] = {"dtype": {"point": str}, "keep_default_na": False, "na_values": ""}
    tables = [pd.read_csv(file, **options) for file in files]
    swept = pd.concat(tables, keys=models, names=["model"]).reset_index("model")
    both = pd.concat([swept, pd.read_csv(tested, **options)], ignore_index=True)
    if not folds.has_test:
        both = both[both.split != "test"]
    point = both.groupby(["model", "setting", "point"], sort=False).ngroup()
    return both.iloc[np.argsort(point, kind="stable")]


def level_lines(comparison: Comparison, others: dict[str, str]) -> LevelLines:
    """`others` names, for some swept models, another whose figures are drawn across the sweep."""

    def figures(model: str) -> dict[str, float]:
        splits, metric = comparison.folds.splits(), comparison.metric
        measured = {name: comparison.metrics(model, split) for name, split in splits.items()}
        return {name: metrics[metric] for name, metrics in measured.items() if metric in metrics}

    trained = {model: other for model, other in others.items() if other in comparison.outcomes}
    return {model: (other.partition("/")[2], figures(other)) for model, other in trained.items()}


def show_sweeps(
    section: Section,
    sweeps: pd.DataFrame,
    table: str | Path,
    configured: dict[str, dict[str, Any]],
    tuned: dict[str, dict[str, Any]],
    levels: LevelLines | None = None,
    names: dict[str, str] | None = None,
) -> None:
    """`configured` has each model's main settings, and `tuned` those that its sweeps chose.

    `names` has the user's name for each split.
    """
    names = names or {split: split for split in SPLIT_COLOURS}
    impossible = sweeps[sweeps.problem.notna()]
    combined = sweeps[sweeps.value.notna() & (sweeps.setting == COMBINED)]
    sweeps = sweeps[sweeps.value.notna() & (sweeps.setting != COMBINED)]
    rows = []
    for setting, of_setting in sweeps.groupby("setting", sort=False):
        metric = of_setting.metric.iloc[0]
        charts, overfitting = [], []
        for model, points in of_setting.groupby("model", sort=False):
            others = {key: value for key, value in configured[model].items() if key != setting}
            charts.append(axes := new_chart(setting, title=f"{model}\n{settings_text(others)}"))
            curves = _curves(points)
            is_other = curves.index != _label(tuned[model].get(setting))
            chosen_first = curves.iloc[np.argsort(is_other, kind="stable")]  # So it wins a tie.
            best = higher_is_better(metric, chosen_first).idxmax()
            x = _place_points(axes, curves.index)
            _draw_curves(axes, x, curves, best, metric, (levels or {}).get(model), names)
            _draw_combined(axes, x, setting, combined[combined.model == model])
            rows.append(
                {"Model": model, "Setting": setting} | _best_cells(curves, best, metric, names)
            )
            if setting in CAPACITY and _overfits(curves, best["validation"], metric):
                overfitting.append(f"{best['validation']} for {model}")
        caption = (
            f"{setting} swept, with the other settings as titled. Rings mark each curve's best."
        )
        if any(line.get_label() == COMBINED_LABEL for axes in charts for line in axes.lines):
            caption += " Stars mark the best values of several settings together, which won."
        evidence = section.charts(f"sweep-{setting}", charts, caption, table)
        if overfitting:
            section.finding(
                f"There are signs of overfitting past {setting} = {listed(overfitting)}: from "
                "there, validation gets worse while training does not.",
                evidence,
            )
    rows += [_combined_row(model, own, names) for model, own in combined.groupby("model")]
    caption = "The best value on each curve. Only the validation column chooses anything."
    section.table(rows, caption, table)
    rows = [
        {"Model": row.model, "Point": f"{row.setting} = {row.point}", "Why": row.problem}
        for row in impossible.itertuples()
    ]
    section.table(rows, "Points that could not be tried.", table)


def _curves(points: pd.DataFrame) -> pd.DataFrame:
    """A row for each point, numbers in order, and a column for each split."""
    curves = points.pivot_table("value", "point", "split", sort=False)
    numbers = pd.to_numeric(curves.index, errors="coerce")
    return curves.rename(index=_label).iloc[np.argsort(numbers, kind="stable")]


def _label(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    number = pd.to_numeric(text, errors="coerce")
    return text if np.isnan(number) else f"{number:g}"


def _place_points(axes: Any, labels: pd.Index) -> pd.Series:
    """Set up the x axis. Gives each label's place on it."""
    x = pd.to_numeric(labels, errors="coerce").to_numpy(float)
    if np.isnan(x).any():
        x = np.arange(len(labels))
        axes.set_xticks(x, labels)
    else:
        if x[0] > 0 and x[-1] / x[0] >= 10 and np.ptp(np.diff(x)) > 0:
            log_x(axes)
        if len(x) <= 7 or (len(x) <= 12 and max(map(len, labels)) <= 2):
            axes.set_xticks(x, labels)
    return pd.Series(x, labels)


def _draw_curves(
    axes: Any,
    x: pd.Series,
    curves: pd.DataFrame,
    best: pd.Series,
    metric: str,
    level: tuple[str, dict[str, float]] | None,
    names: dict[str, str],
) -> None:
    scale, unit = on_an_axis(metric)
    for split in curves:
        colour, at = SPLIT_COLOURS[split], curves.index.get_loc(best[split])
        axes.plot(x, scale * curves[split], "o-", color=colour, markersize=3, label=names[split])
        axes.plot(x.iloc[at], scale * curves[split].iloc[at], "o", color=colour, ms=9, mfc="none")
        if level and names[split] in level[1]:
            label = f"{level[0]}, {names[split]}"
            axes.axhline(scale * level[1][names[split]], color=colour, linestyle="--", label=label)
    axes.set_ylabel(capitalised(METRIC_NAMES[metric]) + unit)


def _draw_combined(axes: Any, x: pd.Series, setting: str, combined: pd.DataFrame) -> None:
    for row in combined.itertuples():
        if setting in (values := json.loads(row.point)):
            place = x[_label(values[setting])], on_an_axis(row.metric)[0] * row.value
            label = COMBINED_LABEL if row.split == "validation" else None
            axes.plot(*place, "*", color=SPLIT_COLOURS[row.split], markersize=11, label=label)


def _combined_row(model: str, combined: pd.DataFrame, names: dict[str, str]) -> dict[str, str]:
    values = json.loads(combined.point.iloc[0])
    curves = _curves(combined.assign(point=", ".join(map(_label, values.values()))))
    cells = _best_cells(curves, curves.idxmax(), combined.metric.iloc[0], names)
    return {"Model": model, "Setting": f"{', '.join(values)} combined"} | cells


def _best_cells(
    curves: pd.DataFrame, best: pd.Series, metric: str, names: dict[str, str]
) -> dict[str, str]:
    peaks = {split: figure_of(metric, curves.at[best[split], split]) for split in curves}
    return {f"Best on {names[split]}": f"{best[split]} ({peak})" for split, peak in peaks.items()}


def _overfits(curves: pd.DataFrame, best: str, metric: str) -> bool:
    numbered = curves[pd.to_numeric(curves.index, errors="coerce").notna()]
    if best not in numbered.index:
        return False
    gain = higher_is_better(metric, numbered.iloc[-1] - numbered.loc[best])
    return bool(gain["validation"] < -0.002 and gain["train"] >= 0)
