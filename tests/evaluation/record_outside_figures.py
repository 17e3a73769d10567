"""Record what mmeval 0.2.1 (VOC) and brambox 5.0.0 (Caltech) make of the crowded scenes.

They need pandas 2 and another build of OpenCV, so they are not among the development tools.
In an environment of its own, from the folder `tests`: python -m evaluation.record_outside_figures
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from brambox.stat import mr_fppi
from mmeval import VOCMeanAP

from evaluation.crowded_scenes import CLASSES, SEEDS, crowded_scenes, true_boxes


def voc_ap(found, photos):
    def corners(boxes):
        return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:4]])

    claims = [
        {"bboxes": corners(rows), "scores": rows[:, 4], "labels": rows[:, 5]} for rows in found
    ]
    truth = [
        {"bboxes": corners(photo.boxes), "labels": photo.labels}
        | {"bboxes_ignore": corners(photo.ignored), "labels_ignore": photo.ignored_labels}
        for photo in photos
    ]
    figures = VOCMeanAP(num_classes=CLASSES, classwise=True, nproc=1)(claims, truth)
    return [float(own["ap"].item()) for own in figures["classwise_result"]]


def caltech_miss_rates(found, photos, label):
    """At the nine reference rates; then the false alarms an image at the curve's end."""

    def table(rows, last):
        columns = ["image", "x_top_left", "y_top_left", "width", "height", last]
        frame = pd.DataFrame(rows, columns=columns).assign(class_label="one")
        return frame.assign(image=pd.Categorical(frame["image"], range(len(photos))))

    claims = [[at, *row[:5]] for at, rows in enumerate(found) for row in rows if row[5] == label]
    truth = [
        [at, *box, ignored]
        for at, photo in enumerate(photos)
        for box, _, ignored, _ in true_boxes(photo.of_class(label))
    ]
    curve = mr_fppi(table(claims, "confidence"), table(truth, "ignore"))
    misses, rates = curve["miss_rate"], curve["false_positives_per_image"]
    sampled = [min([1, *misses[rates <= rate]]) for rate in np.logspace(-2, 0, 9)]
    return np.round([*sampled, rates.max()], 7).tolist()


figures = {
    "voc_ap": [voc_ap(*crowded_scenes(seed, crowds=False)) for seed in SEEDS],
    "caltech_miss_rates": [
        [caltech_miss_rates(*crowded_scenes(seed), label) for label in range(CLASSES)]
        for seed in SEEDS
    ],
}
Path(__file__).with_name("outside_figures.json").write_text(json.dumps(figures) + "\n")
