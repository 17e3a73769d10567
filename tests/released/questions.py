"""What each pinned model is asked, through the calls that the first release documented."""

from pathlib import Path

import numpy as np
from scipy.io import savemat
from skimage import data

from hoglab.component import Component
from hoglab.data.images import write_image

FOLDER = Path(__file__).parent
SHIPPED = ("pedestrian", "face")
"""The first release's ready models, which lie in this folder."""
PINNED = sorted(f"{path.parent.name}/{path.stem}" for path in FOLDER.glob("*/*.npz"))


def path_of(name):
    return FOLDER / f"{name}.npz"


def components_in(value):
    if isinstance(value, Component):
        yield value
        value = [*value.settings().values(), *value.fitted_state().values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from components_in(item)


def write_sift_files(folder):
    inputs = np.load(FOLDER / "inputs.npz")
    write_image(folder / "described.png", inputs["images"][0])
    savemat(folder / "described.png.mat", {"f": inputs["sift_frames"], "d": inputs["sift_values"]})


def answers_of(name, model, sift_folder):
    """Arrays by `name:question`."""
    inputs = np.load(FOLDER / "inputs.npz")
    if name == "pedestrian":
        answers = _detections(model, [data.camera()[::2, ::2], data.camera()[::3, ::3]])
    elif name == "face":
        answers = _detections(model, [data.astronaut()[::2, ::2], data.camera()[::2, ::2]])
    elif name.startswith("detectors/"):
        answers = _detections(model, [inputs["photos"][0], inputs["photos"][1][..., 1]])
    elif "precomputed" in name:
        answers = _labels(model, {"a": inputs["a"], "b": inputs["b"]})
    elif name.endswith("-files"):
        answers = _labels(model, [sift_folder / "described.png"])
    else:
        blank = np.full((20, 20), 90, np.uint8)
        answers = _labels(model, [*inputs["images"], inputs["images"][0][..., 0], blank])
    return {f"{name}:{question}": answer for question, answer in answers.items()}


def _detections(detector, images):
    return {
        "detections": detector.detect(images[0]),
        "candidates": detector.detect(images[0], threshold=-np.inf),
        "small candidates": detector.detect(images[0], -np.inf, 0.6 * detector.min_size),
        "grey candidates": detector.detect(images[1], threshold=-np.inf),
    }


def _labels(model, samples):
    labels, scores = model.predict_with_scores(samples)
    decisions = model.decision_function(samples)
    return {"labels": np.array(labels), "scores": scores, "decisions": decisions}
