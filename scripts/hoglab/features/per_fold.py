"""Fitting a study's feature: once, or once more for each validation fold."""

import numpy as np

from hoglab.component import Component, Spec, build
from hoglab.datasets.samples import Samples
from hoglab.datasets.shards import Shards
from hoglab.features.base import Feature
from hoglab.features.impossible import check_possible
from hoglab.parallel import progress

FoldFeatures = list[Feature]
"""The first saw all the training samples. The one at 1 + f, if any, did not see fold f."""

ROWS_FOR_SCALING = 300


def fit_views(spec: Spec, samples: Samples, vocabulary: Component | None = None) -> FoldFeatures:
    check_possible([vocabulary])
    folds = samples.folds
    held_out = range(folds.fold.max() + 1) if build("features", spec).supervised else range(0)
    views = []
    for fold in progress([None, *held_out], f"fitting {spec['kind']}"):
        feature = build("features", spec)
        if vocabulary:
            feature.vocabulary_ = vocabulary
        rows = folds.fitting(fold)
        views.append(feature.fit(samples.images(rows), folds.labels[rows]))
    return views


def combine_views(
    spec: Spec, samples: Samples, parts: list[FoldFeatures], vectors: list[Shards]
) -> FoldFeatures:
    """A combined feature, from its fitted parts and their vectors."""
    training = samples.folds.fitting()
    rows = np.sort(np.random.default_rng(0).permutation(training)[:ROWS_FOR_SCALING])
    return [
        build("features", spec).fit_parts(
            [views[view % len(views)] for views in parts],
            [shards.read(rows, view) for shards in vectors],
        )
        for view in range(max(map(len, parts)))
    ]
