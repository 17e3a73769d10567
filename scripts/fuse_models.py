"""Join several models' decision values by their mean or their maximum."""

from typing import TYPE_CHECKING

import numpy as np

from _job import start
from hoglab.classifiers.fusion import Fusion
from hoglab.datasets.folds import Folds
from hoglab.evaluation.calibrating import calibrate
from hoglab.evaluation.outcome import Outcome, deciding_metric
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
folds = Folds.load(snakemake.input.samples)
members = [load(file) for file in snakemake.input.models]
outcomes = [Outcome.load(file) for file in snakemake.input.outcomes]
train, validation = (
    np.stack([outcome.raw[split] for outcome in outcomes], axis=1)
    for split in ("train", "validation")
)

rule, metric = snakemake.wildcards.fusion, deciding_metric(job["metric"], folds)
fusion = Fusion(classes=folds.classes, members=members, rule=rule, raw=job["raw"])
decisions = {"validation": calibrate(fusion, validation, folds, metric)}
decisions["train"] = fusion.log_odds(train)
save(fusion, snakemake.output.model)
Outcome(decisions, {"members": job["members"], "raw": job["raw"]}).save(snakemake.output.outcome)
