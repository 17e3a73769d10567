"""Write every model's figures of merit, and keep the one that validates best."""

from shutil import copyfile
from typing import TYPE_CHECKING

import numpy as np
from pandas import DataFrame

from _job import start
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.image_classifier import confidence
from hoglab.data.tables import write_table
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import ROC_COLUMNS, Comparison

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
samples = Samples.load(snakemake.input.samples)
comparison = Comparison.load(samples.folds, job, snakemake.input.outcomes)
best = comparison.best()
copyfile(snakemake.input.models[job["models"].index(best)], snakemake.output.model)

write_table(DataFrame(comparison.metric_rows()), snakemake.output.metrics)
write_table(DataFrame(comparison.roc_rows(), columns=ROC_COLUMNS), snakemake.output.roc)

classes = np.array(samples.folds.classes)
confusion = DataFrame(comparison.confusion(best), columns=classes)
confusion.insert(0, "true class", classes, allow_duplicates=True)
write_table(confusion, snakemake.output.confusion)

decisions = comparison.outcomes[best].decisions["test"]
predictions = {
    "image": samples.sources[samples.folds.rows("test")],
    "truth": classes[comparison.labels()],
    "label": classes[winning_labels(decisions)],
    "score": confidence(decisions).round(4),
}
write_table(DataFrame(predictions), snakemake.output.predictions)
