"""Dense SIFT and Fisher vectors against VLFeat and scikit-image, on one thread.

python benchmarks/scenes.py DATA_DIR
"""

from timing import best_seconds, print_ratio  # isort: skip

import sys
from pathlib import Path

import numpy as np
import vlfeat
from skimage.feature import fisher_vector as skimage_fisher_vector
from sklearn.mixture import GaussianMixture

from hoglab.arrays import Array, Image
from hoglab.data.files import list_images
from hoglab.data.images import read_image, resize, to_grey
from hoglab.features.fisher import FisherVector, fisher_vector
from hoglab.features.mixture import Mixture
from hoglab.features.sift import Sift
from hoglab.parallel import set_threads

WHOLE = np.ones((1, 1), np.float32)
STEP, BINS, BANDS = 4, (3, 4, 6, 8), 3
ROUNDS = 7


def cosines(ours: Array, theirs: Array) -> Array:
    lengths = np.linalg.norm(ours, axis=-1) * np.linalg.norm(theirs, axis=-1)
    return (ours * theirs).sum(axis=-1)[lengths > 0] / lengths[lengths > 0]


def compare(work: str, images: list, contenders: dict) -> None:
    """Time each contender on every input, and show how far its results are from the first's."""
    loops = {
        name: lambda run=run: [run(item) for item in images] for name, run in contenders.items()
    }
    seconds = best_seconds(loops, ROUNDS)
    ours = np.vstack(loops.pop("hoglab")())
    for peer, loop in loops.items():
        print_ratio(work, seconds["hoglab"] / len(images), peer, seconds[peer] / len(images))
        print(f"  least cosine between the results: {cosines(ours, np.vstack(loop())).min():.5f}")


def compare_sift(images: list[Image], window: str) -> None:
    sift = Sift(step=4, bins=(4,), window=window, root=False)
    contenders = {
        "hoglab": lambda image: sift.extract(image).values,
        "VLFeat": lambda image: vlfeat.dense_sift(image, 4, 4, window == "flat")[0],
    }
    compare(f"Dense SIFT, 256x256, step 4, bin 4, {window} window", images, contenders)


def compare_encoding(point_sets: list[Array], mixture: Mixture) -> None:
    parameters = mixture.weights_, mixture.means_, mixture.variances_
    twin = GaussianMixture(mixture.gaussians, covariance_type="diag")
    twin.weights_, twin.means_, twin.covariances_ = parameters
    twin.precisions_cholesky_ = mixture.variances_**-0.5

    def with_skimage(points: Array) -> Array:
        # It has gradients of the weights too, and the opposite sign for the variances.
        vector = skimage_fisher_vector(points, twin, improved=True)[mixture.gaussians :]
        return vector * np.repeat([1, -1], len(vector) // 2)

    contenders = {
        "hoglab": lambda points: fisher_vector(
            points, np.zeros(len(points), int), WHOLE, *parameters
        ),
        "scikit-image": with_skimage,
        "VLFeat": lambda points: vlfeat.fisher_vector(points, *parameters),
    }
    compare(
        "Fisher vector, {} x {}, 128 Gaussians".format(*point_sets[0].shape), point_sets, contenders
    )


def with_vlfeat_and_numpy(image: Image, mixture: Mixture) -> Array:
    """The same recipe as a careful user would write it: float32, and matrix products throughout."""
    parts = [vlfeat.dense_sift(image, STEP, size) for size in BINS]
    values, centres = (np.vstack(part) for part in zip(*parts, strict=True))
    values = np.sqrt(values / np.maximum(values.sum(axis=1, keepdims=True), 1e-12))
    places = ((centres + 0.5) / image.shape[::-1]).astype(np.float32)
    points = np.hstack([(values - mixture.pca_.mean_) @ mixture.pca_.axes_.T, places - 0.5])
    weights, means, variances = mixture.weights_, mixture.means_, mixture.variances_
    powers = np.hstack([points, points**2])
    scores = powers @ np.hstack([means / variances, -0.5 / variances]).T
    scores += np.log(weights) - 0.5 * (means**2 / variances + np.log(variances)).sum(axis=1)
    posteriors = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    gradients = []
    for band in range(BANDS):
        inside = (places[:, 1] * BANDS).astype(int) == band
        shares = posteriors[inside]
        counts, (sums, squares) = (
            shares.sum(axis=0)[:, None],
            np.hsplit(shares.T @ powers[inside], 2),
        )
        by_mean = (sums - counts * means) / np.sqrt(variances)
        by_variance = (
            (squares - 2 * means * sums + counts * means**2) / variances - counts
        ) / 2**0.5
        gradients.append(np.ravel([by_mean, by_variance] / np.sqrt(weights)[:, None]))
    vectors = np.array([sum(gradients), *gradients])
    vectors = np.sign(vectors) * np.sqrt(np.abs(vectors))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).ravel()


def main(data_dir: Path) -> None:
    set_threads(1)
    paths = list_images(data_dir / "scenes15" / "train")[::25]
    photos = [resize(to_grey(read_image(path)), (256, 256)) for path in paths]
    feature = FisherVector(
        sift=Sift(step=STEP, bins=BINS), gaussians=128, bands=BANDS, samples=40_000
    )
    mixture = feature.fit(photos[1::2], np.empty(0)).vocabulary_
    images = photos[::12]
    compare_sift(images, "flat")
    compare_sift(images, "gaussian")
    compare_encoding([mixture.points(feature.sift.extract(image)) for image in images], mixture)
    contenders = {
        "hoglab": feature.describe,
        "VLFeat + NumPy": lambda image: with_vlfeat_and_numpy(image, mixture),
    }
    compare("Image to Fisher vector, 4 bin sizes, 3 bands", images, contenders)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
