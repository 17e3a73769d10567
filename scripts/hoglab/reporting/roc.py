"""ROC curves of a two-class study, and what fusion adds."""

from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.outcome import FALSE_RATES
from hoglab.evaluation.roc import true_rate_at
from hoglab.reporting.section import Section
from hoglab.reporting.style import log_x, panels
from hoglab.reporting.wording import METRIC_NAMES, against_noise, figure_of, listed, percent


def show_roc(section: Section, comparison: Comparison, table: str, convention: str) -> None:
    configured = [m for m in comparison.outcomes if "." not in m and not m.startswith("fusion/")]
    tuned = [model for model in comparison.outcomes if "." in model]
    fused = [model for model in comparison.outcomes if model.startswith("fusion/")]
    members = comparison.outcomes[fused[0]].notes["members"] if fused else []
    tested = comparison.folds.names["test"]
    groups = {
        "configured": (configured, "the models as configured"),
        "tuned": (tuned, "the tuned models"),
        "fusion": (members + fused, "the fused models and their members"),
    }
    for name, (models, subject) in groups.items():
        if models:
            caption = f"ROC curves of {subject}, on the {tested} set."
            caption += " The second panel spreads out the low rates."
            section.figure(f"roc-{name}", _curves(comparison, models), caption, table)
    if convention == "antiface":
        figure, (axes,) = panels(size=(8, 4.4))
        for model in dict.fromkeys(
            f"{m}.tuned" if f"{m}.tuned" in tuned else m for m in configured
        ):
            false, true, _ = comparison.roc(model)
            axes.plot(true, 1 - false, label=model)
        positive = comparison.folds.classes[1]
        axes.set(xlabel=f"Share found ({positive})", ylabel="1 - share of the rest accepted")
        figure.legend(loc="outside right upper")
        section.figure("roc-antiface", figure, "The same in the Antiface convention.", table)
    # A rate below one negative's share cannot be measured.
    rates = [rate for rate in FALSE_RATES if rate * (comparison.labels() == 0).sum() >= 1]
    rows = [
        {"Model": model, "AUC": f"{metrics['auc']:.4f}"}
        | {f"TPR at FPR {r:.1%}": percent(metrics[f"tpr_at_fpr_{r}"]) for r in rates}
        for model in comparison.outcomes
        for metrics in [comparison.metrics(model)]
    ]
    caption = (
        f"On the {tested} set: the area under the curve (AUC), and the true positive rate (TPR) "
        "at fixed false positive rates (FPR)."
    )
    section.table(rows, caption, table)


def describe_fusion(section: Section, comparison: Comparison) -> None:
    if not (fused := [model for model in comparison.outcomes if model.startswith("fusion/")]):
        return
    winner, metric = comparison.best(fused), comparison.metric
    notes = comparison.outcomes[winner].notes
    member = comparison.best(notes["members"])
    values = "raw decision values" if notes["raw"] else "calibrated log-odds"
    section.text(f"Fusion joins the {values} of {listed(notes['members'])}.")
    shown = {m: figure_of(metric, comparison.metrics(m).get(metric)) for m in [*fused, member]}
    if metric not in comparison.metrics(winner):  # A test set of one class has no AUC.
        return
    others = [f"{shown[model]} for {model}" for model in shown if model != winner]
    section.finding(
        f"Of the fusion rules, validation prefers {winner}. Its {METRIC_NAMES[metric]} on the "
        f"{comparison.folds.names['test']} set is "
        f"{shown[winner]}, against {listed(others)}, the best member. The difference "
        f"in errors from that member is {against_noise(comparison.p_value(winner, member))}."
    )


def _curves(comparison: Comparison, models: list[str]) -> object:
    figure, (whole, low) = panels(2, size=(5.1, 3.9))
    for model in models:
        false, true, _ = comparison.roc(model)
        whole.plot(false, true, label=f"{model} ({comparison.metrics(model)['auc']:.4f})")
        low.plot(false, true)
    for axes in (whole, low):
        axes.set(xlabel="False positive rate", ylabel="True positive rate", ylim=(0, 1.01))
    log_x(low)
    least = max(1 / (comparison.labels() == 0).sum(), 1e-4)
    curves = map(comparison.roc, models)
    lowest = min(true_rate_at(false, true, least) for false, true, _ in curves)
    low.set(xlim=(0.9 * least, 1), ylim=(max(0, lowest - 0.02), 1.005))
    figure.legend(loc="outside right upper", title="Model (AUC)")
    return figure
