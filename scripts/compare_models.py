"""Write every model's figures of merit, and the best one's predictions."""

from typing import TYPE_CHECKING

import numpy as np
from pandas import DataFrame

from _job import start
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.image_classifier import confidence
from hoglab.data.tables import write_table
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import ROC_COLUMNS, Comparison

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
folds = Folds.load(files.samples, files.test_samples)
comparison = Comparison.load(folds, job, files.outcomes, files.tested)
best = comparison.best()

write_table(DataFrame(comparison.metric_rows()), snakemake.output.metrics)
write_table(DataFrame(comparison.roc_rows(), columns=ROC_COLUMNS), snakemake.output.roc)

classes = np.array(folds.classes)
confusion = DataFrame(comparison.confusion(best), columns=classes)
confusion.insert(0, "true class", classes, allow_duplicates=True)
write_table(confusion, snakemake.output.confusion)

decisions = comparison.outcomes[best].decisions["test"]
predictions = {
    "image": Samples.load(files.test_samples).sources,
    "truth": classes[comparison.labels()],
    "label": classes[winning_labels(decisions)],
    "score": confidence(decisions).round(4),
}
write_table(DataFrame(predictions), snakemake.output.predictions)
