"""What other thresholds would give a classifier, and whether its probabilities hold."""

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import probability, winning_values
from hoglab.evaluation.calibrating import Reliability
from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.intervals import wilson_interval
from hoglab.evaluation.outcome import FALSE_RATES
from hoglab.evaluation.roc import true_rate_at
from hoglab.reporting.charts import SPLIT_COLOURS, Axes, line_width, log_x, mark_default, new_chart
from hoglab.reporting.classify.comparison import settings_of
from hoglab.reporting.section import Section
from hoglab.reporting.wording import CHOOSE_FAIRLY, percent, settings_text

POSITIVE_BARS = [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95]
CONFIDENCE_BARS = [0, 0.5, 0.7, 0.8, 0.9, 0.95]


def show_thresholds(section: Section, comparison: Comparison, table: str) -> None:
    classes, best = comparison.folds.classes, comparison.best()
    if len(classes) == 2:
        bars, default, figures = POSITIVE_BARS, 0.5, _accepting
        effect = f"answer {classes[1]} whenever that class has at least this probability"
    else:
        bars, default, figures = CONFIDENCE_BARS, 0, _abstaining
        effect = "keep only answers of at least this probability, and check the rest by eye"
    rows = [{"Probability": f"{bar:g}" + "\ndefault" * (bar == default)} for bar in bars]
    for name, split in _held_out(comparison).items():
        log_odds, labels = comparison.outcomes[best].decisions[split], comparison.labels(split)
        for row, bar in zip(rows, bars, strict=True):
            row |= {
                f"{key} on {name}": cell for key, cell in figures(log_odds, labels, bar).items()
            }
    caption = (
        f"What the model gives if you {effect}. `hoglab classify` writes the probabilities, and "
        "with `--top 2` the runner-up's too."
    )
    if len(_held_out(comparison)) > 1:
        caption += f" {CHOOSE_FAIRLY}"
    section.table(rows, caption, table, bars.index(default))


def show_roc(section: Section, comparison: Comparison, table: str, convention: str) -> None:
    configured = [m for m in comparison.outcomes if "." not in m and not m.startswith("fusion/")]
    tuned = [model for model in comparison.outcomes if "." in model]
    fused = [model for model in comparison.outcomes if model.startswith("fusion/")]
    members = comparison.outcomes[fused[0]].notes["members"] if fused else []
    tested, positive = comparison.folds.names["test"], comparison.folds.classes[1]
    groups = {
        "configured": (configured, "the models as configured"),
        "tuned": (tuned, "the tuned models"),
        "fusion": (members + fused, "the fused models and their members"),
    }
    for name, (models, subject) in groups.items():
        if models:
            caption = (
                f"ROC curves of {subject}{_settings(comparison, models)}, on {tested}, with "
                f"{positive} as the positive class. The second chart spreads out the low rates."
            )
            section.charts(f"roc-{name}", _curves(comparison, models), caption, table)
    if convention == "antiface":
        axes = new_chart(f"Share found ({positive})", "1 - share of the rest accepted")
        for model in (f"{m}.tuned" if f"{m}.tuned" in tuned else m for m in configured):
            false, true, _ = comparison.roc(model)
            axes.plot(true, 1 - false, label=model)
        section.charts("roc-antiface", [axes], "The same in the Antiface convention.", table)
    negatives = int((comparison.labels() == 0).sum())
    # A rate below one negative's share cannot be measured.
    rates = [rate for rate in FALSE_RATES if rate * negatives >= 1]
    rows = [
        {"Model": model, "AUC": f"{metrics['auc']:.4f}"}
        | {f"TPR at FPR {100 * r:g}%": percent(metrics[f"tpr_at_fpr_{r}"]) for r in rates}
        for model in comparison.outcomes
        for metrics in [comparison.metrics(model)]
    ]
    caption = (
        f"On {tested}. Its {negatives:,} negatives cannot show a rate under 1 in {negatives:,}."
    )
    section.table(rows, caption, table, list(comparison.outcomes).index(comparison.best()))


def show_reliability(section: Section, comparison: Comparison, table: str) -> None:
    best, x_label = comparison.best(), "Probability given to the predicted class"
    curves = new_chart(x_label, "Share that is right", xlim=(0, 1.02), ylim=(0, 1.02))
    counts = new_chart(x_label, "Samples", xlim=(0, 1.02))
    curves.plot([0, 1], [0, 1], ":", color="#999999", label="perfect")
    for name, split in _held_out(comparison).items():
        bins = Reliability.of(comparison.outcomes[best].decisions[split], comparison.labels(split))
        low, high = np.transpose(list(map(wilson_interval, bins.accuracies, bins.counts)))
        style = {"color": SPLIT_COLOURS[split], "marker": "o", "linestyle": "-"}
        label = f"{name} (ECE {bins.calibration_error:.3f})"
        curves.plot(bins.probabilities, bins.accuracies, label=label, **style)
        curves.fill_between(bins.probabilities, low, high, color=style["color"], alpha=0.12, lw=0)
        counts.plot(bins.probabilities, bins.counts, label=name, **style)
    counts.set_ylim(0)
    caption = (
        "The reliability of the model's probabilities, with 95% intervals and the ECE. Of the "
        "labels given 80%, about 80% should be right."
    )
    section.charts("reliability", [curves, counts], caption, table)


def _held_out(comparison: Comparison) -> dict[str, str]:
    return {name: split for name, split in comparison.folds.splits().items() if split != "train"}


def _accepting(log_odds: Array, labels: Array, bar: float) -> dict[str, str]:
    accepted = winning_labels(log_odds - np.log(bar / (1 - bar))) == 1
    return {"Precision": _share(labels[accepted] == 1), "Recall": _share(accepted[labels == 1])}


def _abstaining(log_odds: Array, labels: Array, bar: float) -> dict[str, str]:
    answered = probability(winning_values(log_odds)) >= bar
    right = winning_labels(log_odds) == labels
    return {"Answered": _share(answered), "Of those, right": _share(right[answered])}


def _share(flags: Array) -> str:
    return percent(flags.mean()) if len(flags) else "n/a"


def _settings(comparison: Comparison, models: list[str]) -> str:
    """As ` (svm: C = 2; gmm: K = 3)`. Models of one classifier share them until they are tuned."""
    texts = {
        model if "." in model else model.partition("/")[2]: settings_text(settings)
        for model in models
        if (settings := settings_of(comparison, model))
    }
    return f" ({'; '.join(f'{name}: {text}' for name, text in texts.items())})" if texts else ""


def _curves(comparison: Comparison, models: list[str]) -> list[Axes]:
    best, curves = comparison.best(), {model: comparison.roc(model) for model in models}
    whole, low = (new_chart("False positive rate", "True positive rate") for _ in range(2))
    for axes in (whole, low):
        for model, (false, true, _) in curves.items():
            axes.plot(false, true, label=model, linewidth=line_width(model, best))
    log_x(low)
    smallest = max(1 / (comparison.labels() == 0).sum(), 1e-4)
    lowest = min(true_rate_at(false, true, smallest) for false, true, _ in curves.values())
    if best in models:
        counts = comparison.confusion(best)
        false_rate, true_rate = counts[:, 1] / counts.sum(axis=1)
        mark_default(whole, false_rate, true_rate)
        if false_rate >= smallest:
            mark_default(low, false_rate, true_rate)
    whole.set(ylim=(0, 1.01))
    low.set(xlim=(0.9 * smallest, 1), ylim=(max(0, lowest - 0.02), 1.005))
    return [whole, low]
