"""The one migration: a tree of format 1, as hoglab 0.1.0 saved it, rewritten as today's.

Format 1 left constants in the code. Their released values are written out here, and never change.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from hoglab.saving.tree import Saved, replace_components

Upgrade = Callable[[Saved], None]

UPGRADES: list[tuple[tuple[str, ...], Upgrade]] = []


def migrate(tree: Any) -> Any:
    return replace_components(tree, _upgraded)


def _upgraded(saved: Saved) -> Saved:
    for upgrade in [upgrade for names, upgrade in UPGRADES if saved.name in names]:
        upgrade(saved)
    return saved


def upgrades(*names: str) -> Callable[[Upgrade], None]:
    """Register a function that edits components of these format 1 names, after their parts."""
    return lambda upgrade: UPGRADES.append((names, upgrade))


# Features


@upgrades("features/hog")
def _hog(saved: Saved) -> None:
    saved.values |= {"noise": 1.0, "scaled": False}


@upgrades("features/lrf")
def _lrf(saved: Saved) -> None:
    saved.values |= {"contrast_floor": 2.0}


@upgrades("features/antifaces")
def _antifaces(saved: Saved) -> None:
    saved.values |= {"blank_response": 10.0}


@upgrades("features/gist")
def _gist(saved: Saved) -> None:
    saved.values |= {"side": 192, "margin": 32, "finest_frequency": 0.3, "scale_ratio": 1.85}
    saved.values |= {"prefilter_cycles": 4.0, "contrast_floor": 0.2}


@upgrades("features/sift")
def _sift(saved: Saved) -> None:
    saved.values |= {"min_side": 64}


@upgrades("features/pixel_patches")
def _pixel_patches(saved: Saved) -> None:
    saved.values |= {"min_side": 64, "octaves": 3, "contrast_floor": 50.0}
    saved.values |= {"colour_scales": (1 / 255, 1 / 64, 1 / 64)}


@upgrades("features/mixture")
def _mixture(saved: Saved) -> None:
    saved.values |= {"negligible": 1e-4, "positions": True, "adaptive": False}


@upgrades("features/fisher", "features/patches")
def _fisher_encoding(saved: Saved) -> None:
    saved.values |= {"foreground": False, "foreground_finder": None}
    saved.values |= {"positions": True, "adaptive": False, "rounding": None}


# Classifiers


def _set_inputs(saved: Saved, class_count: int, reduced_width: int) -> None:
    pca = saved.values["pca_"]
    width = len(pca.values["mean_"]) if pca else reduced_width
    saved.values |= {
        "classes_": np.arange(class_count),
        "n_features_in_": width,
        "calibrator_": None,
    }


@upgrades("classifiers/svm")
def _svm(saved: Saved) -> None:
    values = saved.values
    if values["kernel"] == "linear":
        values |= dict.fromkeys(["kept_", "references_", "coefficients_"]) | {"mean_distance_": 1.0}
        width = len(values["weights_"])
    else:
        values["weights_"], width = np.empty(0), values["references_"].shape[1]
    _set_inputs(saved, operator.index(values["classes_"]), width)  # It was their number.


@upgrades("classifiers/knn")
def _knn(saved: Saved) -> None:
    values = saved.values
    values["tie_bonus"] = 0.01
    _set_inputs(saved, len(np.unique(values["labels_"])), values["references_"].shape[1])


@upgrades("classifiers/gmm", "classifiers/bayes")
def _densities(saved: Saved) -> None:
    _set_inputs(saved, len(saved.values["means_"]), saved.values["means_"].shape[-1])


@upgrades("classifiers/boosting")
def _boosting(saved: Saved) -> None:
    _set_inputs(saved, max(len(saved.values["forests_"]), 2), len(saved.values["low_"]))


@upgrades("classifiers/image_classifier")
def _image_classifier(saved: Saved) -> None:
    saved.values["pixel_range"] = None


@upgrades("classifiers/fusion")
def _fusion(saved: Saved) -> None:
    saved.values["rescalings_"] = saved.values.pop("calibrations")
    saved.values |= {"raw": True, "member_calibrators_": [], "calibrator_": None}


@upgrades("classifiers/sequential", "classifiers/vote")
def _acceptance_rules(saved: Saved) -> None:
    _set_inputs(saved, 2, len(saved.values["spreads_"]))


# The detector, its window, and the hog and antifaces scorers


@upgrades("detection/detector")
def _detector(saved: Saved) -> None:
    """Its scores stay uncalibrated."""
    values = saved.values
    scores = {"slopes": [1.0], "offsets": [0.0], "thresholds": [values.pop("threshold")]}
    labels = {"same_object": 0.5, "coinciding": []}
    values["postprocessor"] = Saved("detection/postprocessor", scores | labels)
    values |= {"classes": [values.pop("label")], "category_ids": {}, "pixel_range": None}
    if values["scorer"].name in ("detection/hog", "detection/antifaces"):
        values["scorer"].values |= {"label_": 0, "min_size_": values["min_size"]}


@upgrades("detection/window")
def _window(saved: Saved) -> None:
    saved.values |= {"overhang": 1.1}


@upgrades("detection/hog")
def _hog_scorer(saved: Saved) -> None:
    saved.values |= {"noise": 1.0, "hues": False}


@upgrades("detection/antifaces")
def _antiface_scorer(saved: Saved) -> None:
    values = saved.values
    gate = (values["gate_"], values.pop("least_odds_")) if values["shortlist"] else (None, 0.0)
    values["gate_"], values["min_odds_"] = gate


# The channels scorer


@upgrades("detection/cascade")
def _cascade(saved: Saved) -> None:
    saved.values |= {"units": 128, "dense_": min(64, len(saved.values["leaves_"]) - 1)}


@upgrades("detection/network")
def _network(saved: Saved) -> None:
    saved.name = "detection/refiner_network"


@upgrades("detection/verifier")
def _refiner(saved: Saved) -> None:
    saved.name = "detection/refiner"
    saved.values |= {"offset_unit": 1 / 8, "max_offset": 6.0, "cascade_weight": 0.5}
    saved.values |= {"min_score": -4.0, "hopeless_score": -4.0, "merge_overlaps": (0.65, 0.45)}
    saved.values |= {"classes": 1, "max_stretch": 1.0, "second_pass_weights": (0.5, 0.5)}
    saved.values |= {"soft_suppression": (1.0, 1.0, 0.0), "quick_first_pass": False}


@upgrades("detection/channels")
def _channels(saved: Saved) -> None:
    values = saved.values
    del values["window_"]  # The cascade has it too.
    proposer = {"cascades": [values.pop("cascade_")], "overhang": 1, "merge_overlap": 0.55}
    proposer |= {"sure_score": 2.0, "ration_area": 75.0, "min_size": None}
    values["proposer_"] = Saved("detection/proposer", proposer)
    values["refiner_"] = values.pop("verifier_")
    values |= {"channel_floors": (64.0, 48.0), "min_size_slack": 0.85}
