"""A study's classifiers side by side: their figures, their settings and their free parameters."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hoglab.classifiers.base import Classifier
from hoglab.component import find_class
from hoglab.datasets.shards import Shards
from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.costs import Cost
from hoglab.evaluation.outcome import higher_is_better
from hoglab.model_file import load
from hoglab.reporting.charts import SPLIT_COLOURS, new_chart
from hoglab.reporting.opening import cost_cells, describe_choice, model_cell, show_trade_off
from hoglab.reporting.section import Section
from hoglab.reporting.wording import (
    METRIC_NAMES,
    against_noise,
    capitalised,
    counted,
    figure_of,
    listed,
    main_settings,
    percent,
    rival_verdict,
    settings_text,
    shortened,
)


def show_comparison(
    section: Section, comparison: Comparison, costs: Mapping[str, Cost], table: str, cost_table: str
) -> None:
    best, models = comparison.best(), distinct_models(comparison)
    extent = counted(len(comparison.labels("validation")), "validation sample")
    section.text(describe_choice(best, len(models), METRIC_NAMES[comparison.metric], extent))
    if comparison.folds.has_test and len(models) > 1:
        section.text(_describe_rival(comparison, models))
    rows = [_row(comparison, model, models) | cost_cells(costs[model]) for model in models]
    caption = "Every model, with its settings."
    if len(models) < len(comparison.outcomes):
        caption += " A sweep that kept the configured settings adds none."
    evidence = section.table(rows, caption, table, models.index(best))
    _describe_fusion(section, comparison, evidence)
    metric = comparison.test_metric
    figures = {model: comparison.metrics(model)[metric] for model in models}
    y_label = f"{METRIC_NAMES[metric]} on {comparison.folds.names['test']}"
    show_trade_off(section, costs, figures, metric, y_label, best, cost_table)


def distinct_models(comparison: Comparison) -> list[str]:
    """Without those that a sweep left as they were, which would only repeat their twins."""
    recipes = {
        model: (outcome.notes.get("feature"), outcome.notes.get("classifier"))
        for model, outcome in comparison.outcomes.items()
    }

    def is_twin(model: str) -> bool:
        configured = model.removesuffix(".tuned")
        return configured != model and recipes[model] == recipes[configured]

    return [model for model in recipes if model == comparison.best() or not is_twin(model)]


def show_errors(section: Section, comparison: Comparison, table: str) -> None:
    names, models = comparison.folds.names, distinct_models(comparison)
    axes = new_chart("Error (%)", size=(2.1, 0.3 + 0.24 * len(models)))
    error, low, high = (
        np.array([100 * comparison.metrics(model)[key] for model in models])
        for key in ("error", "error_low", "error_high")
    )
    places, reach = range(len(models)), np.abs([error - low, high - error])
    axes.errorbar(error, places, xerr=reach, fmt="o", c=SPLIT_COLOURS["test"], label=names["test"])
    if comparison.folds.has_test:
        validation = [100 * comparison.metrics(model, "validation")["error"] for model in models]
        axes.plot(validation, places, "d", c=SPLIT_COLOURS["validation"], label=names["validation"])
    axes.set_yticks(places, [shortened(model, 26) for model in models])
    axes.set(xlim=(0, None), ylim=(len(models) - 0.5, -0.5))
    section.charts("errors", [axes], f"Errors, with 95% intervals for {names['test']}.", table)


def show_parameters(section: Section, comparison: Comparison) -> None:
    folds = comparison.folds
    samples = int(np.bincount(folds.labels[folds.rows("train")]).min())
    sized = {
        model: outcome.notes
        for model, outcome in comparison.outcomes.items()
        if outcome.notes.get("parameters") and "changes" not in outcome.notes
    }
    rows = [
        {
            "Model": model,
            "Vector length": f"{notes['width']:,}",
            "Parameters without PCA": f"{notes['parameters']:,}",
            "Parameters with PCA": f"{notes['reduced_parameters']:,}",
            "PCA size": notes["pca"],
        }
        for model, notes in sized.items()
    ]
    caption = (
        "Free parameters of one machine or one class's density. The rule of thumb is far fewer "
        f"parameters than samples, of which the smallest class has {samples:,}. A linear SVM can "
        "have many more, since its margin keeps them in check."
    )
    evidence = section.table(rows, caption)
    # The trouble is parameters that outgrow the input.
    if needy := {m: n for m, n in sized.items() if n["parameters"] > max(samples, 4 * n["width"])}:
        fewest = min(notes["parameters"] for notes in needy.values())
        most = max(notes["reduced_parameters"] for notes in needy.values())
        section.finding(
            f"PCA is needed for {listed(needy)}: without it, at least {fewest:,} free parameters "
            f"for {samples:,} samples of a class; with it, at most {most:,}.",
            evidence,
        )


def show_own_figures(
    section: Section, comparison: Comparison, paths: Mapping[str, str], shards: Mapping[str, Shards]
) -> None:
    """The figures that classifiers offer of themselves, as configured. `shards` are by feature."""
    rows = comparison.folds.rows("train")
    for model, outcome in comparison.outcomes.items():
        spec = outcome.notes.get("classifier", {})
        as_configured = spec and "changes" not in outcome.notes
        # Most offer no figure, and their vectors need not be read.
        if as_configured and find_class("classifiers", spec["kind"]).figures != Classifier.figures:
            vectors = shards[outcome.notes["feature"]].read(rows)
            for figure in load(paths[model]).classifier.figures(
                vectors, comparison.labels("train")
            ):
                section.component_figure(figure, model)


def settings_of(comparison: Comparison, model: str) -> dict[str, Any]:
    """The main settings of its classifier, and whatever its sweeps chose."""
    notes = comparison.outcomes[model].notes
    return main_settings(notes.get("classifier", {})) | notes.get("changes", {})


def _row(comparison: Comparison, model: str, models: list[str]) -> dict[str, str]:
    metric, splits = comparison.metric, comparison.folds.splits()
    members = comparison.outcomes[model].notes.get("members")
    note = f"of {listed(members)}" if members else settings_text(settings_of(comparison, model))
    row = {"Model": f"{model_cell(model, comparison.best(), models)}\n{note}"}
    for name, split in sorted(splits.items(), key=lambda pair: pair[1] == "train"):
        metrics = comparison.metrics(model, split)
        heading = capitalised(f"{METRIC_NAMES[metric]} on {name}")
        row[heading] = figure_of(metric, metrics.get(metric))
        if split == "test":
            low, high = metrics["error_low"], metrics["error_high"]
            row.pop(f"Error on {name}", None)
            row[f"Error on {name}, with its 95% interval"] = (
                f"{percent(metrics['error'])}\n{100 * low:.1f} to {percent(high)}"
            )
    return row


def _describe_rival(comparison: Comparison, models: list[str]) -> str:
    """The other model that does best on the test set, be it better than the chosen one or not."""
    best, tested, metric = comparison.best(), comparison.folds.names["test"], comparison.test_metric
    figures = {model: comparison.metrics(model)[metric] for model in models}
    merits = {model: higher_is_better(metric, figure) for model, figure in figures.items()}
    rival = max((model for model in models if model != best), key=merits.__getitem__)
    verdict = rival_verdict(merits[rival] - merits[best])
    errors = (percent(comparison.metrics(model)["error"]) for model in (rival, best))
    in_errors = "" if metric == "error" else " in errors, {} against {},".format(*errors)
    return (
        f"On {tested}, {rival} {verdict}: {METRIC_NAMES[metric]} "
        f"{figure_of(metric, figures[rival])} against {figure_of(metric, figures[best])}. The "
        f"difference{in_errors} is {against_noise(comparison.p_value(best, rival))}."
    )


def _describe_fusion(section: Section, comparison: Comparison, evidence: str | None) -> None:
    if not (fused := [model for model in comparison.outcomes if model.startswith("fusion/")]):
        return
    winner, metric = comparison.best(fused), comparison.test_metric
    notes = comparison.outcomes[winner].notes
    member = comparison.best(notes["members"])
    ours, theirs = (figure_of(metric, comparison.metrics(m)[metric]) for m in (winner, member))
    values = "raw decision values" if notes["raw"] else "calibrated log-odds"
    section.finding(
        f"Of the fusions, which join {values}, validation prefers {winner}. Its "
        f"{METRIC_NAMES[metric]} on {comparison.folds.names['test']} is {ours}, against {theirs} "
        f"for {member}, the member that validates best. The difference in errors is "
        f"{against_noise(comparison.p_value(winner, member))}.",
        evidence,
    )
