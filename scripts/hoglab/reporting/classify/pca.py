"""What PCA shows of each feature: its variance, its first axes, and images rebuilt from few."""

import numpy as np

from hoglab.arrays import Array
from hoglab.evaluation.roc import auc, roc_curve
from hoglab.features.base import Feature
from hoglab.features.pca import MAX_ANALYSED, Pca
from hoglab.reporting.charts import log_x, new_chart
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import Tile, signed_colours
from hoglab.reporting.wording import listed, percent

KEPT_SHARE = 0.9
REBUILT_FROM = (10, 100)
CLOUD_POINTS = 1500
MAX_CLOUD_CLASSES = 30
"""As many as there are colours times markers."""


def describe_variance(section: Section, analyses: dict[str, Pca], table: str) -> None:
    axes = new_chart("Principal components", "Variance kept (%)", ylim=(0, 101))
    needed, rows = {}, []
    for name, pca in analyses.items():
        kept = np.cumsum(pca.explained_shares())
        needed[name] = min(int(np.searchsorted(kept, KEPT_SHARE)) + 1, len(kept))
        axes.plot(np.arange(1, len(kept) + 1), 100 * kept, label=name)
        rows.append(
            {
                "Feature": name,
                "Values": f"{len(pca.mean_):,}",
                "Most components possible": f"{len(kept):,}",
                "Components for 90%": f"{needed[name]:,}",
            }
        )
    axes.axhline(100 * KEPT_SHARE, color="#999999", linewidth=1, linestyle=":")
    log_x(axes)
    caption = "PCA of each feature. N samples of M values have at most min(M, N - 1) components."
    if any(len(pca.variances_) == MAX_ANALYSED - 1 for pca in analyses.values()):
        caption += f" Features of over {MAX_ANALYSED:,} values are analysed on that many samples."
    section.table(rows, caption, table)
    evidence = section.charts("variance", [axes], "The training variance that PCA keeps.", table)
    counts = (f"{n:,} of {len(analyses[f].mean_):,} dimensions for {f}" for f, n in needed.items())
    section.finding(f"Keeping 90% of the variance takes {listed(counts)}.", evidence)


def show_axes(section: Section, name: str, feature: Feature, pca: Pca, vectors: Array) -> None:
    """For a feature whose vectors are images. `vectors` are some to rebuild."""
    top = 1.0 if pca.mean_.max() <= 1 else 255.0
    low = min(0.0, float(vectors.min()))
    top = float(vectors.max()) if low else top

    def picture(vector: Array) -> Array:
        return np.asarray(feature.as_picture(vector))

    def grey(vector: Array) -> Array:
        return ((picture(vector) - low) * 255 / (top - low)).clip(0, 255).astype(np.uint8)

    axes = pca.axes_[:10]
    shares = pca.explained_shares()
    images = [grey(pca.mean_), *(signed_colours(picture(axis)) for axis in axes)]
    labels = ["mean", *(f"{at + 1}: {percent(shares[at])}" for at in range(len(axes)))]
    caption = (
        f"{name}: the mean image and the first {len(axes)} eigen-images, with their shares of "
        "the variance. White is zero, red positive and blue negative."
    )
    section.gallery(f"{name}-axes", list(map(Tile, images, labels)), caption, suffix=".png")

    tiles = [Tile(grey(vector), group="Original") for vector in vectors]
    savings = []
    for count in sorted({min(count, pca.components) for count in REBUILT_FROM}):
        shorter = pca.truncated(count)
        rebuilt = shorter.inverse_transform(shorter.transform(vectors))
        tiles += [Tile(grey(vector), group=f"{count} components") for vector in rebuilt]
        savings.append(f"{count} components save {percent(1 - count / len(pca.mean_))}")
    caption = (
        f"{name}: images rebuilt from their first components. Of an image's {len(pca.mean_):,} "
        f"values, {listed(savings)}, apart from the axes that all images share."
    )
    section.gallery(f"{name}-rebuilt", tiles, caption, side=100, suffix=".png")


def show_clouds(
    section: Section, clouds: dict[str, tuple[Pca, Array]], labels: Array, classes: list[str]
) -> None:
    """`clouds` holds each feature's analysis, and its training samples on the first three axes."""
    drawn = classes[:MAX_CLOUD_CLASSES]
    shown = np.random.default_rng(0).permutation(np.flatnonzero(labels < len(drawn)))[:CLOUD_POINTS]
    rows, charts = [], []
    for name, (pca, points) in clouds.items():
        charts.append(axes := new_chart(title=name, size=(2.9, 2.7), projection="3d"))
        axes.set_box_aspect(None, zoom=0.9)
        for label, class_name in enumerate(drawn):
            own = points[shown[labels[shown] == label]]
            style = {"markersize": 2, "alpha": 0.55, "label": class_name, "rasterized": True}
            axes.plot(*own.T, "o^s"[label // 10 % 3], **style)
        axes.set(xticklabels=[], yticklabels=[], zticklabels=[])
        for at, axis in enumerate((axes.xaxis, axes.yaxis, axes.zaxis)):
            share = percent(pca.explained_shares()[at])
            axis.set_label_text(f"axis {at + 1}: {share}")
            axis.labelpad = -10
            alone = f"{_separation(points[:, at], labels):.3f}"
            rows.append({"Feature": name, "Axis": at + 1, "Variance": share, "AUC alone": alone})
    which = "" if drawn == classes else f" of the first {len(drawn)} classes"
    section.charts("clouds", charts, f"Training samples{which} on the first three principal axes.")
    caption = (
        "How well each axis alone separates the classes, as the AUC of a class against the rest, "
        "averaged: 0.5 is not at all. PCA does not see the labels, so variance is no promise."
    )
    section.table(rows, caption)


def _separation(values: Array, labels: Array) -> float:
    areas = [auc(*roc_curve(values, labels == label)[:2]) for label in np.unique(labels)]
    return float(np.mean(np.maximum(areas, 1 - np.array(areas))))
