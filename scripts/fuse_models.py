"""Join several models' decision values by their mean or their maximum."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.classifiers.fusion import UNCALIBRATED, Fusion, are_alike, calibrate
from hoglab.datasets.folds import Folds
from hoglab.evaluation.outcome import Outcome
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
folds = Folds.load(snakemake.input.samples)
members = [load(file) for file in snakemake.input.models]
decisions = [Outcome.load(file).decisions for file in snakemake.input.outcomes]

alike = are_alike(members)
labels = folds.labels[folds.rows("validation")]
fusion = Fusion(
    classes=folds.classes,
    members=members,
    rule=snakemake.wildcards.fusion,
    calibrations=[UNCALIBRATED if alike else calibrate(d["validation"], labels) for d in decisions],
)
save(fusion, snakemake.output.model)
fused = {split: fusion.fuse([member[split] for member in decisions]) for split in decisions[0]}
Outcome(fused, {"members": job["members"], "calibrated": not alike}).save(snakemake.output.outcome)
