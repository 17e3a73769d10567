"""Every model's decisions on the test set, and the test curve of every sweep. Nothing is fitted."""

from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from pandas import DataFrame

from _job import start
from hoglab.arrays import Array
from hoglab.data.tables import write_table
from hoglab.datasets.folds import Folds
from hoglab.datasets.shards import shards_by_feature
from hoglab.evaluation.outcome import Outcome, deciding_metric
from hoglab.evaluation.testing import measure_points
from hoglab.evaluation.validation import FoldMatrix
from hoglab.model_file import load

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
folds, tests = Folds.load(files.samples), Folds.load(files.test_samples)
features = dict(zip(job["features"], files.features, strict=True))
training = dict(zip(job["features"], shards_by_feature(files.vectors), strict=True))
testing = dict(zip(job["features"], shards_by_feature(files.test_vectors), strict=True))
notes = {name: Outcome.load(f).notes for name, f in zip(job["models"], files.outcomes, strict=True)}

raw: dict[str, Array] = {}
decisions: dict[str, Array] = {}
for name, model in zip(job["models"], map(load, files.models), strict=True):
    if members := notes[name].get("members"):
        decisions[name] = model.log_odds(np.stack([raw[member] for member in members], axis=1))
    else:
        vectors = testing[notes[name]["feature"]].matrix()
        raw[name] = model.raw_decisions(vectors)
        decisions[name] = model.log_odds(raw[name], vectors)
np.savez(snakemake.output.decisions, *decisions.values())

rows, metric = [], deciding_metric(job["metric"], folds)
for name, file in zip(job["swept"], files.trials, strict=True):
    trials = zip(notes[f"{name}.tuned"]["points"], load(file), strict=True)
    for feature, of_feature in groupby(trials, lambda trial: trial[0]["feature"]):
        points, classifiers = zip(*of_feature, strict=True)
        fitted_on = FoldMatrix(training[feature].matrix(), folds)
        vectors = testing[feature].matrix()
        figures = measure_points(classifiers, load(features[feature])[0], fitted_on, vectors, tests)
        rows += [
            (name, point["setting"], point["point"], "test", metric, measured.get(metric))
            for point, measured in zip(points, figures, strict=True)
        ]
columns = ["model", "setting", "point", "split", "metric", "value"]
write_table(DataFrame(rows, columns=columns).round(6), snakemake.output.sweeps)
