"""What a classify study tries if its config names no features or no classifiers."""

from typing import Any

from hoglab.errors import InputError

_OF_SCENE = {"samples": 50_000, "adaptive": True}
_OF_OBJECT = _OF_SCENE | {"bands": 1, "foreground": True, "positions": False}
_SIFT = {"step": 4, "bins": [3, 5, 8], "mirror": True}

_PARTS = {
    "fisher": {"kind": "fisher", "components": 62, "sift": _SIFT} | _OF_SCENE,
    "patches": {"kind": "patches"} | _OF_SCENE,
    "shape": {"kind": "fisher", "components": 62, "sift": _SIFT | {"bins": [2, 4, 6, 10]}}
    | _OF_OBJECT,
    "texture": {"kind": "patches", "mirror": True} | _OF_OBJECT,
    "colour": {"kind": "colour"} | _OF_OBJECT,
}
_OF_IMAGES = _PARTS | {
    "hog": {"kind": "hog", "size": [48, 48], "variant": "felzenszwalb", "scaled": True},
    "scene": {
        "kind": "combined",
        "parts": ["fisher", "patches", "colour", "hog"],
        "weights": [1, 0.7, 0.4, 0.2],
    },
    "object": {"kind": "combined", "parts": ["shape", "texture", "colour"]},
}

CLASSICAL = "classical"
"""Among a study's `features`, this stands for the default ones."""

DEFAULT_CLASSIFIERS = {"svm": {"C": 10, "balanced": True, "sweep": {"C": [1, 10, 100]}}}


def default_features(has_images: bool, tables: list[str]) -> dict[str, Any]:
    features: dict[str, Any] = dict(_OF_IMAGES) if has_images else {}
    for table in tables:
        name = f"{table}-vectors" if table in features else table
        features[name] = {"kind": "precomputed", "table": table}
    return features


def with_classical_listed(features: dict[str, Any]) -> dict[str, Any]:
    """The default features come first, so that a `combined` one can name them."""
    if CLASSICAL not in features or features[CLASSICAL]:
        return features
    if taken := [name for name in features if name in _OF_IMAGES]:
        raise InputError(
            f"{CLASSICAL} has a feature named '{taken[0]}' already. Give yours another name, "
            "and say what it is with `kind`."
        )
    return _OF_IMAGES | {name: each for name, each in features.items() if name != CLASSICAL}


def compared_features(names: list[str]) -> list[str]:
    """Those that a classifier runs on unless it lists some: all but the default ones' parts."""
    are_default = names[: len(_OF_IMAGES)] == list(_OF_IMAGES)
    return [name for name in names if not (are_default and name in _PARTS)]
