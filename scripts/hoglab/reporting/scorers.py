"""The report's section on a detect study's scorers: their windows, tuning and figures."""

from typing import Any

import pandas as pd

from hoglab.data.tables import write_table
from hoglab.detection.scorer import Scorer
from hoglab.reporting.section import Section
from hoglab.reporting.style import log_x, panels
from hoglab.reporting.sweeps import show_sweeps
from hoglab.reporting.wording import listed, percent

MOST_EXHIBITED = 3
"""Of the scorers of one kind, figures are shown for this many, spread over the list."""


def show_scorers(section: Section, scorers: dict[str, Scorer]) -> None:
    section.table(
        (_summary(name, scorer) for name, scorer in scorers.items()),
        "The scorers. Sizes are in pixels of a pyramid level.",
    )
    for kind in dict.fromkeys(map(type, scorers.values())):
        names = [name for name, scorer in scorers.items() if type(scorer) is kind]
        step = -(-len(names) // MOST_EXHIBITED)
        for name in names[::-step][::-1]:
            for exhibit in scorers[name].figures():
                section.exhibit(exhibit, name)


def show_tuning(
    section: Section, tunings: dict[str, dict[str, Any]], sweeps_path: str, roc_path: str
) -> None:
    """Write the tables of the sweeps and of the windows' ROC curves, and draw them."""
    sweeps = pd.DataFrame(
        [{"model": name, **row} for name, tuning in tunings.items() for row in tuning["rows"]],
        columns=["model", "setting", "point", "split", "metric", "value", "problem"],
    )
    points = [
        (name, *point) for name in tunings for point in zip(*tunings[name]["roc"], strict=True)
    ]
    curves = pd.DataFrame(points, columns=["model", "false_positive_rate", "true_positive_rate"])
    write_table(sweeps, sweeps_path)
    write_table(curves, roc_path)
    if not tunings:
        return
    section.text("Classifiers are tuned on windows of objects and of random background.")
    show_sweeps(section, sweeps, sweeps_path)
    figure, (axes,) = panels(size=(6.0, 3.8))
    for name, tuning in tunings.items():
        axes.plot(*tuning["roc"], label=f"{name} (AUC {tuning['auc']:.4f})")
    log_x(axes)
    axes.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(2e-4, 1))
    axes.legend(loc="lower right")
    section.figure(
        "roc", figure, "ROC curves of the tuned scorers on validation windows.", roc_path
    )
    results = (
        "{} ({}) accepts {}".format(
            name,
            ", ".join(f"{setting} = {value}" for setting, value in tuning["swept"].items()),
            percent(max(true for false, true in zip(*tuning["roc"], strict=True) if false <= 0.01)),
        )
        for name, tuning in tunings.items()
    )
    section.finding(
        f"Tuned on windows, {listed(results)} of the validation objects at 1% false positives."
    )


def _summary(name: str, scorer: Scorer) -> dict[str, Any]:
    classifier = getattr(scorer, "classifier", None)
    windows = [window for _, window in scorer.sliding_windows()]
    return {
        "Scorer": name,
        "Kind": " + ".join(part.family_and_kind()[1] for part in (scorer, classifier) if part),
        "Window": ", ".join("{}x{}".format(*window.size) for window in windows),
        "Object in it": ", ".join("{:.0f}x{:.0f}".format(*one.object_size) for one in windows),
        "Colour": "yes" if any(window.colour for window in windows) else "no",
        "Mirrored positives": "yes" if scorer.mirror else "no",
    }
