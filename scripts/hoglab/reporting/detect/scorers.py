"""The report's section on a detect study's scorers: their windows, tuning and figures."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hoglab.data.tables import write_table
from hoglab.detection.detector import Detector
from hoglab.detection.scorer import Scorer
from hoglab.detection.window_scorer import WindowBank
from hoglab.evaluation.roc import true_rate_at
from hoglab.figures import Figure
from hoglab.reporting.charts import log_x, new_chart
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import spread
from hoglab.reporting.sweeps import SWEEP_COLUMNS, show_sweeps
from hoglab.reporting.wording import listed, main_settings, percent, settings_text

MAX_ILLUSTRATED = 3
"""Of the scorers of one kind, figures are shown for this many, spread over the list."""
MAX_CLASSES = 8
"""And for this many of each one's classes."""


def show_scorers(section: Section, detectors: dict[str, Detector]) -> None:
    section.table(
        (row for name, detector in detectors.items() for row in _summary(name, detector)),
        "The sliding windows, one for each shape. Sizes are in pixels of a pyramid level.",
    )
    for kind in dict.fromkeys(_kinds(detector)[0] for detector in detectors.values()):
        names = [name for name, detector in detectors.items() if _kinds(detector)[0] == kind]
        for name in spread(names, MAX_ILLUSTRATED):
            for figure in _figures(detectors[name]):
                section.component_figure(figure, name)


def show_tuning(
    section: Section,
    detectors: dict[str, Detector],
    tunings: dict[str, dict[str, Any]],
    sweeps_path: str,
    roc_path: str,
) -> None:
    """Write the tables of the sweeps and of the windows' ROC curves, and draw them."""
    sweeps = pd.DataFrame(
        [{"model": name, **row} for name, tuning in tunings.items() for row in tuning["rows"]],
        columns=SWEEP_COLUMNS,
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
    tuned = {name: tuning["swept"] for name, tuning in tunings.items()}
    unswept = {
        name: {key: value for key, value in _settings(detectors[name]).items() if key not in swept}
        for name, swept in tuned.items()
    }
    show_sweeps(section, sweeps, sweeps_path, unswept, tuned)
    axes = new_chart("False positive rate", "True positive rate")
    for name, tuning in tunings.items():
        axes.plot(*tuning["roc"], label=f"{name} (AUC {tuning['auc']:.4f})")
    log_x(axes)
    axes.set_xlim(2e-4, 1)
    caption = "ROC curves of the tuned scorers on validation windows."
    evidence = section.charts("roc", [axes], caption, roc_path)
    results = []
    for name, tuning in tunings.items():
        false, true = np.array(tuning["roc"])
        accepted = percent(true_rate_at(false, true, 0.01))
        results.append(f"{name} ({settings_text(tuned[name])}) accepts {accepted}")
    section.finding(
        f"Tuned on windows, {listed(results)} of the validation objects at 1% false positives.",
        evidence,
    )


def scorer_of(detector: Detector) -> Scorer:
    """Of a bank of window scorers the first, since all are of one kind."""
    scorer = detector.scorer
    return scorer.members[0] if isinstance(scorer, WindowBank) else scorer


def _parts(detector: Detector) -> list[Any]:
    """The scorer, then its classifier if it has one."""
    scorer = scorer_of(detector)
    return list(filter(None, (scorer, getattr(scorer, "classifier", None))))


def _kinds(detector: Detector) -> list[str]:
    return [part.family_and_kind()[1] for part in _parts(detector)]


def _settings(detector: Detector) -> dict[str, Any]:
    return main_settings(_parts(detector)[-1].settings())


def _summary(name: str, detector: Detector) -> Iterator[dict[str, str]]:
    """A row for each class that has windows."""
    by_class = defaultdict(list)
    for label, window in detector.scorer.sliding_windows():
        by_class[detector.classes[label]].append(window)
    for class_name, windows in by_class.items():
        yield {
            "Scorer": name,
            "Kind": " + ".join(_kinds(detector)),
            **({"Class": class_name} if len(detector.classes) > 1 else {}),
            "Window": ", ".join("{}x{}".format(*window.size) for window in windows),
            "Object in it": ", ".join("{:.0f}x{:.0f}".format(*one.object_size) for one in windows),
            "Colour": "no" if any(not window.colour for window in windows) else "yes",
        }


def _figures(detector: Detector) -> list[Figure]:
    """Of a bank of window scorers, those of one shape of each class."""
    if not isinstance(scorer := detector.scorer, WindowBank):
        return scorer.figures()
    members = list({member.label_: member for member in scorer.members}.items())
    if len(detector.classes) == 1:
        return members[0][1].figures()
    return [
        replace(
            one, name=f"{one.name}-{label}", caption=f"{detector.classes[label]}. {one.caption}"
        )
        for label, member in members[:MAX_CLASSES]
        for one in member.figures()
    ]
