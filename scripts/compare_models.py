"""Write every model's figures of merit, and the best one's predictions and doubts."""

from typing import TYPE_CHECKING

import numpy as np
from pandas import DataFrame

from _job import start
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import probability, winning_values
from hoglab.data.tables import write_table
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import ROC_COLUMNS, Comparison, Suspect

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
folds = Folds.load(*files.samples, files.test_samples)
comparison = Comparison.load(folds, job, files.outcomes, files.tested)
best = comparison.best()

write_table(DataFrame(comparison.metric_rows()), snakemake.output.metrics)
write_table(DataFrame(comparison.roc_rows(), columns=ROC_COLUMNS), snakemake.output.roc)
by_class = [
    {"model": model, "split": name} | row
    for model in comparison.outcomes
    for name, split in folds.splits().items()
    for row in comparison.class_rows(model, split)
]
write_table(DataFrame(by_class).round(6), snakemake.output.classes)

classes = np.array(folds.classes)
confusion = DataFrame(comparison.confusion(best), columns=classes)
confusion.insert(0, "true class", classes, allow_duplicates=True)
write_table(confusion, snakemake.output.confusion)

decisions = comparison.outcomes[best].decisions["test"]
predictions = {
    "image": Samples.load(files.test_samples).sources,
    "truth": classes[comparison.labels()],
    "label": classes[winning_labels(decisions)],
    "score": winning_values(decisions),
    "probability": probability(winning_values(decisions)) if comparison.is_calibrated else None,
}
table = DataFrame(predictions).round(4)
write_table(table, snakemake.output.predictions)
mistakes = table[table["truth"] != table["label"]]
write_table(
    mistakes.sort_values("score", ascending=False, kind="stable"), snakemake.output.mistakes
)

suspects = DataFrame(comparison.suspects(), columns=Suspect._fields)
sources = [Samples.load(folder).sources[suspects.row.tolist()] for folder in files.samples]
suspects.insert(0, "image", sources[0] if sources else [])
write_table(suspects.drop(columns="row").round(4), snakemake.output.suspects)
