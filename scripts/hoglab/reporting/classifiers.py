"""Every model's figures of merit, and its free parameters beside the samples that fix them."""

from typing import Any

import numpy as np

from hoglab.evaluation.comparison import Comparison
from hoglab.reporting.section import Section
from hoglab.reporting.style import SPLIT_COLOURS, panels
from hoglab.reporting.wording import METRIC_NAMES, against_noise, figure_of, listed, percent

MAIN_SETTINGS = ("kernel", "C", "K", "k", "trees", "recall", "pca")


def describe_best(section: Section, comparison: Comparison) -> None:
    best, metric, folds = comparison.best(), comparison.metric, comparison.folds
    validation = comparison.metrics(best, "validation")
    changes = _changes(comparison.outcomes[best].notes)
    sentence = (
        f"The best model on validation is {best}{f' ({changes})' if changes else ''}, with a "
        f"validation {METRIC_NAMES[metric]} of {figure_of(metric, validation[metric])}."
    )
    if "test" not in folds.splits().values():
        caveat = "There is no test set, and a figure that chose the model flatters it a little."
        return section.finding(f"{sentence} {caveat}", headline=True)
    section.finding(f"{sentence} {_test_result(comparison, 'its')}", headline=True)
    pair = best.partition(".")[0]
    if rivals := [model for model in comparison.outcomes if model.partition(".")[0] != pair]:
        rival = comparison.best(rivals)
        ours, theirs = (comparison.metrics(model)["error"] for model in (best, rival))
        verdict = "better" if theirs < ours else "worse" if theirs > ours else "as well"
        section.finding(
            f"The runner-up on validation, {rival}, does {verdict} on the {folds.names['test']} "
            f"set, with an error of {percent(theirs)}. The difference is "
            f"{against_noise(comparison.p_value(best, rival))}.",
            headline=True,
        )


def describe_given(section: Section, comparison: Comparison) -> None:
    section.finding(_test_result(comparison, "the given model's"), headline=True)


def _test_result(comparison: Comparison, whose: str) -> str:
    metric, test = comparison.metric, comparison.metrics(comparison.best())
    sentence = f"On the {comparison.folds.names['test']} set {whose} "
    if metric != "error" and metric in test:
        sentence += f"{METRIC_NAMES[metric]} is {figure_of(metric, test[metric])} and its "
    return sentence + f"error is {percent(test['error'])} (95% interval {_interval(test)})."


def show_merits(section: Section, comparison: Comparison, table: str) -> None:
    metric, name = comparison.metric, METRIC_NAMES[comparison.metric]
    splits = comparison.folds.splits()
    rows = [
        {"Model": model}
        | {
            title.capitalize(): figure_of(metric, comparison.metrics(model, split).get(metric))
            for title, split in splits.items()
        }
        | {"Settings": _main_settings(outcome.notes), "Tuned to": _changes(outcome.notes)}
        for model, outcome in comparison.outcomes.items()
    ]
    caption = (
        f"The {name} of each model. One named .tuned has the best settings of its sweeps; "
        "the others are as configured."
    )
    section.table(rows, caption, table)

    names = comparison.folds.names
    models = list(comparison.outcomes)
    figure, (axes,) = panels(size=(7, 1.2 + 0.24 * len(models)))
    error, low, high = (
        np.array([100 * comparison.metrics(model)[key] for model in models])
        for key in ("error", "error_low", "error_high")
    )
    validation = [100 * comparison.metrics(model, "validation")["error"] for model in models]
    reach = np.abs([error - low, high - error])
    axes.errorbar(
        error, models, xerr=reach, fmt="o", color=SPLIT_COLOURS["test"], label=names["test"]
    )
    if "test" in splits.values():
        axes.plot(
            validation, models, "d", color=SPLIT_COLOURS["validation"], label=names["validation"]
        )
    axes.set(xlabel="Error (%)", xlim=(0, None), ylim=(len(models) - 0.5, -0.5))
    figure.legend(loc="outside upper right", ncols=2)
    section.figure(
        "errors", figure, f"Errors, with 95% intervals for the {names['test']} set.", table
    )


def show_parameters(section: Section, comparison: Comparison) -> None:
    folds = comparison.folds
    samples = int(np.bincount(folds.labels[folds.rows("train")]).min())
    counted = {
        model: outcome.notes
        for model, outcome in comparison.outcomes.items()
        if outcome.notes.get("parameters") and "changes" not in outcome.notes
    }
    rows = [
        {
            "Model": model,
            "Values": f"{notes['width']:,}",
            "Without PCA": f"{notes['parameters']:,}",
            "PCA size": notes["pca"],
            "With PCA": f"{notes['reduced_parameters']:,}",
            "Samples": f"{samples:,}",
        }
        for model, notes in counted.items()
    ]
    caption = (
        "Free parameters of one machine or one class's density, beside the samples of the "
        "smallest class. The rule of thumb is far fewer parameters than samples."
    )
    section.table(rows, caption)
    # A margin keeps a linear model in check; the trouble is parameters that outgrow the input.
    if needy := {
        m: n for m, n in counted.items() if n["parameters"] > max(samples, 4 * n["width"])
    }:
        least = min(notes["parameters"] for notes in needy.values())
        most = max(notes["reduced_parameters"] for notes in needy.values())
        section.finding(
            f"PCA is needed for {listed(needy)}: without it, at least {least:,} free parameters "
            f"for {samples:,} samples of a class; with it, at most {most:,}."
        )


def _changes(notes: dict[str, Any]) -> str:
    if "changes" not in notes:
        return ""
    return ", ".join(f"{key} = {value}" for key, value in notes["changes"].items()) or "no change"


def _main_settings(notes: dict[str, Any]) -> str:
    settings = notes.get("classifier", {}) if "changes" not in notes else {}
    return ", ".join(f"{key} = {settings[key]}" for key in MAIN_SETTINGS if settings.get(key))


def _interval(metrics: dict[str, float]) -> str:
    return f"{100 * metrics['error_low']:.1f} to {percent(metrics['error_high'])}"
