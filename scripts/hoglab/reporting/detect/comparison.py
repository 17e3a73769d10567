"""A study's detectors side by side: overall, class by class, and with temporal filters."""

from collections.abc import Mapping

import pandas as pd

from hoglab.evaluation.costs import Cost
from hoglab.evaluation.detectors import MIN_GROUPS
from hoglab.reporting.detect.study import Study
from hoglab.reporting.opening import (
    cost_cells,
    describe_choice,
    model_cell,
    show_trade_off,
    subject_of,
)
from hoglab.reporting.section import Section
from hoglab.reporting.wording import capitalised, counted, figure_of, listed, rival_verdict


def show_comparison(
    section: Section,
    study: Study,
    costs: Mapping[str, Cost],
    cost_table: str,
    varied: list[dict[str, str]],
) -> None:
    """Each of `varied` is a `model`, its `family`, and a `setting` there with its `value`."""
    choice, models = study.choice, study.models
    name = study.metric_names[choice.metric]
    if validation := choice.validation:
        basis = counted(len(study.sets[validation].photos), f"{study.title(validation)} photo")
        section.text(describe_choice(choice.best, len(models), name, basis))
    if len(models) > 1 and study.tests:
        section.text(" ".join(_describe_rival(study, split) for split in study.tests))
    rows = [_row(study, model) | cost_cells(costs[model]) for model in models]
    marked = models.index(choice.best)
    evidence = section.table(rows, _caption(study), study.tables["metrics"], marked)
    _describe_effects(section, study, varied, evidence)
    figures = {model: study.value[study.shown[0], model, choice.metric] for model in models}
    y_label = f"{name} on {study.title(study.shown[0])}"
    show_trade_off(section, costs, figures, choice.metric, y_label, choice.best, cost_table)
    for split in study.shown if study.has_several_classes else []:
        _show_classes(section, study, split)
    _show_filters(section, study)


def _caption(study: Study) -> str:
    low_end = study.choice.best, f"{study.choice.metric}_low"
    have_intervals = [(split, *low_end) in study.value for split in study.sets]
    caption = (
        f"A box is right if its IoU with a true one of its class is {study.protocol.iou:g} or more."
    )
    if any(have_intervals):
        caption += " Small figures are 95% intervals, from resampling groups of related photos."
    if not all(have_intervals):
        caption += f" A set of under {MIN_GROUPS} groups, such as one clip, has no interval."
    return caption


def _row(study: Study, model: str) -> dict[str, str]:
    chosen_by = study.choice.metric
    metrics = dict.fromkeys(
        [chosen_by, "ap", "coco_ap" if study.has_several_classes else "miss_rate"]
    )
    row = {"Model": model_cell(model, study.choice.best, study.models)}
    for split in study.sets:
        for metric in metrics if split in study.shown else [chosen_by]:
            cell = study.figure(split, model, metric)
            if (split, model, f"{metric}_low") in study.value:
                ends = (study.value[split, model, f"{metric}_{end}"] for end in ("low", "high"))
                cell += "\n" + " to ".join(figure_of(metric, end) for end in ends)
            row[capitalised(f"{study.metric_names[metric]} on {study.title(split)}")] = cell
    return row


def _describe_rival(study: Study, split: str) -> str:
    """The other model that does best on this set, be it better than the chosen one or not."""
    best, metric = study.choice.best, study.choice.metric
    sign = -1 if metric == "miss_rate" else 1
    merits = {m: sign * study.value[split, m, metric] for m in study.models}
    rival = max((model for model in merits if model != best), key=merits.__getitem__)
    verdict = rival_verdict(merits[rival] - merits[best])
    sentence = (
        f"On {split}, {rival} {verdict}: {study.metric_names[metric]} "
        f"{study.figure(split, rival, metric)} against {study.figure(split, best, metric)}."
    )
    if (split, rival, f"{metric}_gap_low") not in study.value:
        return sentence
    low, high = (study.value[split, rival, f"{metric}_gap_{end}"] for end in ("low", "high"))
    return (
        f"{sentence} The difference is {'within the' if low <= 0 <= high else 'more than'} noise."
    )


def _describe_effects(
    section: Section, study: Study, varied: list[dict[str, str]], evidence: str | None
) -> None:
    split, metric = study.shown[0], study.choice.metric
    table = pd.DataFrame(varied, columns=["model", "family", "setting", "value"])
    table["figure"] = [study.value[split, model, metric] for model in table["model"]]
    for (family, setting), rows in table.groupby(["family", "setting"], sort=False):
        means = rows.groupby("value", sort=False)["figure"].mean()
        effects = (f"{figure_of(metric, mean)} with {value}" for value, mean in means.items())
        section.finding(
            f"The effect of {setting} on {family}: its {study.metric_names[metric]} on "
            f"{study.title(split)} averages {listed(effects)}.",
            evidence,
        )


def _show_classes(section: Section, study: Study, split: str) -> None:
    best, rows = study.choice.best, study.table("classes", split)
    own = rows[rows["model"] == best]
    others = rows[rows["model"] != best].groupby("model", sort=False)["ap"]
    figures = {"AP": "ap", "Precision": "precision", "Recall": "recall", "F1": "f1"}
    columns = {
        "Class": list(own["class"]),
        "Objects": [f"{count:,}" for count in own["objects"]],
        **{name: [figure_of(key, value) for value in own[key]] for name, key in figures.items()},
        "Threshold": [f"{threshold:.2f}" for threshold in own["threshold"]],
        "AP50-95": [figure_of("ap", value) for value in own["coco_ap"]],
        **{f"AP of {name}": [figure_of("ap", value) for value in aps] for name, aps in others},
    }
    caption = (
        f"{subject_of(best)} on {study.title(split)}, class by class. Precision, recall and F1 are "
        "at the class's default threshold."
    )
    evidence = section.table(
        pd.DataFrame(columns).to_dict("records"), caption, study.tables["classes"]
    )
    present = own.dropna(subset="ap").sort_values("ap")
    if len(present) > 1:
        worst, top = present.iloc[0], present.iloc[-1]
        section.finding(
            f"On {study.title(split)}, AP runs from {worst['ap']:.3f} for {worst['class']} to "
            f"{top['ap']:.3f} for {top['class']}.",
            evidence,
        )


def _show_filters(section: Section, study: Study) -> None:
    for split, rows in study.table("remedies").groupby("split"):
        counts = rows.set_index("remedy")[["hits", "false_alarms", "misses"]]
        cells = counts.reset_index().set_axis(["Filter", "Hits", "False alarms", "Misses"], axis=1)
        caption = (
            f"{split}: the filters for video, at their default settings. Confirmation keeps what "
            "is seen in several frames in a row, and the feet band keeps boxes that end low down."
        )
        evidence = section.table(cells.to_dict("records"), caption, study.tables["remedies"])
        section.finding(f"On {split}, {describe_filters(counts)}.", evidence)


def describe_filters(counts: pd.DataFrame) -> str:
    """What each filter does by itself, so that neither gets credit for the other's work."""
    effects = []
    for name, subject in (("confirmation", "confirmation"), ("feet band", "the feet band")):
        removed = counts.loc["none"] - counts.loc[name]
        effect = (
            f"removes {counted(removed['false_alarms'], 'false alarm')} and "
            f"{counted(removed['hits'], 'hit')}"
        )
        effects.append(f"{subject} {effect if removed.any() else 'changes nothing'}")
    return "; ".join(effects)
