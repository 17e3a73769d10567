"""Fitting a study's feature: once, or once more for each validation fold."""

import numpy as np

from hoglab.component import Component, Spec, build
from hoglab.datasets.samples import Samples
from hoglab.datasets.shards import Shards
from hoglab.features.base import Feature
from hoglab.features.combined import ROWS_FOR_SCALING
from hoglab.features.impossible import check_possible
from hoglab.parallel import progress

FoldFeatures = list[Feature]
"""The first saw all the training samples. The one at 1 + f, if any, did not see fold f."""


def fit_for_folds(
    spec: Spec, samples: Samples, vocabulary: Component | None = None
) -> FoldFeatures:
    check_possible([vocabulary])
    feature, folds = build("features", spec), samples.folds
    if vocabulary:
        feature.vocabulary_ = vocabulary
        return [feature]
    held_out = range(folds.fold.max() + 1) if feature.supervised else range(0)
    features = []
    for fold in progress([None, *held_out], f"fitting {spec['kind']}"):
        rows = folds.fitting(fold)
        features.append(build("features", spec))
        features[-1].fit(samples.images(rows), folds.labels[rows] if feature.supervised else None)
    return features


def combine_for_folds(
    spec: Spec, samples: Samples, parts: list[FoldFeatures], vectors: list[Shards]
) -> FoldFeatures:
    """A combined feature, from its fitted parts and their vectors."""
    training = samples.folds.fitting()
    rows = np.sort(np.random.default_rng(0).permutation(training)[:ROWS_FOR_SCALING])
    return [
        build("features", spec).fit_parts(
            [part[index % len(part)] for part in parts],
            [shards.read(rows, index) for shards in vectors],
        )
        for index in range(max(map(len, parts)))
    ]
