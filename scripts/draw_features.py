"""What the features learned, and what PCA shows of them."""

from typing import TYPE_CHECKING, Any

import numpy as np
from pandas import DataFrame

from _job import start
from hoglab.data.tables import write_table
from hoglab.datasets.samples import Samples
from hoglab.datasets.shards import shards_by_feature
from hoglab.model_file import load
from hoglab.reporting.classify.pca import describe_variance, show_axes, show_clouds
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
MAX_CLOUDS = 6
ROWS_SHOWN = 3000

samples = Samples.load(snakemake.input.samples)
rows = np.random.default_rng(0).permutation(samples.folds.rows("train"))
images, labels = samples.images(rows), samples.folds.labels[rows]
analyses = dict(zip(job["features"], map(load, snakemake.input.pca), strict=True))
section = Section("Features and PCA", snakemake.output.figures)

variance = [
    (name, component, round(share, 7))
    for name, pca in analyses.items()
    for component, share in enumerate(pca.explained_shares(), 1)
]
write_table(DataFrame(variance, columns=["feature", "component", "share"]), snakemake.output.table)
describe_variance(section, analyses, snakemake.output.table)

clouds: dict[str, tuple[Any, Any]] = {}
files = zip(snakemake.input.features, shards_by_feature(snakemake.input.vectors), strict=True)
for (name, pca), (file, shards) in zip(analyses.items(), files, strict=True):
    feature = load(file)[0]
    for figure in feature.figures(images, labels):
        section.component_figure(figure, name)
    if feature.as_picture(pca.mean_) is not None:
        of_last_class_first = rows[np.argsort(labels != labels.max(), kind="stable")]
        show_axes(section, name, feature, pca, shards.read(of_last_class_first[:6]))
    if pca.components >= 3 and len(clouds) < MAX_CLOUDS:
        clouds[name] = pca, pca.truncated(3).transform(shards.read(rows[:ROWS_SHOWN]))
if clouds:
    show_clouds(section, clouds, labels[:ROWS_SHOWN], samples.folds.classes)
section.save()
